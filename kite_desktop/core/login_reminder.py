"""One reminder to log in on each trading day, before India's markets open."""

import asyncio
import json
import logging
from datetime import date, datetime, time
from pathlib import Path

from kite_desktop.base.clock import next_occurrence
from kite_desktop.base.files import write_atomically
from kite_desktop.base.frontend import Notice
from kite_desktop.broker.market_hours import BELL, is_trading_day
from kite_desktop.core.core import Core

_DUE = time(8, 45)

_RECORD_FILE = "reminder.json"
_RECORD_FORMAT = 1

log = logging.getLogger(__name__)


async def remind_each_morning(core: Core) -> None:
    """Send each day's reminder, until cancelled.

    A computer that was off or asleep is reminded later in the trading day.
    """
    while True:
        now = core.clock.now()
        if core.settings.morning_reminder and core.settings.profiles and _is_due(now):
            await _remind(core, now.date())
        await core.clock.sleep_until(next_occurrence(_DUE, now))


def _is_due(now: datetime) -> bool:
    return is_trading_day(now.date()) and _DUE <= now.time() < BELL


async def _remind(core: Core, today: date) -> None:
    if not await asyncio.to_thread(_record_if_first, core.folder / _RECORD_FILE, today):
        return
    real = [it for it in core.profiles.accounts.values() if not it.is_practice]
    if not (names := [it.name for it in real if not (await it.current_login() or it.has_no_app)]):
        return
    first = core.profiles.default if core.profiles.default in names else names[0]
    body = f"Click to log in to '{first}' for today."
    if others := [f"'{name}'" for name in names if name != first]:
        body += f" Also logged out: {', '.join(others)}."
    core.frontend.notify(Notice("Log in to Kite", body, log_in_to=first))


def _record_if_first(file: Path, day: date) -> bool:
    """Whether this is the day's first reminder, also across restarts."""
    record = json.dumps({"format": _RECORD_FORMAT, "day": day.isoformat()}).encode()
    try:
        if file.exists() and file.read_bytes() == record:
            return False
        write_atomically(file, record)
    except OSError as error:
        log.warning("The day's reminder could not be recorded: %s", error)
    return True
