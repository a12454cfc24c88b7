"""Results that can be made shorter, since chat clients cut a large one before the model sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from kite_desktop.broker.models.row import Row

_NO_LIMIT = "The user can lift the size limit with `kite mcp --max-reply 0`."


@dataclass(frozen=True)
class Shortenable:
    """A result, and the form that it takes if it is too large.

    `shortened(n)` has n rows, from 1 to `most_rows`, and says what it left out and how to get that.
    """

    whole: Any
    most_rows: int
    shortened: Callable[[int], Any]

    def changed(self, change: Callable[[Any], Any]) -> "Shortenable":
        """With the same change made to each of its forms."""
        return Shortenable(
            change(self.whole), self.most_rows, lambda it: change(self.shortened(it))
        )


@dataclass(frozen=True)
class MainFields:
    """How a list that has no pages is shortened: into a table, and only then by dropping rows."""

    columns: str  # separated by spaces; a dot reaches into a nested object
    kept: str = "the newest"
    # The highest are kept, and of equals the last. With None, the first rows are kept.
    rank: Callable[[Row], Any] | None = lambda _: 0

    def of(self, rows: Sequence[Row], whole: Any = None) -> Shortenable:
        """`whole` is the usual result, where that is more than the rows."""
        columns = self.columns.split()

        @cache
        def ranked() -> list[int]:
            ranks = [self.rank(row) if self.rank else -at for at, row in enumerate(rows)]
            return sorted(range(len(rows)), key=ranks.__getitem__)

        @cache
        def cells(at: int) -> list[Any]:
            return [_field(rows[at], column) for column in columns]

        def table(count: int) -> Row:
            total = len(rows)
            shown = "every row" if count == total else f"{count} of {total} rows, {self.kept}"
            return {
                "columns": columns,
                "rows": list(map(cells, sorted(ranked()[-count:]))),
                "total": total,
                "returned": count,
                "note": f"To fit one reply, this has only the main fields of {shown}. {_NO_LIMIT}",
            }

        return Shortenable(rows if whole is None else whole, len(rows), table)


def _field(row: Any, path: str) -> Any:
    for name in path.split("."):
        row = row.get(name) if isinstance(row, dict) else None
    return row
