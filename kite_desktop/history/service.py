"""Each profile's history: importing, undoing and correcting it, and studying what it adds up to."""

import asyncio
import contextlib
import hashlib
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple, TypeVar

import orjson

from kite_desktop import __version__
from kite_desktop.accounts.account import Account
from kite_desktop.base.database import StorageError
from kite_desktop.base.errors import InvalidInput, UserError
from kite_desktop.base.signals import Signal
from kite_desktop.base.text import plain
from kite_desktop.base.worker_process import run_worker
from kite_desktop.history import worker
from kite_desktop.history.corrections import Correction
from kite_desktop.history.coverage import Days
from kite_desktop.history.fills import Extent, Owner
from kite_desktop.history.holdings_check import Holdings
from kite_desktop.history.imports import Contents, ImportStore
from kite_desktop.history.recorder import Recorder, completeness
from kite_desktop.history.records import Records
from kite_desktop.history.results import Results
from kite_desktop.history.statement import Heading, Segment
from kite_desktop.practice.account.past import made_up_tradebooks

T = TypeVar("T")


class Imported(NamedTuple):
    number: int
    heading: Heading
    is_new: bool


class History:
    """Any method may raise UserError. None needs a login, and none asks Kite for anything."""

    def __init__(self, folder: Path, recorder: Recorder) -> None:
        self.changed: Signal[[Account]] = Signal()
        self._folder = folder / "history"
        self._recorder = recorder
        self._stores: dict[str, ImportStore] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def import_file(
        self, account: Account, file: Path, on_progress: Callable[[int], object] = lambda rows: None
    ) -> Imported:
        """All of the file, or nothing. An error's reason is meant to follow the file's name."""
        heading, body = await _read(file, account, on_progress)
        async with self._locks[account.name]:
            store = await self._store(account)
            owner = await _client_id(account, await store.contents())
            if owner and heading.client_id not in (None, owner):
                raise UserError(
                    f"It belongs to client {heading.client_id}, and profile '{account.name}' is "
                    f"{owner}'s. Import it into a profile of its own."
                )
            heading = replace(heading, client_id=heading.client_id or owner)
            number, is_new = await store.add(heading, body, account.clock.now())
        self.changed.emit(account)
        return Imported(number, heading, is_new)

    async def undo(self, account: Account, number: int) -> Heading:
        async with self._locks[account.name]:
            store = await self._store(account)
            headings = {it.number: it.heading for it in (await store.contents()).imports}
            if number not in headings:
                raise InvalidInput(f"Profile '{account.name}' has no import numbered {number}.")
            await store.remove(number)
        self.changed.emit(account)
        return headings[number]

    async def correct(self, account: Account, correction: Correction) -> None:
        async with self._locks[account.name]:
            await (await self._store(account)).add_correction(correction)
        self.changed.emit(account)

    async def undo_correction(self, account: Account, number: int) -> None:
        async with self._locks[account.name]:
            await (await self._store(account)).remove_correction(number)
        self.changed.emit(account)

    async def has_tradebook(self, account: Account, segment: Segment) -> bool:
        async with self._locks[account.name]:
            contents = await (await self._store(account)).contents()
        headings = (each.heading for each in contents.imports)
        return any(it.kind == "tradebook" and segment in it.topics for it in headings)

    async def may_know_of(self, account: Account, day: date) -> bool:
        """Whether a purchase that old could be known. It is much cheaper than a study."""
        async with self._locks[account.name]:
            contents = await (await self._store(account)).contents()
            owner = Owner(account.name, await _client_id(account, contents) or "")
        recorded = (await self._recorder.extent(owner)).readings
        return bool(contents.imports or contents.corrections or min(recorded, default=day) < day)

    async def study(
        self, account: Account, work: Callable[[Records], T], live: Holdings | None = None
    ) -> T:
        """Run `work` in a thread, on results that are up to date."""
        async with self._locks[account.name]:
            store, today = await self._store(account), account.clock.today()
            contents = await store.contents()
            client_id = await _client_id(account, contents)
            # The keys may have been added after another account's files.
            own = [it for it in contents.imports if it.heading.client_id in (None, client_id)]
            set_aside = [it for it in contents.imports if it not in own]
            contents = replace(contents, imports=own, set_aside=set_aside)
            owner = Owner(account.name, client_id or "")
            extent = await self._recorder.extent(owner)
            file = await self._results_file(store, contents, owner, extent, str(today))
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

    async def _store(self, account: Account) -> ImportStore:
        if account.name not in self._stores:
            file = self._folder / f"{account.name}.sqlite3"
            is_new = await asyncio.to_thread(_make_room_for, file)
            self._stores[account.name] = ImportStore(file)
            if is_new and account.is_practice:
                await asyncio.shield(self._make_up_past(account))
        return self._stores[account.name]

    async def _make_up_past(self, account: Account) -> None:
        """It ends where our record of the practice account begins."""
        owner = Owner(account.name, await _client_id(account, Contents([], {})) or "")
        begins = min((await self._recorder.extent(owner)).readings, default=account.clock.today())
        with tempfile.TemporaryDirectory() as folder:
            for file in await asyncio.to_thread(made_up_tradebooks, Path(folder), begins):
                heading, body = await _read(file, account, lambda rows: None)
                await self._stores[account.name].add(heading, body, account.clock.now())

    async def _results_file(
        self, store: ImportStore, contents: Contents, owner: Owner, extent: Extent, today: str
    ) -> Path:
        file = store.file.with_suffix(".results")
        numbers = [each.number for each in contents.imports]
        inputs = (contents.imports, contents.corrections, owner, extent.revision)
        # Today's open intraday positions count as lots once the day is over.
        described = repr((__version__, inputs, extent.last_fill_day == today))
        revision = hashlib.sha256(described.encode()).hexdigest()
        if await asyncio.to_thread(_revision_of, file) != revision:
            fills = str(self._recorder.file)
            job = worker.Job(str(store.file), numbers, fills, (*owner,), today, str(file), revision)
            try:
                await _work(["match", orjson.dumps([*job]).decode()])
            except UserError as error:
                raise StorageError(f"History could not be worked out. {error}") from error
        return file


