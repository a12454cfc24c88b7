"""The catalog: Kite's list of instruments, kept current on disk."""

import asyncio
import logging
from contextlib import suppress
from datetime import datetime, time, timedelta
from pathlib import Path

from kite_desktop.base.clock import Clock, next_occurrence
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.catalog.index import Index
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.catalog.store import CatalogDamaged
from kite_desktop.catalog.update import files
from kite_desktop.catalog.update.process import download

PUBLISHED_AT = time(8, 30)

_FIRST_RETRY = timedelta(seconds=15)
_FIRST_DOWNLOAD_TIMEOUT = 5.0
_SLOWEST_RETRY = timedelta(minutes=15)
# A list under half the size of a recent one has lost rows on Kite's side.
_RECENT = timedelta(days=4)

log = logging.getLogger(__name__)


class Catalog:
    """The owner of the current index, which replaces it each morning."""

    def __init__(self, folder: Path, root: str, clock: Clock) -> None:
        """A catalog that does nothing until started. `folder` is a cache for this `root` alone."""
        self.changed: Signal[[]] = Signal()
        self.index: Index | None = None  # one that a caller holds stays usable when replaced
        self.progress: int | None = None  # the rows read so far, during a download
        self.failure: str | None = None  # why the last download failed
        self._folder = folder
        self._root = root.rstrip("/")
        self._clock = clock
        self._tasks = Tasks()
        self._started = self._closed = False
        self._download: asyncio.Task[None] | None = None
        self._timer: asyncio.Task[None] | None = None
        self._first_sweep: asyncio.Task[None] | None = None
        self._failed_at = 0.0
        self._retry_after = _FIRST_RETRY

    @property
    def is_current(self) -> bool:
        """Whether the index is of the latest list that Kite has published."""
        return self.index is not None and (
            _next_edition(self.index.loaded_at) == _next_edition(self._clock.now())
        )

    def start(self) -> None:
        """Open the saved index and keep it current from now on. Needs a running loop."""
        if self._started or self._closed:
            return
        self._started = True
        if file := files.newest(self._folder):
            self._open(file)
        self._first_sweep = self._tasks.start(self._sweep())
        if self.is_current:
            self._schedule(_next_edition(self._clock.now()))
        else:
            self._begin_download()
        self.changed.emit()

    async def ready(self, wait: float) -> Index | None:
        """The index, however old. With none, wait up to `wait` seconds for a download to end."""
        self.start()
        rested = self._clock.monotonic() - self._failed_at >= _FIRST_RETRY.total_seconds()
        # Someone with no index at all should not sit out a long back-off.
        if not self.is_current and (self.failure is None or (self.index is None and rested)):
            self._begin_download()
        if self.index is None and self._download:
            with suppress(TimeoutError):
                async with self._clock.timeout(wait):
                    await asyncio.wait([self._download])
        return self.index

    def lookup(self) -> InstrumentLookup:
        return InstrumentLookup(self.index, self.is_current, self._clock.today())

    async def lookup_when_ready(self) -> InstrumentLookup:
        """A lookup, after a short wait if the first download is still running."""
        await self.ready(_FIRST_DOWNLOAD_TIMEOUT)
        return self.lookup()

    async def refresh(self) -> None:
        """Download now, or join the download under way. The outcome is in `failure`."""
        self.start()
        self._begin_download()
        if self._download:
            await asyncio.wait([self._download])

    async def close(self) -> None:
        """End any download, for good, and let go of the file."""
        self._closed = True
        await self._tasks.cancel()
        self.index = self.progress = None

    def _begin_download(self) -> None:
        if self._download is None and not self._closed:
            self.progress = 0
            self._download = self._tasks.start(self._update())

    async def _update(self) -> None:
        self.changed.emit()
        if self._first_sweep:  # it would take the new file for a leftover
            await self._first_sweep
        began = self._clock.now()
        recent = self.index and began - self.index.loaded_at < _RECENT
        fewest = self.index.size // 2 if self.index and recent else 0
        file = files.next_file(self._folder)
        try:
            reason = await download(self._root, file, began, fewest, self._show_progress)
            if reason is None and not self._open(file):
                reason = "the saved copy could not be read back"
        finally:
            await self._sweep()
            self._download = self.progress = None
        if reason is None:
            self.failure, self._retry_after = None, _FIRST_RETRY
            self._schedule(_next_edition(began))
        else:
            self._retry_later(reason)
        self.changed.emit()

    def _retry_later(self, reason: str) -> None:
        self.failure = f"The instrument list could not be updated: {reason}."
        log.warning("%s", self.failure)
        self._failed_at = self._clock.monotonic()
        self._schedule(self._clock.now() + self._retry_after)
        self._retry_after = min(self._retry_after * 2, _SLOWEST_RETRY)

    def _schedule(self, moment: datetime) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._tasks.start(self._download_at(moment))

    async def _download_at(self, moment: datetime) -> None:
        await self._clock.sleep_until(moment)
        self._begin_download()

    def _show_progress(self, rows: int) -> None:
        self.progress = rows
        self.changed.emit()

    def _open(self, file: Path) -> bool:
        loop = asyncio.get_running_loop()
        try:
            self.index = Index(file, self._clock, lambda: self._discard(file, loop))
        except CatalogDamaged:
            return False
        return True

    def _discard(self, file: Path, loop: asyncio.AbstractEventLoop) -> None:
        """Called on whichever thread found the damage."""
        if (index := self.index) and index.file == file:
            self.index = None
            loop.call_soon_threadsafe(self._begin_download)

    async def _sweep(self) -> None:
        in_use = self.index.file if self.index else None
        await asyncio.to_thread(files.sweep, self._folder, in_use)


def _next_edition(after: datetime) -> datetime:
    return next_occurrence(PUBLISHED_AT, after)
