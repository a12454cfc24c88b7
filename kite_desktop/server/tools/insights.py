"""The `insights` tool."""

from typing import Annotated

from pydantic import Field

from kite_desktop.arguments.types import LOWER, WHOLE, Arguments, Day, Number, Symbol, between
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.candles import Interval
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.book import Scenario
from kite_desktop.insights.allocation import allocation
from kite_desktop.insights.brief import brief
from kite_desktop.insights.chain_prices import find_chain
from kite_desktop.insights.holdings import holdings
from kite_desktop.insights.holdings_indicators import study_holdings
from kite_desktop.insights.indicators import LONGEST_PERIOD, Study, study_instruments
from kite_desktop.insights.option_chain import USUAL_WIDTH, WIDTH_AT_DELTA, option_chain
from kite_desktop.insights.report import Report
from kite_desktop.insights.risk import risk
from kite_desktop.insights.stop_coverage import stop_coverage
from kite_desktop.insights.trades import trades
from kite_desktop.server.call import Call
from kite_desktop.server.tool import Tool
from kite_desktop.server.tools.market.instruments import require_index

tool = Tool("insights", "Insights", "Prefer these to summing rows.")

_LONGEST_WAIT = 45.0  # many clients give up at 60 s

Period = Annotated[int, Field(ge=2, le=LONGEST_PERIOD), WHOLE]


class Rows(Arguments):
    top: Annotated[int, Field(ge=1, le=2000), WHOLE] | None = None


class Strikes(Arguments):
    underlying: Symbol
    expiry: Day | None = None
    width: Annotated[int, Field(ge=0, le=50), WHOLE] = USUAL_WIDTH
    delta: Annotated[Number, between(0.01, 0.99)] | None = None


class Shock(Rows):
    underlying: Symbol | None = None
    spot_percent: Annotated[Number, between(-100, 100)] | None = None
    iv_points: Annotated[Number, between(-100, 100)] | None = None
    days: Annotated[int, Field(ge=0, le=365), WHOLE] = 0


class Studied(Rows):
    instruments: Annotated[list[Symbol], Field(min_length=1, max_length=20)] | None = None
    interval: Annotated[Interval, LOWER] = "day"
    periods: Annotated[list[Period], Field(min_length=1, max_length=4)] = Field([20, 50, 200])
    wilder_period: Period = 14


class Days(Rows):
    from_date: Day | None = None
    to_date: Day | None = None


@tool.mode("brief", draws_on=("portfolio", "orders", "gtt"))
async def report_brief(call: Call, arguments: Rows) -> Row:
    """Funds, P&L, open positions and orders, problems."""
    follower, with_alerts = call.services.trading.follower, "alerts" not in call.client.excluded
    return await brief(call.account, follower, arguments.top, with_alerts=with_alerts)


@tool.mode("holdings", needs_login=False, draws_on=("portfolio",))
async def report_holdings(call: Call, arguments: Rows) -> Row:
    """Every holding and fund in one table, with totals."""
    with_funds = "mutual_funds" not in call.client.excluded
    history, room = call.services.history, call.max_reply
    return await holdings(call.account, history, arguments.top, room, with_funds=with_funds)


@tool.mode("allocation", draws_on=("portfolio", "mutual_funds"))
async def report_allocation(call: Call, arguments: Rows) -> Row:
    """Weights of holdings and funds."""
    return await allocation(call.account, arguments.top)


@tool.mode("stop_coverage", draws_on=("portfolio", "orders", "gtt", "alerts"))
async def report_stop_coverage(call: Call, arguments: Rows) -> Row:
    """What has no stop."""
    return await stop_coverage(call.account, arguments.top)


@tool.mode("options", draws_on=("market",))
async def report_options(call: Call, arguments: Strikes) -> Row:
    """Live chain, IV, Greeks, rolls."""
    account, index = call.account, await require_index(call)
    chain = find_chain(index, arguments.underlying, arguments.expiry, account.clock.now())
    with_positions = "portfolio" not in call.client.excluded
    width, delta = arguments.width, float(arguments.delta) if arguments.delta else None
    if delta and "width" not in arguments.model_fields_set:
        width = WIDTH_AT_DELTA
    return await option_chain(account, index, chain, width, delta, with_positions=with_positions)


@tool.mode("risk", draws_on=("portfolio", "market"))
async def report_risk(call: Call, arguments: Shock) -> Row:
    """Greeks, what-if P&L, worst loss."""
    move, points = float(arguments.spot_percent or 0), float(arguments.iv_points or 0)
    scenario = Scenario(move, points, arguments.days)
    return await risk(call.account, arguments.underlying, scenario, arguments.top)


@tool.mode("indicators", draws_on=("market",))
async def report_indicators(call: Call, arguments: Studied) -> Row:
    """SMA, EMA, RSI, ATR; of every holding by default."""
    study = Study(arguments.interval, arguments.periods, arguments.wilder_period)
    index = await require_index(call)
    if arguments.instruments:
        return await study_instruments(call.account, index, arguments.instruments, study)
    if study.interval != "day" or "portfolio" in call.client.excluded:
        where = "where portfolio is excluded" if study.interval == "day" else "for intraday candles"
        raise InvalidInput(f"Invalid arguments: instruments: must be given {where}.")

    async def tell(done: int, total: int) -> None:
        waited = call.account.clock.monotonic() - call.arrived_at  # progress must only increase
        await call.request.session.report_progress(waited, None, f"{done} of {total} holdings")

    report = Report(call.account.clock, arguments.top, call.max_reply)
    return await study_holdings(call.account, report, study, call.arrived_at + _LONGEST_WAIT, tell)


@tool.mode("trades", draws_on=("orders",))
async def report_trades(call: Call, arguments: Days) -> Row:
    """Past days' fills."""
    first, last = arguments.from_date, arguments.to_date
    return await trades(call.account, call.services.recorder, first, last, arguments.top)
