"""The frame of every report: it stays small, and says what it left out and what it lacked."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import orjson

from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import LoginRequired, UserError
from kite_desktop.base.text import plain
from kite_desktop.broker.models.row import Row

T = TypeVar("T")

MOST_BYTES = 5_900


@dataclass(frozen=True)
class _Listing:
    name: str
    shown: list[Any]
    total: int
    limit: int


class Report:
    def __init__(self, clock: Clock, top: int | None = None) -> None:
        """With `top`, each list has up to that many rows, whatever the size comes to."""
        self.missing: dict[str, str] = {}
        self._clock = clock
        self._top = top
        self._listings: list[_Listing] = []

    async def read(self, name: str, reading: Awaitable[T]) -> T | None:
        """None if it fails, with the reason under `missing`. Only a lost login ends the report."""
        try:
            return await reading
        except LoginRequired:
            raise
        except UserError as error:
            self.missing[name] = plain(error.for_assistant(), 250)
            return None

    def listed(self, name: str, rows: Sequence[T], usual: int, out_of: int = 0) -> list[T]:
        """The first rows. `finish` may shorten this very list, so put it in the body as it is."""
        limit = self._top or usual
        shown = list(rows[:limit])
        self._listings.append(_Listing(name, shown, out_of or len(rows), limit))
        return shown

    def finish(self, body: Row, method: str, for_more: str = "Set top for more.") -> Row:
        read_at = self._clock.now().isoformat(timespec="seconds")
        while True:
            cut = {
                it.name: f"{len(it.shown)} of {it.total} shown"
                for it in self._listings
                if len(it.shown) < it.total
            }
            answer = {"read_at": read_at, **body, "missing": self.missing, "cut": cut}
            answer["method"] = f"{method} Totals count what was cut. {for_more}" if cut else method
            spare = [it for it in self._listings if len(it.shown) > 1]
            if self._top or not spare or len(orjson.dumps(answer)) <= MOST_BYTES:
                return answer
            max(spare, key=lambda it: len(it.shown) / it.limit).shown.pop()
