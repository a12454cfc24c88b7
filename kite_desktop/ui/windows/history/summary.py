"""What the page shows, gathered away from the GUI thread."""

from dataclasses import dataclass
from datetime import date

from kite_desktop.broker.models.row import Row
from kite_desktop.history.coverage import Days, Gap
from kite_desktop.history.imports import Contents
from kite_desktop.history.records import Records
from kite_desktop.history.statement import Segment
from kite_desktop.history.tax import Year
from kite_desktop.insights.history.pnl import realised_pnl
from kite_desktop.insights.report import Report


@dataclass(frozen=True)
class Summary:
    today: date
    contents: Contents
    span: Days | None  # from the first day known until today
    covered: dict[Segment, list[Days]]
    gaps: list[Gap]
    years: list[Year]  # newest first
    year: Year
    pnl: Row  # of that year, as the `history` tool gives it
    faults: dict[str, str]
    shortfalls: dict[str, float]  # the quantity that an opening lot would have to explain
    checked_against: str | None


def summarise(records: Records, report: Report, wanted: Year | None) -> Summary:
    """With no year wanted, or one that history lacks, it is the latest with a sale."""
    today, first = records.today, records.coverage.first_day
    starts = range(Year.of(today).starts_in, Year.of(first or today).starts_in - 1, -1)
    years = [Year(each) for each in starts]
    year = wanted if wanted and wanted in years else Year.of(records.results.last_sale or today)
    check = records.check_of("shares", conclusive=True)
    return Summary(
        today=today,
        contents=records.contents,
        span=Days(first, today) if first else None,
        covered={it: records.coverage.covered(it) for it in records.segments},
        gaps=records.gaps,
        years=years,
        year=year,
        pnl=realised_pnl(records, report, year.first_day, year.last_day),
        faults=records.faults,
        shortfalls={name: records.shortfall(name) for name in records.faults},
        checked_against=str(check.holdings) if check else None,
    )
