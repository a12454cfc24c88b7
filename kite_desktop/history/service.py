"""Each profile's history: importing, undoing and correcting it, and studying what it adds up to."""

import asyncio
import contextlib
import json
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple, TypeVar

from kite_desktop.accounts.account import Account
from kite_desktop.base.database import StorageError
from kite_desktop.base.errors import InvalidInput, UserError
from kite_desktop.base.signals import Signal
from kite_desktop.base.text import plain
from kite_desktop.base.worker_process import run_worker
from kite_desktop.history.corrections import Correction
from kite_desktop.history.coverage import Days
from kite_desktop.history.fills import Extent, Owner
from kite_desktop.history.holdings_check import Holdings
from kite_desktop.history.imports import Contents, ImportStore
from kite_desktop.history.job import FAILED, Job
from kite_desktop.history.recorder import Recorder, completeness
from kite_desktop.history.records import Records
from kite_desktop.history.results import Results
from kite_desktop.history.statement import Heading, Segment

T = TypeVar("T")
OnProgress = Callable[[int], object]  # it is given the rows read so far


class Imported(NamedTuple):
    number: int
    heading: Heading
    is_new: bool


class _Sources(NamedTuple):
    """What one profile's history is made from, as it stands."""

    store: ImportStore
    contents: Contents
    extent: Extent  # of our own record of fills
    job: Job  # which would work it all out


class History:
    """Any method may raise UserError. None needs a login, and none asks Kite for anything."""

    def __init__(self, folder: Path, recorder: Recorder) -> None:
        self.changed: Signal[[Account]] = Signal()
        self._folder = folder / "history"
        self._recorder = recorder
        self._stores: dict[str, ImportStore] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def import_file(
        self,
        account: Account,
        file: Path,
        on_progress: OnProgress | None = None,
        *,
        is_last: bool = True,
    ) -> Imported:
        """All of the file, or nothing. An error's reason is meant to follow the file's name.

        The last of several files is matched in the same process, which saves reading it back.
        """
        async with self._changing(account) as sources:
            job = sources.job if is_last else sources.job._replace(results_file=None)
            number, is_new = await _import(job, file, on_progress)
            imports = (await sources.store.contents(job.user_id)).imports
        return Imported(number, next(it.heading for it in imports if it.number == number), is_new)

    async def undo(self, account: Account, number: int) -> Heading:
        async with self._changing(account) as (store, contents, *_):
            headings = {it.number: it.heading for it in (*contents.imports, *contents.set_aside)}
            if number not in headings:
                raise InvalidInput(f"Profile '{account.name}' has no import numbered {number}.")
            await store.remove(number)
        return headings[number]

    async def correct(self, account: Account, correction: Correction) -> None:
        async with self._changing(account) as sources:
            await sources.store.add_correction(correction)

    async def undo_correction(self, account: Account, number: int) -> None:
        async with self._changing(account) as sources:
            await sources.store.remove_correction(number)

    async def has_tradebook(self, account: Account, segment: Segment) -> bool:
        async with self._holding(account) as sources:
            headings = (each.heading for each in sources.contents.imports)
        return any(it.kind == "tradebook" and segment in it.topics for it in headings)

    async def may_know_of(self, account: Account, day: date) -> bool:
        """Whether a purchase that old could be known. It is much cheaper than a study."""
        async with self._holding(account) as (_, contents, extent, _):
            is_recorded = min(extent.readings, default=day) < day
        return bool(contents.imports or contents.corrections or is_recorded)

    async def study(
        self, account: Account, work: Callable[[Records], T], live: Holdings | None = None
    ) -> T:
        """Run `work` in a thread, on results that are up to date."""
        async with self._holding(account) as (_, contents, extent, job):
            file, today = str(job.results_file), account.clock.today()
            if await asyncio.to_thread(_revision_of, file) != job.revision(contents):
                _, failure = await _run(job)
                if failure:
                    raise StorageError(f"History could not be worked out. {failure}")
            recorded = _recorded_days(account, contents, extent, is_read_now=bool(live))

            def run() -> T:
                with contextlib.closing(sqlite3.connect(file)) as connection:
                    return work(Records(today, contents, Results(connection), recorded, live))

            studying = asyncio.ensure_future(asyncio.to_thread(run))
            try:
                return await asyncio.shield(studying)
            finally:
                await asyncio.wait([studying])  # Windows can't replace a file that is open

    async def close(self) -> None:
        for store in self._stores.values():
            await store.close()

    @contextlib.asynccontextmanager
    async def _changing(self, account: Account) -> AsyncIterator[_Sources]:
        async with self._holding(account) as sources:
            yield sources
        self.changed.emit(account)

    @contextlib.asynccontextmanager
    async def _holding(self, account: Account) -> AsyncIterator[_Sources]:
        """One thing at a time is done to a profile's history."""
        await account.current_login()
        async with self._locks[account.name]:
            sources = await self._sources(account)
            if account.is_practice and await sources.store.is_untouched():
                await _make_up_past(sources, account.clock.today())
                sources = await self._sources(account)
            yield sources

    async def _sources(self, account: Account) -> _Sources:
        if account.name not in self._stores:
            await asyncio.to_thread(_make_folder, self._folder)
            self._stores[account.name] = ImportStore(self._folder / f"{account.name}.sqlite3")
        store, now = self._stores[account.name], account.clock.now()
        user_id = account.session.keys.user_id if account.session.keys else None
        extent = await self._recorder.extent(Owner(account.name, user_id or ""))
        # An intraday position that is open today counts as a lot once the day is over.
        revision = f"{extent.revision} {extent.last_fill_day == str(now.date())}"
        files = str(store.file), str(self._recorder.file)
        results = str(store.file.with_suffix(".results"))
        job = Job(account.name, user_id, now.isoformat(), *files, revision, results)
        return _Sources(store, await store.contents(user_id), extent, job)


