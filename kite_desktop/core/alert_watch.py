"""A notification when an alert that was set through this app today fires.

Kite pushes nothing to us, so its alerts are polled, but only while such an alert is waiting.
"""

import asyncio
import contextlib
from datetime import date, datetime, time
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from kite_desktop.accounts.account import Account
from kite_desktop.base.clock import IST
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice
from kite_desktop.base.state_file import StateFile
from kite_desktop.base.tasks import Tasks
from kite_desktop.base.text import plain
from kite_desktop.broker.models.alert import AlertReceipt, StoredAlert
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.journal.store import Journal

POLL_INTERVAL = 30.0

_SETS_AN_ALERT = ("create_alert", "modify_alert")


class _Finished(BaseModel):
    """The contents of `alerts.json`, which keeps a restart from repeating a notification."""

    format: Literal[1] = 1
    days: dict[str, date] = {}  # by `_Watched.key`


class _Watched(NamedTuple):
    key: str  # which setting of which alert
    set_at: datetime
    times_fired: int  # when it was set


class AlertWatch:
    def __init__(self, folder: Path, journal: Journal, frontend: Frontend) -> None:
        self._journal = journal
        self._frontend = frontend
        self._finished = StateFile(folder / "alerts.json", _Finished)
        self._watched: dict[Account, dict[str, _Watched]] = {}  # by uuid, its latest setting
        self._polls: dict[Account, asyncio.Task[None]] = {}
        self._tasks = Tasks()

    def watch(self, account: Account) -> None:
        self._watched[account] = {}
        self._journal.changed.connect(lambda entry: self._note(account, entry))
        account.session.changed.connect(lambda: self._on_session_changed(account))

    async def close(self) -> None:
        self._watched.clear()
        await self._tasks.cancel()

    def _on_session_changed(self, account: Account) -> None:
        if account.session.login and account in self._watched:
            self._tasks.start(self._recall(account))

    async def _recall(self, account: Account) -> None:
        midnight = datetime.combine(account.clock.today(), time(), IST)
        with contextlib.suppress(UserError):
            for entry in await self._journal.sent_since(midnight, account.name):
                self._note(account, entry)

    def _note(self, account: Account, entry: Entry) -> None:
        if entry.profile != account.name or account not in self._watched:
            return
        watched = self._watched[account]
        for attempt in entry.attempts:
            is_set = attempt.operation in _SETS_AN_ALERT and attempt.state == "accepted"
            alert = AlertReceipt.parse(attempt.receipt["alert"]) if is_set else None
            if alert and attempt.started_at:
                new = _Watched(f"{entry.id}/{alert.uuid}", attempt.started_at, alert.alert_count)
                if alert.uuid not in watched or watched[alert.uuid].set_at < new.set_at:
                    watched[alert.uuid] = new
        poll = self._polls.get(account)
        if self._waiting(account) and (not poll or poll.done()):
            self._polls[account] = self._tasks.start(self._poll(account))

    def _waiting(self, account: Account) -> dict[str, _Watched]:
        today, finished = account.clock.today(), self._finished.state.days
        return {
            uuid: it
            for uuid, it in self._watched.get(account, {}).items()
            if it.key not in finished and it.set_at.astimezone(IST).date() == today
        }

    async def _poll(self, account: Account) -> None:
        await account.clock.sleep(POLL_INTERVAL)
        while account.session.login and (waiting := self._waiting(account)):
            with contextlib.suppress(UserError):  # the next round tries again
                await self._look(account, waiting)
            await account.clock.sleep(POLL_INTERVAL)

    async def _look(self, account: Account, waiting: dict[str, _Watched]) -> None:
        listing = await account.parsed.alerts()
        alerts, ended = {it.uuid: it for it in listing}, []
        for uuid, watched in waiting.items():
            alert = alerts.get(uuid)
            if alert and alert.alert_count > watched.times_fired:
                self._frontend.notify(_notice(alert))
            elif alert.status == "enabled" if alert else not listing.is_complete:
                continue
            ended.append(watched.key)
        if ended:
            today, state = account.clock.today(), self._finished.state
            todays = [key for key, day in state.days.items() if day == today]
            state.days = dict.fromkeys([*todays, *ended], today)
            await self._finished.save()


def _notice(stored: StoredAlert) -> Notice:
    alert = stored.alert
    orders = " It places orders: check Kite's order book." * alert.places_orders
    return Notice("An alert fired", f"{plain(alert.name, 60)}: {plain(alert.condition)}.{orders}")
