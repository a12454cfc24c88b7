"""`open_kite_view` and its resource, through the real `kite mcp`."""

import json

import pytest
from mcp import MCPError

from tests.support.assistant import value_of
from tests.support.insights import ask, break_down, trade
from tests.support.views import APPS, EVERY_VIEW, PAGE_URI, drawn, populate

TOOL = "open_kite_view"


@pytest.fixture
async def assistant(rig):
    return await rig.connect(**APPS)


def column(page, name):
    return [row[name] for row in page["data"]]


@pytest.mark.parametrize("era", ["2026-07-28", "legacy"])
async def test_an_apps_client_gets_the_tool_and_one_self_contained_page(rig, era):
    assistant = await rig.connect(mode=era, **APPS)

    tools = await assistant.tools()
    assert tools[TOOL].input_schema["properties"]["view"]["enum"] == list(EVERY_VIEW)
    assert tools[TOOL].meta["ui"] == {"resourceUri": PAGE_URI, "visibility": ["model", "app"]}
    assert tools[TOOL].annotations.read_only_hint
    writers = [tool for tool in tools.values() if not tool.annotations.read_only_hint]
    assert {"orders", "gtt", "alerts"} <= {tool.name for tool in writers}
    assert all(tool.meta == {"ui": {"visibility": ["model"]}} for tool in writers)

    assert PAGE_URI in [it.uri for it in (await assistant.client.list_resources()).resources]
    (page,) = (await assistant.client.read_resource(PAGE_URI)).contents
    assert page.mime_type == "text/html;profile=mcp-app"
    assert page.meta["ui"]["csp"] == {"connectDomains": [], "resourceDomains": []}
    assert "default-src 'none'" in page.text
    for outside in ("src=", "href=", "import ", "url(", "innerHTML"):
        assert outside not in page.text
    with pytest.raises(MCPError, match="no resource"):
        await assistant.client.read_resource("ui://kite-desktop/other.html")


async def test_other_clients_and_read_only_connections_have_no_views(rig):
    plain, read_only = await rig.connect(), await rig.connect("--read-only", **APPS)

    for assistant in (plain, read_only):
        tools = await assistant.tools()
        assert TOOL not in tools
        assert not any(tool.meta for tool in tools.values())
        assert "There is no tool" in await assistant.error(TOOL, view="holdings")
    assert PAGE_URI not in [it.uri for it in (await plain.client.list_resources()).resources]


async def test_exclusions_remove_their_views_and_their_data(rig):
    rig.kite.call(populate)
    assistant = await rig.connect("--exclude", "market,portfolio", **APPS)

    offered = (await assistant.tools())[TOOL].input_schema["properties"]
    assert offered["view"]["enum"] == ["orders", "gtt"]
    assert "instruments" not in offered
    assert "must be one of orders, gtt" in await assistant.error(TOOL, view="holdings")
    assert set(column(await drawn(assistant, "gtt"), "last_price")) == {None}
    assert not rig.wire.sent(prefix="/quote") + rig.wire.sent(prefix="/portfolio")

    for excluded in ("market,portfolio,orders,gtt", TOOL):
        assert TOOL not in await (await rig.connect("--exclude", excluded, **APPS)).tools()


async def test_bad_arguments_are_named_before_kite_is_asked(rig, assistant):
    for arguments, fault in [
        ({}, "view: must be one of holdings"),
        ({"view": "holdings", "limit": 501}, "limit:"),
        ({"view": "orders", "from": "5"}, "from:"),
        ({"view": "holdings", "sort": "colour"}, "sort: must be one of symbol"),
        ({"view": "funds", "query": "infy"}, "query:"),
        ({"view": "quote"}, "instruments:"),
        ({"view": "quote", "instruments": ["NSE:INFY"] * 501}, "instruments:"),
        ({"view": "historical", "instrument_token": 408065}, "from_date:"),
        ({"view": "search"}, "query:"),
        ({"view": "orders", "mode": "cancel"}, "mode:"),
    ]:
        assert fault in await assistant.error(TOOL, **arguments)
    assert not rig.wire.requests


async def test_every_view_only_reads_and_tells_the_model_little(rig, assistant):
    rig.kite.call(populate)

    for view, arguments in EVERY_VIEW.items():
        result = await assistant.raw(TOOL, view=view, **arguments)
        told, shown = value_of(result), result.structured_content
        assert len(result.content[0].text) < 5_000, view
        assert told.get("totals") == shown.get("totals")
        assert told["data"]
        assert all(row in shown["data"] for row in told["data"])
        assert ("note" in told) == (told["data"] != shown["data"])
    assert {request.method for request in rig.wire.requests} == {"GET"}


async def test_totals_sorting_and_filtering_span_the_pages(rig, assistant):
    whole = await drawn(assistant, "holdings")
    pages = [await drawn(assistant, "holdings", sort="pnl", from_=n, limit=5) for n in (0, 5, 10)]
    banks = await drawn(assistant, "holdings", filter="bank", limit=1)

    assert [pnl for page in pages for pnl in column(page, "pnl")] == sorted(column(whole, "pnl"))
    assert (column(banks, "symbol"), banks["pagination"]["total"]) == (["HDFCBANK"], 1)
    for page in (*pages, banks):
        assert (page["totals"], page["allocation"]) == (whole["totals"], whole["allocation"])
    summary = await assistant.call("portfolio", mode="holdings", type="summary")
    assert whole["totals"]["pnl"] == pytest.approx(summary["total_pnl"], abs=0.1)
    assert sum(share["percent"] for share in whole["allocation"]) == pytest.approx(100, abs=0.05)


