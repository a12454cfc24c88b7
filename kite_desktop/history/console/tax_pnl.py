"""Console's tax P&L: matched exits, each segment's charges, other debits and dividends."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import dropwhile, takewhile

from kite_desktop.finance.rupees import rupees
from kite_desktop.history.console import cells
from kite_desktop.history.console.sheets import Cell, Refused
from kite_desktop.history.console.tables import Sheet, Span, Table, name_of, tables_of
from kite_desktop.history.securities import is_equity_fund
from kite_desktop.history.statement import (
    Exit,
    GainClass,
    Heading,
    Payment,
    Segment,
    Statement,
    Topic,
)

COLUMNS = ("symbol", "entry_date", "exit_date", "quantity", "buy_value", "sell_value")

_SEGMENTS: dict[str, Segment] = {
    "equity": "shares",
    "mutual_funds": "funds",
    "f_o": "fno",
    "currency": "currency",
    "commodity": "commodity",
}
# Funds, and the older layout's one section of shares, leave the class to be told from the dates.
_SECTIONS: dict[str, tuple[Segment, GainClass | None]] = {
    "equity": ("shares", None),
    "equity_intraday": ("shares", "intraday"),
    "equity_short_term": ("shares", "short_term"),
    "equity_long_term": ("shares", "long_term"),
    "equity_buyback": ("shares", "other"),
    "non_equity": ("shares", "other"),
    "mutual_funds": ("funds", None),
    "f_o": ("fno", "fno"),
    "currency": ("currency", "currency"),
    "commodity": ("commodity", "commodity"),
}
_CHARGES = (
    "brokerage",
    "exchange_transaction_charges",
    "ipft",
    "sebi_charges",
    "cgst",
    "sgst",
    "igst",
    "stamp_duty",
    "stt",
)
_SUMMARY_LINES: dict[GainClass, str] = {
    "intraday": "intraday_speculative_profit",
    "short_term": "short_term_profit",
    "long_term": "long_term_profit",
}
_ONE_SHEET = "It has only the exits. The whole workbook has all the charges, and the dividends."
_LONG_TERM_DAYS = 365  # as Console counts
_ZERO = Decimal(0)


def read_tax_pnl(sheets: list[Sheet]) -> Statement:
    span = next(filter(None, (sheet.span("tradewise_exits") for sheet in sheets)), None)
    tables = [table for sheet in sheets for table in sheet.tables]
    sections = tables_of(sheets, {"entry_date", "exit_date"}, COLUMNS)
    funds = dict(_funds_by_class(tables))
    exits = [each for table in sections for each in _exits(table, span, funds)]
    days = [*(span or ()), *{each.day for each in exits}]
    if not days:
        raise Refused("It is a tax P&L with no exits and no dates.")

    topics: list[Topic] = list(dict.fromkeys(_section(table)[0] for table in sections))
    paying = [table for table in tables if table.has("symbol", "net_dividend_amount")]
    debiting = [it for it in tables if it.has("posting_date", "debit")]
    if paying:
        topics.append("dividends")
    charges = dict(_summary_charges(sheets))
    remarks = tuple(_disagreements(sheets, exits)) if charges else (_ONE_SHEET,)
    return Statement(
        Heading("tax_pnl", None, min(days), max(days), tuple(topics), len(exits), remarks),
        exits=exits,
        dividends=[each for table in paying for each in _dividends(table, span)],
        debits=[each for table in debiting for each in _debits(table, span)],
        charges=charges,
    )


def _section(table: Table) -> tuple[Segment, GainClass | None]:
    if title := table.under(_SECTIONS):
        return _SECTIONS[title]
    raise Refused(
        "It has exits that are under no heading such as 'Equity - Short Term'. "
        "Import the tax P&L as Console gave it."
    )


def _exits(table: Table, span: Span | None, funds: dict[str, bool]) -> Iterator[Exit]:
    segment, stated_class = _section(table)
    heads = [table.optional_numbers(name) for name in _CHARGES if table.has(name)]
    charges = [sum(filter(None, row), _ZERO) for row in zip(*heads, strict=True)]
    for day, entry_day, symbol, isin, quantity, bought, sold, profit, taxable, paid, stt in zip(
        table.days("exit_date", span),
        table.days("entry_date"),
        table.symbols(),
        table.isins(),
        table.numbers("quantity"),
        table.numbers("buy_value"),
        table.numbers("sell_value"),
        table.optional_numbers("profit"),
        table.optional_numbers("taxable_profit"),
        charges or [None] * len(table.rows),
        table.optional_numbers("stt"),
        strict=True,
    ):
        gain_class = stated_class or _class_by_dates(segment, entry_day, day)
        if segment == "funds" and not funds.get(symbol, is_equity_fund(symbol)):
            gain_class = "other"
        profit = sold - bought if profit is None else profit
        amounts = (bought, sold, profit, profit if taxable is None else taxable, paid, stt)
        yield Exit(day, entry_day, segment, gain_class, symbol, isin, quantity, *amounts)


def _class_by_dates(segment: Segment, entry_day: date, exit_day: date) -> GainClass:
    if entry_day == exit_day and segment == "shares":
        return "intraday"
    return "long_term" if (exit_day - entry_day).days >= _LONG_TERM_DAYS else "short_term"


def _funds_by_class(tables: list[Table]) -> Iterator[tuple[str, bool]]:
    """Each fund that the summary lists, and whether it is an equity fund."""
    for table in tables:
        title = "".join(table.titles[-1:])
        if "debt" in title or title.endswith("trades_equity"):
            yield from ((symbol, "debt" not in title) for symbol in table.symbols())


def _dividends(table: Table, span: Span | None) -> Iterator[Payment]:
    days = table.days("ex_date" if table.has("ex_date") else "date", span)
    columns = (days, table.symbols(), table.isins(), table.numbers("net_dividend_amount"))
    for day, symbol, isin, amount in zip(*columns, strict=True):
        yield Payment(day, "shares", symbol, isin, amount)


def _debits(table: Table, span: Span | None) -> Iterator[Payment]:
    """Their particulars are left behind, since those can name the person."""
    segment = _SEGMENTS[table.under(_SEGMENTS) or "equity"]
    amounts = (table.optional_numbers(name) for name in ("debit", "credit"))
    for day, debit, credit in zip(table.days("posting_date", span), *amounts, strict=True):
        yield Payment(day, segment, "", "", (debit or _ZERO) - (credit or _ZERO))


def _summaries(sheets: list[Sheet]) -> Iterator[tuple[Segment, Sheet]]:
    for sheet in sheets:
        for name, segment in _SEGMENTS.items():
            if sheet.title(f"taxpnl_statement_for_{name}"):
                yield segment, sheet


def _summary_charges(sheets: list[Sheet]) -> Iterator[tuple[Segment, Decimal]]:
    for segment, sheet in _summaries(sheets):
        if notes := list(dropwhile(lambda it: name_of(it[0]) != "account_head", sheet.notes)):
            heads = takewhile(lambda note: len(note) == 2, notes[1:])
            yield segment, sum((_amount(amount) for _, amount in heads), _ZERO)


def _disagreements(sheets: list[Sheet], exits: list[Exit]) -> Iterator[str]:
    for sheet in (sheet for segment, sheet in _summaries(sheets) if segment == "shares"):
        for gain_class, line in _SUMMARY_LINES.items():
            alike = [it for it in exits if (it.segment, it.gain_class) == ("shares", gain_class)]
            totals = sum(it.profit for it in alike), sum(it.taxable_profit for it in alike)
            for stated in map(_amount, sheet.values(line)):
                if all(abs(stated - total) > 1 for total in totals):
                    yield (
                        f"Its {gain_class.replace('_', '-')} exits add up to {rupees(totals[0])}, "
                        f"but its summary says {rupees(stated)}. The exits are used."
                    )


def _amount(cell: Cell) -> Decimal:
    try:
        return cells.number(cell, cells.has_decimal_comma(cell))
    except ValueError:
        raise Refused("Its summary has a figure that is not a number. Download it again.") from None
