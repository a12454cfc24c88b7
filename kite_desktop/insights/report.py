"""The frame of every report: it stays small, and says what it left out and what it lacked."""

from bisect import bisect
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, TypeVar

import orjson

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import Figure
from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import LoginRequired, UserError
from kite_desktop.base.text import plain
from kite_desktop.broker.models.row import Listing, R, Row
from kite_desktop.portfolio.gaps import gap_in, gaps_in
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part, Snapshot

T = TypeVar("T")

MOST_BYTES = 5_900


@dataclass(frozen=True)
class _ShownList:
    name: str
    shown: list[Any]
    total: int
    limit: int


class Report:
    def __init__(
        self, clock: Clock, top: int | None = None, most_bytes: int | None = MOST_BYTES
    ) -> None:
        """With `top`, each list has up to that many rows, whatever the size comes to."""
        self.missing: dict[str, str] = {}
        self._doubts: list[str] = []
        self._clock = clock
        self._top = top
        self._most_bytes = None if top else most_bytes
        self._lists: list[_ShownList] = []

    async def read(self, name: str, reading: Awaitable[T]) -> T | None:
        """None if it fails, with the reason under `missing`. Only a lost login ends the report."""
        try:
            return await reading
        except LoginRequired:
            raise
        except UserError as error:
            self._note_failure(name, error)
            return None

    async def listing(self, name: str, reading: Awaitable[Listing[R]]) -> Listing[R] | None:
        """Like `read`, and whatever the list lacks goes under `missing` too."""
        listing = await self.read(name, reading)
        if listing and (gap := gap_in(listing)):
            self.missing[name] = gap
        return listing

    async def snapshot(
        self, account: Account, *parts: Part, needs_catalog: bool = False
    ) -> Snapshot:
        """Each part that failed or is incomplete goes under `missing`."""
        snapshot = await read_snapshot(account, *parts)
        if needs_catalog:
            snapshot = replace(snapshot, lookup=await account.catalog.lookup_when_ready())
        for part, error in snapshot.failures.items():
            self._note_failure(part.value, error)
        self.missing |= gaps_in(snapshot)
        return snapshot

    def shows(self, account: Account, *figures: Figure) -> None:
        """Any doubt about those figures goes under `in_doubt`."""
        self._doubts = account.doubts.about(*figures)

    def listed(self, name: str, rows: Sequence[T], usual: int, out_of: int = 0) -> list[T]:
        """The first rows. `finish` may shorten this very list, so put it in the body as it is."""
        limit = self._top or usual
        shown = list(rows[:limit])
        self._lists.append(_ShownList(name, shown, out_of or len(rows), limit))
        return shown

    def table(self, rows: Sequence[T]) -> list[T]:
        """Like `listed`, for a report's main `rows`, of which it shows all that fit."""
        ends = list(accumulate(len(orjson.dumps(row)) for row in rows))
        fitting = bisect(ends, self._most_bytes) if self._most_bytes else len(rows)
        return self.listed("rows", rows, max(fitting, 1))

    def limit(self, usual: int) -> int:
        """The most rows that a list may show, for one whose rows are costly to make."""
        return self._top or usual

    def finish(self, body: Row, method: str, for_more: str = "Set top for more.") -> Row:
        read_at = self._clock.now().isoformat(timespec="seconds")
        doubts = {"in_doubt": self._doubts} if self._doubts else {}
        while True:
            cut = {
                it.name: f"{len(it.shown)} of {it.total} shown"
                for it in self._lists
                if len(it.shown) < it.total
            }
            report = {"read_at": read_at, **doubts, **body, "missing": self.missing, "cut": cut}
            report["method"] = f"{method} Totals count what was cut. {for_more}" if cut else method
            spare = [it for it in self._lists if len(it.shown) > 1]
            if not (self._most_bytes and spare) or len(orjson.dumps(report)) <= self._most_bytes:
                return report
            max(spare, key=lambda it: len(it.shown) / it.limit).shown.pop()

    def _note_failure(self, name: str, error: UserError) -> None:
        self.missing[name] = plain(error.for_assistant(), 250)
