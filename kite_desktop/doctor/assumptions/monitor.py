"""When the assumptions are checked, and what is remembered and said of the result."""

import asyncio
import contextlib
import logging
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from kite_desktop import __version__
from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import Doubts
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice
from kite_desktop.base.state_file import StateFile
from kite_desktop.base.tasks import Tasks
from kite_desktop.doctor.assumptions.outcome import Outcome, check_assumptions
from kite_desktop.doctor.assumptions.table import ASSUMPTIONS

DELAY = 5.0  # seconds after a login, so that whatever the login was for goes first

_CATALOG_TIMEOUT = 120.0

log = logging.getLogger(__name__)


class _Record(BaseModel):
    """What this release has found for one profile."""

    release: str
    is_complete: bool = False
    broken: list[str] = []  # names in ASSUMPTIONS
    shown: list[str] = []


class _Records(BaseModel):
    """The contents of `assumptions.json`."""

    format: Literal[1] = 1
    profiles: dict[str, _Record] = {}


class AssumptionMonitor:
    """It checks after a release's first login, and after later ones until no doubt is left."""

    def __init__(self, folder: Path, frontend: Frontend) -> None:
        self.latest: dict[str, Outcome] = {}  # by profile, since the app started
        self._frontend = frontend
        self._file = StateFile(folder / "assumptions.json", _Records)
        self._due: dict[Account, asyncio.Task[None]] = {}
        self._tasks = Tasks()

    def watch(self, account: Account) -> None:
        if (keys := account.session.keys) and not keys.user_id:  # new, if under an old name
            self._file.state.profiles.pop(account.name, None)
        self._apply_doubts(account)
        if not account.venue.keys:  # a Kite that needs no keys is not Zerodha's
            account.session.changed.connect(lambda: self._on_session_changed(account))

    def broken(self, account: Account) -> list[str]:
        return [name for name in ASSUMPTIONS if name in self._record(account).broken]

    async def check(self, account: Account, *, notify: bool) -> Outcome:
        """Without `notify`, the caller shows the outcome. Raises only LoginRequired."""
        self.latest[account.name] = outcome = await check_assumptions(account)
        record = self._record(account)
        undisproved = filter(outcome.says_nothing_of, self.broken(account))
        record.broken = [*outcome.broken, *(it for it in undisproved if ASSUMPTIONS[it].figures)]
        record.is_complete = outcome.is_complete
        unshown = [name for name in outcome.broken if name not in record.shown]
        record.shown += unshown
        self._apply_doubts(account)
        if unshown:
            log.warning("Profile %s: Kite differs in %s", account.name, ", ".join(unshown))
        if unshown and notify:
            self._frontend.notify(_notice(account, unshown))
        await self._file.save()
        return outcome

    async def close(self) -> None:
        await self._tasks.cancel()

    def _on_session_changed(self, account: Account) -> None:
        if due := self._due.pop(account, None):
            due.cancel()
        is_settled = self._record(account).is_complete and not account.doubts.figures_by_reason
        if account.session.login and not is_settled:
            self._due[account] = self._tasks.start(self._check_after_login(account))

    async def _check_after_login(self, account: Account) -> None:
        await account.clock.sleep(DELAY)
        await account.catalog.ready(_CATALOG_TIMEOUT)
        with contextlib.suppress(UserError):  # the next login tries again
            await self.check(account, notify=True)

    def _record(self, account: Account) -> _Record:
        records = self._file.state.profiles
        if account.name not in records or records[account.name].release != __version__:
            records[account.name] = _Record(release=__version__)
        return records[account.name]

    def _apply_doubts(self, account: Account) -> None:
        broken = (ASSUMPTIONS[name] for name in self.broken(account))
        account.doubts = Doubts({it.if_broken: it.figures for it in broken if it.figures})


def _notice(account: Account, names: list[str]) -> Notice:
    first = ASSUMPTIONS[names[0]]
    title = "Some figures may be wrong" if first.figures else "Kite answered in an unexpected way"
    more = f"has this and {len(names) - 1} more" if names[1:] else "has the details"
    return Notice(title, f"Profile '{account.name}': {first.if_broken} Doctor {more}.")
