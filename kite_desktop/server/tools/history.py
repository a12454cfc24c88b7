"""The `history` tool. It needs no login, though one lets it check lots against the holdings."""

import re
from decimal import Decimal
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema

from kite_desktop.arguments.types import LOWER, Arguments, Number, Symbol, Text
from kite_desktop.broker.models.row import Row
from kite_desktop.history.tax import Losses, Year
from kite_desktop.insights.history.frame import study
from kite_desktop.insights.history.lots import open_lots
from kite_desktop.insights.history.pnl import realised_pnl
from kite_desktop.insights.history.proposals import proposals
from kite_desktop.insights.history.returns import returns
from kite_desktop.insights.history.tax import tax_report
from kite_desktop.insights.report import Report
from kite_desktop.server.call import Call
from kite_desktop.server.tool import Tool
from kite_desktop.server.tools.insights import Days, Rows
from kite_desktop.trading.journal.entry import Status

tool = Tool("history", "History", "Past trades, from Zerodha Console's files. Needs no login.")

ACCOUNT_TOOLS = ("portfolio", "orders")

_STATUSES = sorted({status for part in get_args(Status) for status in get_args(part)})


def _year(value: Any) -> Year:
    found = re.fullmatch(r"(?i)(?:FY ?)?(20\d\d)[-–/](?:20)?(\d\d)", str(value).strip())
    if not found or int(found[2]) != (int(found[1]) + 1) % 100:
        raise ValueError("must be a financial year, such as 2026-27")
    return Year(int(found[1]))


def _loss(amount: Decimal) -> Decimal:
    if amount < 0:
        raise ValueError("must be the size of the loss, with no minus sign")
    return amount


def _status(status: str) -> str:
    if status not in _STATUSES:
        raise ValueError(f"must be one of {', '.join(_STATUSES)}")
    return status


Loss = Annotated[Number, AfterValidator(_loss)]
FinancialYear = Annotated[Year, PlainValidator(_year), WithJsonSchema({"type": "string"})]


class Instruments(Rows):
    instruments: Annotated[list[Symbol], Field(min_length=1, max_length=100)] | None = None


class BroughtForward(Arguments):
    short_term: Loss | None = None
    long_term: Loss | None = None


class TaxYear(Rows):
    year: FinancialYear | None = None
    losses_brought_forward: BroughtForward | None = None


class Benchmark(Rows):
    benchmark: Symbol = "NSE:NIFTY 50"


class Proposed(Days):
    status: Annotated[Text, LOWER, AfterValidator(_status)] | None = None


@tool.mode("pnl", needs_login=False, draws_on=ACCOUNT_TOOLS)
async def report_pnl(call: Call, arguments: Days) -> Row:
    """Realised P&L, charges and dividends, by month."""
    report, days = _report(call, arguments), (arguments.from_date, arguments.to_date)
    return await study(
        call.services.history, call.account, report, lambda it: realised_pnl(it, report, *days)
    )


@tool.mode("lots", needs_login=False, draws_on=ACCOUNT_TOOLS)
async def report_lots(call: Call, arguments: Instruments) -> Row:
    """Purchase dates, gains, and when each turns long-term."""
    report, named = _report(call, arguments), arguments.instruments
    return await study(
        call.services.history, call.account, report, lambda it: open_lots(it, report, named)
    )


@tool.mode("tax", needs_login=False, draws_on=ACCOUNT_TOOLS)
async def report_tax(call: Call, arguments: TaxYear) -> Row:
    """Gains, estimated tax and what to harvest, for a year such as 2026-27."""
    report, year = _report(call, arguments), arguments.year
    given = arguments.losses_brought_forward or BroughtForward()
    losses = Losses(**given.model_dump(exclude_none=True))
    return await study(
        call.services.history, call.account, report, lambda it: tax_report(it, report, year, losses)
    )


@tool.mode("returns", needs_login=False, draws_on=ACCOUNT_TOOLS)
async def report_returns(call: Call, arguments: Benchmark) -> Row:
    """XIRR, beside a benchmark's."""
    report = _report(call, arguments)
    return await returns(call.services.history, call.account, report, arguments.benchmark)


@tool.mode("proposals", needs_login=False, draws_on=("orders",))
async def report_proposals(call: Call, arguments: Proposed) -> Row:
    """What was proposed here, by whom, and how it ended."""
    journal, days = call.services.trading.journal, (arguments.from_date, arguments.to_date)
    return await proposals(journal, call.account, _report(call, arguments), days, arguments.status)


def _report(call: Call, arguments: Rows) -> Report:
    return Report(call.account.clock, arguments.top)
