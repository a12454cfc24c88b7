"""Gains and charges as tax P&Ls give them. Console is the authority for the days that it covers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from kite_desktop.history.charges import ContractNote
from kite_desktop.history.fifo import ZERO
from kite_desktop.history.replay import Charge, Gain, Security
from kite_desktop.history.statement import Exit, Payment, Segment, Statement, Topic


class ConsoleGains:
    """Exits have no ids, so where two downloads overlap, one speaks for the day and not both."""

    def __init__(self, statements: Sequence[Statement], securities: dict[str, Security]) -> None:
        """Takes the tax P&Ls in the order of their import, and each symbol's security."""
        self._securities = securities
        self._statements = sorted(statements, key=_authority)
        self._speaker: dict[tuple[date, Topic], Statement] = {}
        for statement in self._statements:
            heading = statement.heading
            for number in range((heading.last_day - heading.first_day).days + 1):
                day = heading.first_day + timedelta(number)
                self._speaker |= {(day, topic): statement for topic in heading.topics}

    def covers(self, day: date, segment: Segment) -> bool:
        return (day, segment) in self._speaker

    def gains(self) -> Iterator[Gain]:
        for statement in self._statements:
            for it in statement.exits:
                if self._speaks(statement, it.day, it.segment):
                    yield Gain(
                        it.day,
                        it.entry_day,
                        self._securities[it.symbol].name,
                        it.segment,
                        it.gain_class,
                        it.quantity,
                        it.buy_value,
                        it.sell_value,
                        it.profit,
                        abs(it.profit),
                        it.profit - it.taxable_profit,
                        (it.charges or ZERO) - (it.stt or ZERO),
                        "console",
                    )

    def dividends(self) -> Iterator[Payment]:
        for statement in self._statements:
            for it in statement.dividends:
                if self._speaks(statement, it.day, "dividends"):
                    yield it._replace(symbol=self._securities[it.symbol].name)

    def charges(self) -> Iterator[Charge]:
        for statement in self._statements:
            charges = [
                Charge(it.day, it.segment, it.amount, False, it.day, it.day)
                for it in statement.debits
            ]
            for segment in statement.heading.topics:
                if segment != "dividends":
                    charges += self._for_trading(statement, segment)
            yield from (it for it in charges if self._speaks(statement, it.day, it.segment))

    def _speaks(self, statement: Statement, day: date, topic: Topic) -> bool:
        return self._speaker.get((day, topic), statement) is statement

    def _for_trading(self, statement: Statement, segment: Segment) -> Iterator[Charge]:
        """By day, adding up to the summary's total."""
        first, last = statement.heading.first_day, statement.heading.last_day
        total = statement.charges.get(segment)
        days: defaultdict[date, list[Exit]] = defaultdict(list)
        for each in statement.exits:
            if each.segment == segment:
                days[each.day].append(each)
        if all(each.charges is not None for exits in days.values() for each in exits):
            daily = {day: sum((it.charges or ZERO for it in days[day]), ZERO) for day in days}
            yield from (Charge(day, segment, it, True, day, day) for day, it in daily.items())
            # Exits lack the charges on what was bought and is still held.
            if total is not None and (rest := total - sum(daily.values())):
                yield Charge(last, segment, rest, True, last, last)
            return
        daily = {day: self._estimate(day, exits) for day, exits in days.items()}
        if total is None:
            yield from (Charge(day, segment, amount, True) for day, amount in daily.items())
        elif whole := sum(daily.values()):
            for day, amount in daily.items():
                yield Charge(day, segment, total * amount / whole, True, first, last)
        elif total:
            yield Charge(last, segment, total, True, first, last)

    def _estimate(self, day: date, exits: list[Exit]) -> Decimal:
        note = ContractNote(day)
        for it in exits:
            is_intraday = it.gain_class == "intraday"
            tariff = "intraday" if is_intraday else self._securities[it.symbol].tariff
            note.add((tariff, "NSE", True), it.symbol, it.buy_value)
            note.add((tariff, "NSE", False), it.symbol, it.sell_value)
        return note.bill().total


def _authority(statement: Statement) -> tuple[date, timedelta, int]:
    """The one that reaches further, then the wider, then the one with its summaries."""
    heading = statement.heading
    return heading.last_day, heading.last_day - heading.first_day, len(statement.charges)
