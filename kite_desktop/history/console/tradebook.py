"""Console's tradebook: a row for each fill, with no product and no charges."""

import contextlib
from collections import defaultdict
from datetime import date, datetime, time
from decimal import Decimal

from kite_desktop.history.console import cells
from kite_desktop.history.console.sheets import Refused
from kite_desktop.history.console.tables import Sheet, Span, Table, name_of, tables_of
from kite_desktop.history.contracts import is_contract
from kite_desktop.history.statement import Fill, Heading, Segment, Statement, as_rows, days_traded

COLUMNS = ("symbol", "trade_type", "quantity", "price")

_TITLE = "tradebook_for"
_SIDES = {"buy": True, "b": True, "sell": False, "s": False}
_FINEST_PRICE = defaultdict(lambda: Decimal("0.01"), funds=Decimal("0.0001"))
_SEGMENTS: dict[str, Segment] = {
    **dict.fromkeys(("eq", "equity"), "shares"),
    **dict.fromkeys(("fo", "f_o", "nfo", "bfo", "futures"), "fno"),
    **dict.fromkeys(("mf", "mutual"), "funds"),
    **dict.fromkeys(("cd", "cds", "bcd", "cur", "currency"), "currency"),
    **dict.fromkeys(("com", "mcx", "nco", "commodity"), "commodity"),
}


def read_tradebook(sheets: list[Sheet]) -> Statement:
    fills: list[Fill] = []
    days: list[date] = []
    segments: set[Segment] = set()
    for sheet in sheets:
        span, title = sheet.span(_TITLE), name_of(sheet.title(_TITLE) or "")
        if "external" in title:
            raise Refused(
                "It is the tradebook of external trades, which can't be read. Import the tax P&L "
                "for its gains, and add the lots that you still hold on the History page."
            )
        days += span or ()
        segments.update(it for word, it in _SEGMENTS.items() if f"_for_{word}_" in title)
        for table in tables_of([sheet], {"trade_type", "trade_id"}, COLUMNS):
            fills += _fills(table, span)
    is_stated = bool(days)
    for day, segment in days_traded(fills):
        days.append(day)
        segments.add(segment)
    if unvalued := segments & {"currency", "commodity"}:
        raise Refused(
            f"It is a {min(unvalued)} tradebook, which doesn't say how large a lot is. "
            "Download the tax P&L instead: it has those gains."
        )
    if not (days and segments):
        raise Refused("It is a tradebook with no trades and no dates.")
    remark = "It doesn't say which days were asked for, so it covers its first trade to its last."
    remarks = () if is_stated else (remark,)
    topics = tuple(sorted(segments, reverse=True))
    return Statement(
        Heading("tradebook", None, min(days), max(days), topics, len(fills), remarks), fills=fills
    )


def _fills(table: Table, span: Span | None) -> list[Fill]:
    symbols = table.symbols()
    segments = _segments(table, symbols)
    quantities, prices = table.numbers("quantity"), table.numbers("price")
    for name, values, least in (("quantity", quantities, Decimal("1e-6")), ("price", prices, 0)):
        if values and min(values) < least:
            raise table.refusal(name, values.index(min(values)), "must be more than 0")
    # Newer files carry a 32-bit float's noise, such as 700.599976.
    prices = list(map(Decimal.quantize, prices, map(_FINEST_PRICE.__getitem__, segments)))
    columns = (
        *_moments(table, span),
        segments,
        symbols,
        table.isins(),
        table.texts("exchange"),
        table.texts("series"),
        table.parsed("trade_type", lambda cell: _SIDES[name_of(cell)], "buy or sell"),
        quantities,
        prices,
        table.identifiers("trade_id"),
        table.identifiers("order_id"),
    )
    return as_rows(Fill, columns)


def _segments(table: Table, symbols: list[str]) -> list[Segment]:
    if table.has("segment"):
        return table.parsed("segment", lambda cell: _SEGMENTS[name_of(cell)], "EQ, FO or MF")
    return [
        "commodity" if exchange == "MCX" else "fno" if is_contract(symbol) else "shares"
        for symbol, exchange in zip(symbols, table.texts("exchange"), strict=True)
    ]


def _moments(table: Table, span: Span | None) -> tuple[list[date], list[time]]:
    """A spreadsheet respells the trade date, but mostly leaves the time of execution as text."""
    executed = "order_execution_time"
    moments = None
    with contextlib.suppress(ValueError, TypeError):
        moments = list(map(datetime.fromisoformat, table.cells(executed)))
    try:
        days = table.days("trade_date" if table.has("trade_date") else executed, span)
    except Refused:
        days = list(map(datetime.date, moments or ()))
        if not days or min(days) < cells.EARLIEST:
            raise
    if moments:
        return days, list(map(datetime.time, moments))
    return days, table.parsed(executed, cells.time_of_day, "a time")