async def _make_up_past(sources: _Sources, today: date) -> None:
    """It ends where our record of the practice account begins."""
    from kite_desktop.practice.account.past import made_up_tradebooks  # seldom needed

    begins = min(sources.extent.readings, default=today)
    with tempfile.TemporaryDirectory() as folder:
        for file in await asyncio.to_thread(made_up_tradebooks, Path(folder), begins):
            await _import(sources.job._replace(results_file=None), file)


def _recorded_days(
    account: Account, contents: Contents, extent: Extent, *, is_read_now: bool
) -> list[Days]:
    today = account.clock.today()
    if account.is_practice:  # it trades only while we watch
        began = min([today, *extent.readings, *(it.imported_at.date() for it in contents.imports)])
        return [Days(began, today)]
    return [
        Days(day, day)
        for day, read_at in extent.readings.items()
        if completeness(day, read_at) != "partial" or (is_read_now and day == today)
    ]


async def _import(job: Job, file: Path, on_progress: OnProgress | None = None) -> tuple[int, bool]:
    """Once it is stored it is imported, even if the matching then fails."""
    stored, failure = await _run(job._replace(download=str(file)), on_progress)
    if not stored:
        raise UserError(failure)
    return stored


async def _run(
    job: Job, on_progress: OnProgress | None = None
) -> tuple[tuple[int, bool] | None, str]:
    """The import that the worker stored, if any, and why it failed, if it did."""
    stored, last_line = None, b""

    def hear(line: bytes) -> None:
        nonlocal stored, last_line
        if line.startswith(b"[") and line.endswith(b"]"):
            stored = tuple(json.loads(line))
        elif not line.isdigit():
            last_line = line
        elif on_progress:
            on_progress(int(line))

    try:
        exit_code = await run_worker("kite_desktop.history.worker", [json.dumps(job)], hear)
    except OSError as error:
        return None, f"The work could not be started: {error.strerror}."
    if exit_code == FAILED:
        return stored, plain(last_line.decode())
    return stored, "It is damaged, or too large for this computer's memory." if exit_code else ""


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise StorageError(f"{folder} can't be made: {error.strerror}.") from error


def _revision_of(file: str) -> str | None:
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(file)) as results:
        return str(Results(results).revision)
    return None
