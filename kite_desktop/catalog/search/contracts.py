"""Choosing an underlying's futures and options by the terms that a person gave."""

from dataclasses import dataclass
from datetime import date

from kite_desktop.catalog.search.query import Cycle, Phrase
from kite_desktop.catalog.store import Store

_TYPES = ("FUT", "CE", "PE")
_LONGEST_WEEK = 10  # days between weekly expiries, when holidays have moved them
_UNEXPIRED = "exchange = ?1 AND name = ?2 AND expiry >= ?3"


@dataclass(frozen=True)
class Contracts:
    """The unexpired contracts of one underlying."""

    store: Store
    exchange: str
    name: str
    today: str

    def on_terms(self, terms: Phrase, kind: str | None, limit: int) -> list[int]:
        """Row numbers, the nearest expiry first. A month alone means its monthly contract first."""
        types = [each for each in terms.types or _TYPES if kind in (None, each)]
        if not types:
            return []
        strike = 0 if types == ["FUT"] and not terms.strike else terms.strike
        source = "contracts WHERE ?6 IS NULL"
        if strike is not None:
            source = "contracts INDEXED BY by_strike WHERE strike = ?6"
        for pattern in self._expiry_patterns(terms, types):
            whole_month = terms.month and pattern.endswith("?")
            order = "substr(expiry, 1, 7), expiry DESC" if whole_month else "expiry"
            if numbers := self.store.column(
                f"SELECT number FROM {source} AND {_UNEXPIRED} AND +expiry GLOB ?4"
                f" AND instr(?5, type) ORDER BY {order}, strike, type LIMIT ?7",
                self.exchange,
                self.name,
                self.today,
                pattern,
                " ".join(types),
                strike,
                limit,
            ):
                return numbers
        return []

    def strikes_around(self, strike: float) -> list[float]:
        """The listed strikes on either side, the nearer first."""
        listed = "FROM contracts WHERE exchange = ?1 AND name = ?2 AND +expiry >= ?3"
        return self.store.column(
            f"SELECT * FROM (SELECT min(strike) AS near {listed} AND strike > ?4"
            f" UNION SELECT max(strike) {listed} AND strike < ?4)"
            " WHERE near > 0 ORDER BY abs(near - ?4)",
            self.exchange,
            self.name,
            self.today,
            strike,
        )

    def _expiry_patterns(self, terms: Phrase, types: list[str]) -> list[str]:
        month = f"{terms.month:02}" if terms.month else "??"
        day = f"{terms.day:02}" if terms.day else "??"
        patterns = [f"{terms.year or '????'}-{month}-{day}"]
        if terms.day and not terms.year:
            patterns.append(f"20{day}-{month}-??")
        if terms.cycle:
            return [day for each in patterns for day in self._in_cycle(terms.cycle, each, types)]
        return patterns

    def _in_cycle(self, cycle: Cycle, pattern: str, types: list[str]) -> list[str]:
        """The one expiry at that place, or none: most underlyings have no weekly contracts."""
        days: list[str] = self.store.column(
            f"SELECT DISTINCT expiry FROM contracts WHERE {_UNEXPIRED} AND +expiry GLOB ?4"
            " AND instr(?5, type) ORDER BY expiry",
            self.exchange,
            self.name,
            self.today,
            pattern,
            " ".join(types),
        )
        if cycle.monthly:
            days = list({day[:7]: day for day in days}.values())
        elif len(days) > 1 and _days_between(*days[:2]) > _LONGEST_WEEK:
            return []
        return days[cycle.place : cycle.place + 1]


def _days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days
