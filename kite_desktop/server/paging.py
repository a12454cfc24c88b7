"""The pagination contract."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from kite_desktop.arguments.types import LOWER, WHOLE, Arguments, CountOrZero, Text
from kite_desktop.broker.models.row import Row

FieldName = Annotated[Text, LOWER]


class Paged(Arguments):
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


class PagedRows(Paged):
    fields: Annotated[list[FieldName], Field(min_length=1, max_length=100)] | None = Field(
        None, description="Keep only these row fields"
    )

    def page(self, rows: Sequence[Row], always: tuple[str, ...] = ()) -> dict[str, Any]:
        data, meta = self.select(rows[self.start : self.start + self.limit], always)
        result = {"data": data, "pagination": self.pagination(len(rows), len(data))}
        return result | {"meta": meta} if meta else result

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
