"""Lists that are filtered and sorted whole, and only then cut into pages."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field, field_validator

from kite_desktop.arguments.types import LOWER, Text
from kite_desktop.broker.models.row import Listing, Row
from kite_desktop.finance.rupees import Number, exact, rounded
from kite_desktop.portfolio.gaps import gap_in
from kite_desktop.server.paging import Paged

# A filter matches any part of these, and the start of any word in the next.
_CODES = ("id", "order_id", "tag")
_PHRASES = ("label", "remarks", "side", "status", "state", "status_message")
_UNREAD = "They could not be read, so the figures that need them are incomplete."


class Table(Paged):
    columns: ClassVar[tuple[str, ...]]  # those that it can be sorted by

    sort: Annotated[Text, LOWER] | None = Field(None, description="Column, such as -pnl")
    filter: Text | None = None

    @field_validator("sort")
    @classmethod
    def _is_a_column(cls, sort: str) -> str:
        if sort.removeprefix("-") not in cls.columns:
            raise ValueError(f"must be one of {', '.join(cls.columns)}; a leading - descends")
        return sort

    def page(self, rows: Sequence[Row], usual_sort: str | None) -> dict[str, Any]:
        if words := _searchable(self.filter or "").split():
            rows = [row for row in rows if _has_all(row, words)]
        if sort := self.sort or usual_sort:
            rows = ordered(rows, sort)
        data = rows[self.start : self.start + self.limit]
        return {"data": data, "pagination": self.pagination(len(rows), len(data)), "sort": sort}


def ordered(rows: Sequence[Row], sort: str) -> list[Row]:
    """Rows that lack the figure go last, in either direction."""
    column = sort.removeprefix("-")
    known = [row for row in rows if row[column] is not None]
    known.sort(key=lambda row: row[column], reverse=sort != column)
    return known + [row for row in rows if row[column] is None]


def gaps(**listings: Listing[Any] | None) -> dict[str, str]:
    """What each list lacks, by the name of its view, for the page to say above its figures."""
    found = {name: gap_in(it) if it else _UNREAD for name, it in listings.items()}
    return {name: gap for name, gap in found.items() if gap}


def dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def change_percent(start: Number | None, end: Number | None) -> float | None:
    return rounded(100 * (exact(end) / exact(start) - 1)) if start and end else None


def _has_all(row: Row, words: list[str]) -> bool:
    codes, phrases = (
        _searchable(" ".join(str(row.get(field) or "") for field in fields))
        for fields in (_CODES, _PHRASES)
    )
    return all(word in codes or f" {word}" in f" {phrases}" for word in words)


def _searchable(text: str) -> str:
    return text.casefold().replace(",", "")
