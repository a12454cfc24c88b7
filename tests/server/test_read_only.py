"""`kite mcp --read-only`, and profiles whose policy is read-only."""

import pytest

from tests.support.assistant import RESTING_BUY, value_of
from tests.support.command_line import run_kite

TEN_TOOLS = [
    "get_profile",
    "get_holdings",
    "get_positions",
    "get_funds",
    "get_orders",
    "get_trades",
    "quote",
    "ltp",
    "ohlc",
    "search_instruments",
]


@pytest.fixture
async def reader(rig):
    return await rig.connect("--read-only", mode="legacy")


async def test_it_has_ten_tools_that_only_read_and_says_how_to_trade(reader):
    tools = await reader.tools()
    assert list(tools) == TEN_TOOLS
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    assert "kite orders place" in reader.client.instructions


async def test_account_tools_give_kites_data_whole(make_rig):
    rig = await make_rig(holdings=150)
    reader = await rig.connect("--read-only", "--max-reply", "0")
    filling = RESTING_BUY | {"price": 1510}
    rig.kite.call(lambda kite: kite.place_order(exchange="NSE", variety="regular", **filling))

    assert (await reader.call("get_profile"))["user_id"] == "PRACTICE"
    assert len(await reader.call("get_holdings")) == 150
    assert (await reader.call("get_positions")).keys() == {"day", "net"}
    assert (await reader.call("get_funds")).keys() == {"equity", "commodity"}
    assert await reader.call("get_orders") == rig.orders()
    assert [fill["quantity"] for fill in await reader.call("get_trades")] == [10]


@pytest.mark.parametrize("tool", ["quote", "ltp", "ohlc"])
async def test_quotes_are_a_map_by_id_with_any_miss_named_beside_it(reader, tool):
    whole = await reader.raw(tool, instruments=["NSE:INFY"])
    assert (value_of(whole)["NSE:INFY"]["last_price"], len(whole.content)) == (1500, 1)

    partial = await reader.raw(tool, instruments=["NSE:TCS", "NSE:INFU"])
    assert list(value_of(partial)) == ["NSE:TCS"]
    assert partial.content[1].text.startswith(
        "No quote was found for NSE:INFU. Did you mean NSE:INFY"
    )
    assert "No instrument was found" in await reader.error(tool, instruments=["NSE:INFU"])


async def test_search_ranks_filters_and_limits(reader):
    best = (await reader.call("search_instruments", query="infosys"))[0]
    assert (best["exchange"], best["tradingsymbol"]) == ("NSE", "INFY")
    assert "guess" not in best
    guesses = await reader.call("search_instruments", query="infosys bpm")
    assert {row["guess"] for row in guesses} == {'Nothing here matches "bpm".'}
    puts = await reader.call("search_instruments", query="nifty", exchange="nfo", type="pe")
    assert [(row["exchange"], row["instrument_type"]) for row in puts] == [("NFO", "PE")] * 25
    assert puts[0]["expiry"] == "2027-01-05"
    assert len(await reader.call("search_instruments", query="nifty", type="CE", limit=100)) == 100
    assert "from 1 to 100" in await reader.error("search_instruments", query="nifty", limit=101)


async def test_nothing_can_be_written_or_logged_out(rig, reader):
    rig.person.always = "approve"
    for tool, arguments in [
        ("orders", {"mode": "place", **RESTING_BUY}),
        ("gtt", {"mode": "delete", "trigger_id": 1}),
        ("alerts", {"mode": "delete", "uuids": ["a"]}),
        ("session", {"mode": "logout"}),
    ]:
        assert "this read-only connection" in await reader.error(tool, **arguments)
    assert "is not an argument" in await reader.error("get_orders", mode="place", **RESTING_BUY)
    assert not rig.wire.requests
    assert not rig.person.questions


async def test_a_read_only_policy_binds_connections_old_and_new(rig, assistant):
    await rig.set_policy(read_only=True)
    for each in (assistant, await rig.connect()):
        assert list(await each.tools()) == TEN_TOOLS
        assert "read-only" in await each.error("orders", mode="place", **RESTING_BUY)


async def test_excluding_a_group_removes_its_flat_tools(rig):
    reader = await rig.connect("--read-only", "--exclude", "market,orders,get_funds")
    assert list(await reader.tools()) == ["get_profile", "get_holdings", "get_positions"]


async def test_without_a_login_it_exits_3_unless_told_to_wait(rig):
    await rig.account.session.log_out()
    done = await run_kite(rig.home, "mcp", "--read-only")
    assert (done.code, done.out) == (3, "")
    assert "kite login" in done.err

    waiting = await rig.connect("--read-only", "--wait-for-login")
    assert (await waiting.error("get_profile")).startswith("Login required")

    await rig.set_policy(read_only=True)
    assert (await run_kite(rig.home, "mcp")).code == 3