async def test_a_missing_figure_sorts_last_and_stays_out_of_the_totals(rig, assistant):
    rig.kite.call(lambda kite: kite.set_holding("NSE:INFY", 10, 0, discrepancy=True))

    for sort in ("pnl", "-pnl"):
        page = await drawn(assistant, "holdings", sort=sort)
        assert (page["data"][-1]["symbol"], page["data"][-1]["pnl"]) == ("INFY", None)
    assert [row["symbol"] for row in page["totals"]["left_out"]] == ["INFY"]


async def test_holdings_give_the_briefs_day_pnl_beside_their_own(rig, assistant):
    assert (await drawn(assistant, "holdings"))["account_day_pnl"] is None
    rig.kite.call(populate)
    trade(rig, "BSE:HDFCBANK", "SELL", 150)

    page, brief = await drawn(assistant, "holdings"), await ask(assistant, "brief")

    parts = {it: brief[it]["day_pnl"] for it in ("holdings", "positions", "delivery_trades")}
    assert all(parts.values())
    assert page["account_day_pnl"] == {"total": brief["day_pnl"], **parts}
    assert page["totals"]["day_pnl"] == parts["holdings"]


async def test_holdings_and_gtts_are_shown_when_the_positions_cannot_be_read(make_rig):
    rig = await make_rig(free_plan=True)
    rig.kite.call(populate)
    assistant = await rig.connect(**APPS)
    break_down(rig, "/portfolio/positions")

    holdings, gtts = await drawn(assistant, "holdings"), await drawn(assistant, "gtt")

    assert (holdings["totals"]["count"], holdings["account_day_pnl"]["total"]) == (12, None)
    assert (column(gtts, "distance"), gtts["price_source"]) == ([None] * 4, None)


async def test_a_gtt_with_no_quote_takes_its_price_from_the_portfolio(rig, assistant):
    rig.kite.call(populate)
    rig.wire.reply("GET", "/quote", body={"data": {"NSE:INFY": {"last_price": 1490}}})

    gtts = await drawn(assistant, "gtt", filter="active", sort="symbol")

    assert (column(gtts, "last_price"), gtts["price_source"]) == ([None, 950, 1490], "portfolio")


async def test_day_and_net_positions_are_never_summed(rig, assistant):
    rig.kite.call(populate)

    net, day = [await drawn(assistant, "positions", basis=basis) for basis in ("net", "day")]

    assert set(column(day, "id")) < set(column(net, "id"))
    assert day["totals"] == net["totals"]
    assert net["totals"]["pnl"] == pytest.approx(sum(column(net, "pnl")))


async def test_a_chain_opens_at_the_money_unless_told_where(rig, assistant):
    rig.kite.call(lambda kite: kite.pin_price("NSE:NIFTY 50", 26_310))

    centred = await drawn(assistant, "option_chain", limit=5)
    first = await drawn(assistant, "option_chain", from_=0, limit=5)
    told = await assistant.call(TOOL, view="option_chain")

    assert column(centred, "strike") == [26_200, 26_250, 26_300, 26_350, 26_400]
    assert centred["at_the_money"] == 26_300
    assert (first["pagination"]["from"], first["totals"].keys()) == (0, centred["totals"].keys())
    assert 26_300 in column(told, "strike")


async def test_on_expiry_day_a_chain_moves_on_at_the_close(rig, assistant):
    morning = await drawn(assistant, "option_chain")
    rig.clock.advance(5.1 * 3600)
    evening = await drawn(assistant, "option_chain", exchange="NFO")
    ended = await drawn(assistant, "option_chain", expiry="2027-01-05")

    assert morning["expiry"] == ended["expiry"] == "2027-01-05"
    assert evening["expiry"] == "2027-01-12"


async def test_without_the_underlying_a_chain_finds_the_money_from_its_options(rig, assistant):
    strikes = (await drawn(assistant, "option_chain", from_=10, limit=1))["data"]
    quotes = {strikes[0][side]["id"]: {"last_price": 40} for side in ("call", "put")}
    rig.wire.reply("GET", "/quote", body={"status": "success", "data": quotes})

    assert (await drawn(assistant, "option_chain"))["at_the_money"] == strikes[0]["strike"]


async def test_the_free_plan_never_passes_off_an_old_price(make_rig):
    rig = await make_rig(free_plan=True)
    rig.kite.call(populate)
    assistant = await rig.connect(**APPS)

    chain, gtts = await drawn(assistant, "option_chain"), await drawn(assistant, "gtt")

    assert {row["call"]["last_price"] for row in chain["data"] if row["call"]} == {None}
    assert (chain["underlying"]["last_price"], chain["at_the_money"]) == (None, None)
    assert chain["totals"] == {"put_call_ratio": None, "max_pain": None}
    assert gtts["price_source"] == "portfolio"
    distances = {row["symbol"]: row["distance"] for row in gtts["data"]}
    assert distances == {"HDFCBANK": 2, "INFY": 6, "ASIANPAINT": None, "ITC": None}
    assert "last_price" not in json.dumps(await drawn(assistant, "search", query="infy"))