async def _client_id(account: Account, contents: Contents) -> str | None:
    """The Kite user that the profile is tied to or, with none, the one whose files it has."""
    await account.current_login()
    if account.session.keys and account.session.keys.user_id:
        return account.session.keys.user_id
    return next(filter(None, (each.heading.client_id for each in contents.imports)), None)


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


async def _read(
    file: Path, account: Account, on_progress: Callable[[int], object]
) -> tuple[Heading, bytes]:
    heading, body = await _work(["read", str(file), str(account.clock.today())], on_progress)
    return Heading.decode(heading.decode()), body


async def _work(
    arguments: list[str], on_progress: Callable[[int], object] = lambda rows: None
) -> list[bytes]:
    lines: list[bytes] = []

    def hear(line: bytes) -> None:
        if line.isdigit():
            on_progress(int(line))
        else:
            lines.append(line)

    try:
        exit_code = await run_worker(worker.__name__, arguments, hear)
    except (OSError, ValueError) as error:
        raise UserError(f"The work could not be started: {error}.") from error
    if exit_code == worker.FAILED and lines:
        raise UserError(plain(lines[-1].decode()))
    if exit_code:
        raise UserError("It is damaged, or too large for this computer's memory.")
    return lines


def _make_room_for(file: Path) -> bool:
    """Whether it is new."""
    try:
        file.parent.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise StorageError(f"{file.parent} can't be made: {error.strerror}.") from error
    return not file.exists()


def _revision_of(file: Path) -> str | None:
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(file)) as results:
        return str(Results(results).revision)
    return None
