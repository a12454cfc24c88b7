"""Questions to the file of matched gains and lots. Every call blocks."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import orjson

from kite_desktop.catalog.securities import security_key
from kite_desktop.history.statement import Heading, Segment, Statement

_IN_RANGE = "day BETWEEN :first AND :last"
_NAMED = "security IN (SELECT value FROM json_each(:names))"
_LEFT_OUT = f"(is_doubtful OR source = 'lots' AND {_NAMED})"


class Position(NamedTuple):
    """What history leaves held of one security."""

    name: str
    segment: Segment
    isin: str
    is_equity: bool
    quantity: float
    cost: float
    oversold: float
    has_unexplained_split: bool
    doubtful_until: str  # the day of its last sale that may have met the wrong lots


class OpenLot(NamedTuple):
    day: date
    quantity: float
    price: float
    charges: float  # as a fraction of its cost
    value_in_2018: float | None


class Results:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.revision, unvalued, self._heading, self._body = connection.execute(
            "SELECT * FROM about"
        ).fetchone()
        self.unvalued: list[str] = unvalued.split()

    def rows(self, query: str, **values: object) -> list[Any]:
        return self._connection.execute(query, values).fetchall()

    def period(self, first: date, last: date, mismatched: Collection[str]) -> "Period":
        return Period(self, {"first": str(first), "last": str(last), "names": _as_json(mismatched)})

    @cached_property
    def holdings_statement(self) -> Statement | None:
        return Statement.decode(Heading.decode(self._heading), self._body) if self._body else None

    @cached_property
    def positions(self) -> dict[str, Position]:
        return {row[0]: Position(*row) for row in self.rows("SELECT * FROM securities")}

    @cached_property
    def segments(self) -> set[Segment]:
        """Those in which anything was traded."""
        return {row[0] for row in self.rows("SELECT DISTINCT segment FROM charges")}

    @property
    def first_trade(self) -> date | None:
        ((day,),) = self.rows("SELECT min(day) FROM charges WHERE is_for_trading")
        return date.fromisoformat(day) if day else None

    @property
    def last_sale(self) -> date | None:
        ((day,),) = self.rows("SELECT max(day) FROM gains")
        return date.fromisoformat(day) if day else None

    def name_of(self, symbol: str, isin: str | None = None) -> str:
        """The name under which history knows a security, however it is written now."""
        key = security_key(symbol)
        return self._names.get(isin or key) or self._names.get(key, key)

    def lots(self, names: Collection[str]) -> dict[str, list[OpenLot]]:
        """Oldest first."""
        rows = self.rows(f"SELECT * FROM lots WHERE {_NAMED}", names=_as_json(names))
        return {
            name: [OpenLot(date.fromisoformat(row[1]), *row[2:]) for row in lots]
            for name, lots in groupby(rows, itemgetter(0))
        }

    def lots_by_day(self, names: Collection[str]) -> list[tuple[str, date, float, float]]:
        """The security, the day, and the quantity and cost of all that is left from it."""
        rows = self.rows(
            "SELECT security, day, sum(quantity), sum(quantity * price) FROM lots "
            f"WHERE {_NAMED} GROUP BY 1, 2",
            names=_as_json(names),
        )
        return [(name, date.fromisoformat(day), held, cost) for name, day, held, cost in rows]

    def lots_at_statement(self) -> list[dict[str, tuple[float, float]]]:
        """Each quantity and cost as the holdings statement's day ended, and as it began."""
        moments: list[dict[str, tuple[float, float]]] = [{}, {}]
        for moment, name, quantity, cost in self.rows("SELECT * FROM lots_then"):
            moments[moment][name] = quantity, cost
        return moments[::-1]

    def cash_flows(self) -> dict[str, list[tuple[date, float]]]:
        """Purchases, sales and dividends, for each security that has any of the first two."""
        flows: defaultdict[str, list[tuple[date, float]]] = defaultdict(list)
        for name, day, amount in self.rows("SELECT * FROM cash_flows"):
            flows[name].append((date.fromisoformat(day), amount))
        for day, name, amount in self.rows("SELECT * FROM dividends"):
            if name in flows:
                flows[name].append((date.fromisoformat(day), amount))
        return flows

    @cached_property
    def _names(self) -> dict[str, str]:
        return dict(self.rows("SELECT * FROM names"))


@dataclass(frozen=True)
class Period:
    """Some days' figures, without the gains from lots that can't be trusted."""

    results: Results
    scope: dict[str, str]

    def gains(self, columns: str, by: str, where: str = "TRUE") -> list[Any]:
        """A row for each group: what it is grouped by, then those columns."""
        return self._rows(
            f"SELECT {by}, {columns} FROM gains "
            f"WHERE {_IN_RANGE} AND {where} AND NOT {_LEFT_OUT} GROUP BY {by}"
        )

    def each_gain(self) -> list[Any]:
        return self._rows(
            "SELECT security, class, entry_day, day, quantity, buy_value, sell_value, "
            f"profit, profit - exempt, deductible, source, flag, {_LEFT_OUT} FROM gains "
            f"WHERE {_IN_RANGE} ORDER BY day, security, rowid"
        )

    @cached_property
    def lot_sales(self) -> dict[str, float]:
        """Each security that we matched to its lots, with the value of its sales left out."""
        query = (
            f"SELECT security, total(iif({_LEFT_OUT}, sell_value, 0)) FROM gains "
            f"WHERE source = 'lots' AND {_IN_RANGE} GROUP BY 1 ORDER BY 2 DESC, 1"
        )
        return dict(self._rows(query))

    def charges(self) -> list[Any]:
        """Rows of month, segment, whether for trading, amount, and whether it is an estimate."""
        return self._rows(
            "SELECT substr(day, 1, 7), segment, is_for_trading, sum(amount), "
            f"max(exact_from < :first OR exact_to > :last) FROM charges WHERE {_IN_RANGE} "
            "GROUP BY 1, 2, 3"
        )

    def dividends(self) -> float:
        return float(self._rows(f"SELECT total(amount) FROM dividends WHERE {_IN_RANGE}")[0][0])

    def _rows(self, query: str) -> list[Any]:
        return self.results.rows(query, **self.scope)


def _as_json(names: Collection[str]) -> str:
    return orjson.dumps(list(names)).decode()
