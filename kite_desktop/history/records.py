"""A profile's history as it stands: results, coverage, and what the holdings say of the lots."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import cached_property

from kite_desktop.finance.rupees import grouped
from kite_desktop.history.contracts import expires_by
from kite_desktop.history.coverage import Coverage, Days, Gap
from kite_desktop.history.holdings_check import Check, Holdings
from kite_desktop.history.imports import Contents
from kite_desktop.history.results import Period, Results
from kite_desktop.history.statement import SEGMENT_NAMES, Segment


class Records:
    """It reads the disk, so it is used only within `History.study`."""

    def __init__(
        self,
        today: date,
        contents: Contents,
        results: Results,
        recorded: Iterable[Days],
        live: Holdings | None,
    ) -> None:
        self.today = today
        self.contents = contents
        self.results = results
        headings = [each.heading for each in contents.imports]
        self.coverage = Coverage(headings, recorded, results.segments)
        stated = results.holdings_statement
        known = filter(None, (live, Holdings.of_statement(stated) if stated else None))
        self.checks = [Check(it, results, self.coverage) for it in known]  # the freshest first

    @property
    def segments(self) -> list[Segment]:
        """Shares, and the others that were traded."""
        used = {"shares", *self.results.segments}
        return [it for it in SEGMENT_NAMES if it != "dividends" and it in used]

    @property
    def gaps(self) -> list[Gap]:
        """From the first day known to yesterday, the last that Console can give."""
        yesterday, coverage = self.today - timedelta(days=1), self.coverage
        gaps = []
        for segment in self.segments:
            # Once lots are being built, a tax P&L fills no gap: it has nothing that is still held.
            books = coverage.imported(segment, "tradebook") if segment == "shares" else []
            lots_begin = min((it.first for it in books), default=self.today)
            earlier = Days(coverage.first_day or self.today, lots_begin - timedelta(days=1))
            spans = coverage.gaps(segment, earlier)
            spans += coverage.gaps(segment, Days(lots_begin, yesterday), by_fills=True)
            gaps += [Gap(segment, days) for days in spans]
        return gaps

    def period(self, days: Days) -> Period:
        return self.results.period(*days, self.proven_wrong)

    def check_of(self, segment: Segment, *, conclusive: bool = False) -> Check | None:
        """The freshest."""
        for check in self.checks:
            if segment in (check.conclusive_for if conclusive else check.holdings.segments):
                return check
        return None

    @cached_property
    def proven_wrong(self) -> dict[str, str]:
        """How each security's lots differ from holdings that history reaches."""
        return self._mismatches(conclusive=True)

    @cached_property
    def mismatched(self) -> dict[str, str]:
        """Also those that may differ only because history stops short."""
        return self.proven_wrong | self._mismatches(conclusive=False)

    @cached_property
    def faults(self) -> dict[str, str]:
        """What is wrong with each security whose history is incomplete."""
        faults = dict(self.mismatched)
        for name, position in self.results.positions.items():
            if position.oversold:
                faults[name] = f"{grouped(round(position.oversold, 4))} more sold than bought"
            elif position.has_unexplained_split:
                faults[name] = "its ISIN changed, as after a split"
        return faults

    @cached_property
    def doubted_lots(self) -> set[str]:
        """The faulty securities, but for those whose lots a later holding has borne out."""
        doubted = set(self.mismatched)
        for name in self.faults.keys() - doubted:
            position = self.results.positions[name]
            check = self.check_of(position.segment)
            if not check or str(check.holdings.day) < position.doubtful_until:
                doubted.add(name)
        return doubted

    def unclosed_contracts(self, days: Days) -> list[str]:
        """Those that expired in those days with no closing trade: only a tax P&L has the result."""
        return [
            name
            for name, it in self.results.positions.items()
            if it.segment not in ("shares", "funds")
            and (expiry := expires_by(name))
            and days.first <= expiry < self.today
            and expiry.replace(day=1) <= days.last
            and not self.coverage.is_in_tax_pnl(it.segment, expiry)
        ]

    def are_lots_checked(self) -> bool:
        held_in = [it for it in self.segments if it in ("shares", "funds")]
        return all(self.check_of(it, conclusive=True) for it in held_in)

    def shortfall(self, name: str) -> float:
        """How many more were sold, or are held, than history has bought."""
        position = self.results.positions.get(name)
        mismatch = self.checks[0].mismatches.get(name) if self.checks else None
        oversold = position.oversold if position else 0
        return oversold + (mismatch.held - mismatch.in_lots if mismatch else 0)

    def price_of(self, name: str) -> float | None:
        for check in self.checks:
            if (held := check.held.get(name)) and held.price:
                return float(held.price)
        return None

    def _mismatches(self, *, conclusive: bool) -> dict[str, str]:
        return {
            name: str(mismatch)
            for segment in self.segments
            if (check := self.check_of(segment, conclusive=conclusive))
            for name, mismatch in check.mismatches.items()
            if check.segment_of[name] == segment
        }
