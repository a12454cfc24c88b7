"""Console's holdings statement: what was held on one day, with no purchase dates."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from kite_desktop.history.console.tables import Sheet, Table, tables_of
from kite_desktop.history.statement import Heading, Segment, StatedHolding, Statement

COLUMNS = ("symbol", "quantity_available", "average_price")

_ZERO = Decimal(0)


def read_holdings(sheets: list[Sheet], saved_on: date) -> Statement:
    # The sheet `Combined` repeats the other two.
    holdings: dict[str, StatedHolding] = {}
    segments: set[Segment] = set()
    for table in tables_of(sheets, {"quantity_available", "average_price"}, COLUMNS):
        segments.update(_segments(table))
        holdings = {it.isin or it.symbol: it for it in _holdings(table)} | holdings
    span = next(filter(None, (sheet.span("holdings_statement") for sheet in sheets)), None)
    day = span[1] if span else saved_on
    remarks = () if span else ("It has no date, so the day on which the file was saved is used.",)
    topics = tuple(sorted(segments, reverse=True))
    return Statement(
        Heading("holdings", None, day, day, topics, len(holdings), remarks),
        holdings=sorted(holdings.values(), key=lambda it: it.symbol),
    )


def _segments(table: Table) -> Iterator[Segment]:
    if table.has("instrument_type"):
        yield "funds"
    if table.has("sector") or not table.has("instrument_type"):
        yield "shares"


def _holdings(table: Table) -> Iterator[StatedHolding]:
    for symbol, isin, sector, fund_type, free, discrepant, margin, loan, long_term, *prices in zip(
        table.symbols(),
        table.isins(),
        table.texts("sector"),
        table.texts("instrument_type"),
        table.numbers("quantity_available"),
        table.optional_numbers("quantity_discrepant"),
        table.optional_numbers("quantity_pledged_margin"),
        table.optional_numbers("quantity_pledged_loan"),
        table.optional_numbers("quantity_long_term"),
        table.optional_numbers("average_price"),
        table.optional_numbers("previous_closing_price"),
        strict=True,
    ):
        average, close = prices
        pledged = (margin or _ZERO) + (loan or _ZERO)
        yield StatedHolding(
            segment="funds" if fund_type or "shares" not in _segments(table) else "shares",
            symbol=symbol,
            isin=isin,
            category=fund_type or sector,
            quantity=free + pledged + (discrepant or _ZERO),
            pledged=pledged,
            long_term=long_term,
            # Console doesn't know what a discrepant quantity cost.
            average_price=None if discrepant else average or None,
            close_price=close or None,
        )
