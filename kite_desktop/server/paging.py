"""The pagination contract."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field

from kite_desktop.arguments.types import LOWER, WHOLE, Arguments, CountOrZero, Text
from kite_desktop.broker.models.row import Row
from kite_desktop.server.fitting import Shortenable

FieldName = Annotated[Text, LOWER]
Page = dict[str, Any] | Shortenable


class Paged(Arguments):
    or_else: ClassVar[str] = "."  # another way to get what a page that ends early leaves out

    start: CountOrZero = Field(0, alias="from")
    limit: Annotated[int, Field(ge=1, le=500), WHOLE] = 100

    def pagination(self, total: int, returned: int) -> dict[str, Any]:
        return {
            "from": self.start,
            "limit": self.limit,
            "total": total,
            "returned": returned,
            "has_more": self.start + returned < total,
        }

    def fitting(self, count: int, page_of: Callable[[int], dict[str, Any]]) -> Page:
        """The page of `count` rows. Unless a limit was stated, it may end early to fit a reply."""
        if "limit" in self.model_fields_set:
            return page_of(count)

        def shortened(fewer: int) -> dict[str, Any]:
            page = page_of(fewer)
            note = f"This page ends early to fit one reply. Continue with from={self.start + fewer}"
            return page | {"meta": page.get("meta", {}) | {"note": note + self.or_else}}

        return Shortenable(page_of(count), count - 1, shortened)


class PagedRows(Paged):
    or_else = ", or ask for fewer `fields`."

    fields: Annotated[list[FieldName], Field(min_length=1, max_length=100)] | None = Field(
        None, description="Keep only these row fields"
    )

    def page(self, rows: Sequence[Row], always: tuple[str, ...] = ()) -> Page:
        data, meta = self.select(rows[self.start : self.start + self.limit], always)

        def page_of(count: int) -> dict[str, Any]:
            result = {"data": data[:count], "pagination": self.pagination(len(rows), count)}
            return result | {"meta": meta} if meta else result

        return self.fitting(len(data), page_of)

    def select(
        self, rows: Sequence[Row], always: tuple[str, ...] = ()
    ) -> tuple[Sequence[Row], dict[str, Any]]:
        """The rows cut down to `fields`, and the meta that names any field that no row has."""
        if not (self.fields and rows):
            return rows, {}
        names = dict.fromkeys([*self.fields, *always])
        absent = [name for name in names if not any(name in row for row in rows)]
        meta = {"absent_fields": absent, "available_fields": list(rows[0])} if absent else {}
        return [{name: row[name] for name in names if name in row} for row in rows], meta
