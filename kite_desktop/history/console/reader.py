"""Telling which download a file is, and reading it or saying what to fetch instead."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import chain
from pathlib import Path

from kite_desktop.base.text import plain
from kite_desktop.history.console import cells, holdings, tax_pnl, tradebook
from kite_desktop.history.console.sheets import Refused, read_sheets
from kite_desktop.history.console.tables import Sheet, scan
from kite_desktop.history.statement import Statement

_TRADEBOOK = "the tradebook (Console > Reports > Tradebook)"
_TAX_PNL = "the tax P&L (Console > Reports > Tax P&L)"
_HOLDINGS = "the holdings statement (Console > Portfolio > Holdings)"

# Columns that give another download away, its name, and ours that holds the same facts.
_OTHER_DOWNLOADS = (
    (("instrument", "qty", "avg_cost"), "Kite's list of holdings, with no ISINs", _HOLDINGS),
    (("instrument", "product", "status"), "Kite's list of one day's orders", _TRADEBOOK),
    (("instrument", "trade_id"), "Kite's list of one day's trades", _TRADEBOOK),
    (("instrument", "product"), "Kite's list of positions", _TRADEBOOK),
    (("symbol", "open_quantity", "buy_value"), "Console's P&L statement, with no dates", _TAX_PNL),
    (("symbol", "buy_value", "sell_value"), "a summary table from a tax P&L", f"all of {_TAX_PNL}"),
    (("particulars", "voucher_type"), "Console's ledger", _TAX_PNL),
    (("particulars", "debit"), "a list of debits and credits", f"all of {_TAX_PNL}"),
    (("symbol", "dividend_per_share"), "Console's dividend report", f"all of {_TAX_PNL}"),
)
_OURS: dict[str, tuple[str, ...]] = {
    "a tradebook": (*tradebook.COLUMNS, "trade_date"),
    "a tax P&L": tax_pnl.COLUMNS,
    "a holdings statement": holdings.COLUMNS,
}
_CLIENT_IN_NAME = re.compile(r"(?:tradebook|taxpnl|holdings)-([a-z]{2,3}\d{3,4})\b", re.IGNORECASE)


def read_download(
    file: Path, today: date, on_progress: Callable[[int], object] = lambda rows: None
) -> Statement:
    """Raises Refused. It blocks, and a hostile workbook can use much memory."""
    sheets = [scan(rows, on_progress) for rows in read_sheets(file)]

    def has(*columns: str) -> bool:
        return any(table.has(*columns) for sheet in sheets for table in sheet.tables)

    if has(*tradebook.COLUMNS, "trade_date") or has(*tradebook.COLUMNS, "order_execution_time"):
        statement = tradebook.read_tradebook(sheets)
    elif has(*tax_pnl.COLUMNS):
        statement = tax_pnl.read_tax_pnl(sheets)
    elif has(*holdings.COLUMNS):
        saved_on = datetime.fromtimestamp(file.stat().st_mtime).date()  # noqa: DTZ006
        statement = holdings.read_holdings(sheets, min(saved_on, today))
    else:
        raise _other_download(has)
    heading = replace(
        statement.heading, client_id=_client_id(sheets, file), last_day=_last_day(statement, today)
    )
    return replace(statement, heading=heading)


def _other_download(has: Callable[..., bool]) -> Refused:
    for columns, name, instead in _OTHER_DOWNLOADS:
        if has(*columns):
            return Refused(f"It is {name}. Download {instead} instead.")
    for kind, needed in _OURS.items():
        lacking = [name for name in needed if not has(name)]
        if len(lacking) * 2 < len(needed) and lacking:
            return Refused(f"It is {kind} without the column {', '.join(lacking)}.")
    return Refused(f"It is not {_TRADEBOOK}, {_TAX_PNL} or {_HOLDINGS}.")


def _client_id(sheets: list[Sheet], file: Path) -> str | None:
    """A tradebook's CSV has it only in the name that Console gave the file."""
    stated = [cells.text(value) for sheet in sheets for value in sheet.values("client_id")]
    clients = sorted({plain(it, 20).upper() for it in stated or _CLIENT_IN_NAME.findall(file.name)})
    if len(clients) > 1:
        raise Refused(f"It mixes the accounts of {' and '.join(clients[:2])}.")
    return clients[0] if clients else None


def _last_day(statement: Statement, today: date) -> date:
    """A range can be asked for up to today or beyond, but Console gets each day only after it."""
    heading = statement.heading
    if heading.last_day < today:
        return heading.last_day
    days = chain((it.day for it in statement.fills), (it.day for it in statement.exits))
    latest = max(days, default=heading.first_day)
    if latest > today:
        raise Refused(f"It has a date that is still to come, {latest}.")
    return min(heading.last_day, max(latest, today - timedelta(days=1)))
