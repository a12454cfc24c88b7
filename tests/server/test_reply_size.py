"""Chat clients cut a large reply, so one with no stated limit fits, and says what it left out."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kite_desktop.server import main_fields, replies
from tests.support.assistant import RESTING_BUY, value_of
from tests.support.command_line import run_kite
from tests.support.examples import ALERT

USUAL = 24_000
FILLING = {"quantity": 1, "price": 1510}
CANDLES = {"id": "NSE:INFY", "interval": "day", "from_date": "2024-01-01", "to_date": "2027-01-01"}


@pytest.fixture
async def rig(make_rig):
    return await make_rig(holdings=200)


async def fitting(assistant, tool, most=USUAL, **arguments):
    result = await assistant.raw(tool, **arguments)
    assert sum(len(part.text.encode()) for part in result.content) <= most
    return value_of(result)


def rows_of(page):
    return page["data"]["strikes"] if isinstance(page["data"], dict) else page["data"]


def as_dicts(table):
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]


async def held_ids(rig):
    return [f"{it['exchange']}:{it['tradingsymbol']}" for it in await rig.account.kite.holdings()]


async def trade_a_lot(rig):
    ids = await held_ids(rig)

    def trade(kite):
        for number, each in enumerate(ids[-80:]):
            kite.place_order(exchange="NSE", variety="regular", **RESTING_BUY | FILLING)
            kite.set_position(each, "MIS", 1, 100)
            kite.add_gtt("NSE:INFY", [1200 + number])

    rig.kite.call(trade)


async def test_default_pages_end_early_and_join_up_to_the_whole(rig, assistant):
    await trade_a_lot(rig)
    for tool, arguments in [
        ("portfolio", {"mode": "holdings"}),
        ("portfolio", {"mode": "positions"}),
        ("orders", {"mode": "list"}),
        ("orders", {"mode": "all_trades"}),
        ("gtt", {"mode": "list"}),
        ("market", {"mode": "search", "query": "NSE:", "verbosity": "full"}),
        ("market", {"mode": "option_chain", "underlying": "NIFTY"}),
    ]:
        whole = await assistant.call(tool, **arguments, limit=500)
        page = await fitting(assistant, tool, **arguments)
        joined = rows_of(page)
        assert page["pagination"]["has_more"], arguments
        assert f"from={len(joined)}" in page["meta"]["note"]
        assert not page["meta"].get("complete")
        while page["pagination"]["has_more"]:
            page = await fitting(assistant, tool, **arguments, from_=len(joined))
            assert page["pagination"]["returned"] == len(rows_of(page))
            joined += rows_of(page)
        assert joined == rows_of(whole)


async def test_a_stated_limit_is_kept_and_so_is_the_default_with_no_size_limit(rig, assistant):
    stated = await assistant.call("portfolio", mode="holdings", limit=100)
    assert len(stated["data"]) == 100
    assert (
        await (await rig.connect("--max-reply", "0")).call("portfolio", mode="holdings") == stated
    )


async def test_codex_gets_less_unless_a_size_was_chosen(rig):
    codex = await rig.connect(name="codex-mcp-client")
    usual = await fitting(codex, "portfolio", 17_500, mode="holdings")
    chosen = await rig.connect("--max-reply", "24000", name="codex-mcp-client")
    assert len((await fitting(chosen, "portfolio", mode="holdings"))["data"]) > len(usual["data"])


async def test_a_row_too_large_for_the_size_still_comes_so_that_paging_ends(rig):
    page = await (await rig.connect("--max-reply", "1")).call("portfolio", mode="holdings")
    assert page["pagination"]["returned"] == 1


async def test_the_size_outlasts_a_restart_of_the_tray(rig):
    assistant = await rig.connect("--max-reply", "3000")
    await rig.restart()
    assert (await fitting(assistant, "portfolio", 3000, mode="holdings"))["data"]


@pytest.mark.parametrize("size", ["-1", "1.5", "24k", ""])
async def test_a_size_that_is_no_number_of_bytes_is_refused(home, size):
    done = await run_kite(home, "mcp", f"--max-reply={size}")
    assert done.code == 2
    assert "--max-reply: must be a whole number of bytes" in done.err


async def test_candles_keep_the_newest_and_say_how_to_get_the_rest(rig, assistant):
    unlimited = await rig.connect("--max-reply", "0")
    whole = (await unlimited.call("market", mode="historical", **CANDLES))["data"]
    part = await fitting(assistant, "market", mode="historical", **CANDLES)
    joined = part["data"]
    assert f"newest {len(joined)} of {len(whole)} candles" in part["meta"]["note"]
    while before := part["meta"].get("next_to_date"):
        part = await fitting(
            assistant, "market", mode="historical", **CANDLES | {"to_date": before}
        )
        joined = part["data"] + joined
    assert joined == whole


async def test_quotes_keep_the_first_and_name_the_next(rig, assistant):
    ids = await held_ids(rig)
    found = await fitting(assistant, "market", mode="quote", instruments=ids)
    count = found["meta"]["returned_count"]
    assert list(found["data"]) == ids[:count]
    assert (found["meta"]["partial"], found["meta"]["missing_instruments"]) == (True, [])
    assert f"from {ids[count]} on" in found["meta"]["note"]

    flat = await (await rig.connect("--read-only")).raw("quote", instruments=ids)
    assert f"from {ids[len(value_of(flat))]} on" in flat.content[1].text
    assert flat.structured_content["notice"] == flat.content[1].text


async def test_the_read_only_lists_become_tables_with_every_row(rig):
    await trade_a_lot(rig)
    reader = await rig.connect("--read-only")
    unlimited = await rig.connect("--read-only", "--max-reply", "0")
    for tool in ("get_holdings", "get_orders", "get_trades", "get_positions"):
        whole, table = await unlimited.call(tool), await fitting(reader, tool)
        if tool == "get_positions":
            whole = [row | {"view": view} for view in whole for row in whole[view]]
        assert table["returned"] == table["total"] == len(whole)
        for row, full in zip(as_dicts(table), whole, strict=True):
            assert row.pop("mtf.quantity", None) == full.get("mtf", {}).get("quantity")
            assert row == {name: full[name] for name in row}
    assert {"t1_quantity", "collateral_quantity"} < {
        *(await reader.call("get_holdings"))["columns"]
    }


async def test_a_table_that_must_drop_rows_keeps_the_open_order(rig):
    resting = rig.kite.call(
        lambda kite: kite.place_order(exchange="NSE", variety="regular", **RESTING_BUY)
    )
    await trade_a_lot(rig)
    reader = await rig.connect("--read-only", "--max-reply", "2000")
    table = await fitting(reader, "get_orders", 2000)
    kept = [row["order_id"] for row in as_dicts(table)]
    assert (kept[0], kept[-1]) == (resting, rig.orders()[-1]["order_id"])
    assert f"{len(kept)} of 81 rows" in table["note"]


async def test_every_other_list_without_pages_fits(rig):
    rig.person.always = "approve"
    assistant = await rig.connect("--max-reply", "900")
    order_id = (await assistant.call("orders", mode="place", **RESTING_BUY))["order_id"]
    for number in range(5):
        await assistant.call("alerts", mode="create", **ALERT | {"rhs_constant": 1600 + number})
    for tool, arguments in [
        ("orders", {"mode": "history", "order_id": order_id}),
        ("alerts", {"mode": "get"}),
        ("alerts", {"mode": "get", "history": True}),
        ("mutual_funds", {"mode": "orders"}),
    ]:
        assert (await fitting(assistant, tool, 900, **arguments))["rows"], arguments


async def test_the_holdings_report_has_all_that_fit(rig, assistant):
    whole = await fitting(assistant, "insights", mode="holdings")
    assert (whole["shares"]["count"], whole["cut"]) == (200, {})
    small = await fitting(
        await rig.connect("--max-reply", "8000"), "insights", 8000, mode="holdings"
    )
    assert len(json.dumps(small, separators=",:")) > 7800
    assert small["rows"] == whole["rows"][: len(small["rows"])]
    assert small["total"] == whole["total"]


@given(
    st.lists(st.tuples(st.text(max_size=40), st.integers(0, 999)), max_size=60),
    st.integers(700, 4000),
)
def test_a_table_has_as_many_of_the_largest_as_fit(held, most):
    rows = [
        {"tradingsymbol": name, "quantity": count, "last_price": 1, "isin": "-" * 200}
        for name, count in held
    ]
    result = replies.fitted(shortenable := main_fields.HOLDINGS.of(rows), most)
    table = value_of(result)
    assert replies.size(result) <= most
    if table != rows:
        kept = sorted(row["quantity"] for row in as_dicts(table))
        assert kept == sorted(count for _, count in held)[-len(kept) :]
        if len(kept) < len(rows):
            assert replies.size(replies.success(shortenable.shortened(len(kept) + 1))) > most
