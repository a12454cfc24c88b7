import pytest

from tests.support.assistant import RESTING_BUY, value_of
from tests.support.insights import (
    answer_with,
    answer_with_samples,
    ask,
    break_down,
    by_id,
    from_kite,
    nifty,
    trade,
)
from tests.support.trader import PRICE_ALERT
from tests.support.waiting import eventually

READS = ("/user/margins", "/portfolio/holdings", "/portfolio/positions", "/orders", "/gtt")


@pytest.mark.parametrize("count", [150, 200])
async def test_a_large_portfolio_is_one_small_answer_with_totals_over_every_row(make_rig, count):
    rig = await make_rig(holdings=count)
    brief = await ask(await rig.connect(), "brief")

    kites = await from_kite(rig, "/portfolio/holdings/summary")
    assert brief["holdings"]["count"] == count
    assert brief["holdings"]["value"] == pytest.approx(kites["current_value"], abs=1)
    assert brief["total_pnl"] == pytest.approx(kites["total_pnl"], abs=1)
    assert brief["day_pnl"] == pytest.approx(kites["today_pnl"], abs=1)
    assert brief["cut"]["movers"].startswith("5 of ")
    assert brief["funds"]["equity"]["available"] > 0


async def test_pledged_and_t1_shares_count_when_quantity_is_zero(rig, assistant):
    rig.kite.call(lambda kite: kite.clear_holdings())
    rig.kite.call(lambda kite: kite.set_holding("NSE:INFY", 0, 1000, pledged=100, t1=5))

    assert (await ask(assistant, "brief"))["holdings"]["value"] == 105 * 1500
    assert by_id((await ask(assistant, "allocation"))["largest"][:1])["NSE:INFY"]["quantity"] == 105
    assert (await ask(assistant, "stop_coverage"))["uncovered"][0]["quantity"] == 105


@pytest.mark.parametrize(
    "trades",
    [
        [("NSE", "SELL", 40)],
        [("BSE", "SELL", 100)],
        [("NSE", "BUY", 30)],
        [("NSE", "SELL", 40), ("BSE", "BUY", 40)],
        [("NSE", "BUY", 30), ("NSE", "SELL", 50)],
    ],
)
async def test_todays_delivery_trades_count_once(rig, assistant, trades):
    rig.kite.call(lambda kite: kite.clear_holdings())
    rig.kite.call(lambda kite: kite.set_holding("NSE:INFY", 100, 1000))
    for exchange, side, quantity in trades:
        trade(rig, f"{exchange}:INFY", side, quantity)
    rig.kite.call(lambda kite: kite.pin_price("NSE:INFY", 1560))

    fills = await from_kite(rig, "/trades")
    signed = [it["quantity"] * (1 if it["transaction_type"] == "BUY" else -1) for it in fills]
    paid = sum(units * it["average_price"] for units, it in zip(signed, fills, strict=True))
    owned = 100 + sum(signed)
    (holding,) = await from_kite(rig, "/portfolio/holdings")
    brief = await ask(assistant, "brief")

    assert len(fills) == len(trades)
    assert brief["day_pnl"] == pytest.approx(owned * 1560 - paid - 100 * holding["close_price"])
    assert brief["total_pnl"] == pytest.approx(owned * 1560 - paid - 100 * 1000)
    assert brief["open_positions"] == []
    assert (await ask(assistant, "allocation"))["shares"]["value"] == owned * 1560
    uncovered = (await ask(assistant, "stop_coverage"))["uncovered"]
    assert [row["quantity"] for row in uncovered] == ([owned] if owned else [])


async def test_it_lists_whatever_needs_attention(rig, assistant):
    expiring, later = nifty(rig, 26000, "PE"), nifty(rig, 26000, "PE", expiry=2)
    rig.kite.call(lambda kite: kite.set_position(later, "NRML", 65, 100, overnight=True))
    rig.kite.call(lambda kite: kite.set_position(expiring, "NRML", -130, 100, overnight=True))
    resting = trade(rig, "NSE:INFY", "BUY", 10, order_type="LIMIT", price=1450)
    rig.kite.call(lambda kite: kite.fill_order(resting, 4))
    rig.kite.call(lambda kite: kite.reject_next_order("NSE:ITC", "No trading in this share."))
    trade(rig, "NSE:ITC", "BUY", 1)
    failing = rig.kite.call(lambda kite: kite.add_gtt("NSE:TCS", [3100], quantity=9999))
    rig.kite.call(lambda kite: kite.add_gtt("NSE:SBIN", [700]))
    rig.kite.call(lambda kite: kite.pin_price("NSE:TCS", 3090))

    brief = await ask(assistant, "brief")

    assert [(it["id"], it["lots"]) for it in brief["open_positions"]] == [
        (expiring, -2),
        (later, 1),
    ]
    assert brief["near_expiries"] == [{"id": expiring, "expiry": "2027-01-05", "days": 0}]
    assert [(it["order_id"], it["unfilled"]) for it in brief["open_orders"]] == [(resting, 6)]
    assert by_id(brief["rejections"])["NSE:ITC"]["reason"] == "No trading in this share."
    assert [it["trigger_id"] for it in brief["failed_gtts"]] == [failing]


async def test_an_alert_that_fired_lately_is_listed_but_not_one_that_was_only_edited(
    rig, assistant
):
    form = {key.removeprefix("alert_"): str(value) for key, value in PRICE_ALERT.items()}
    old, _, new = (
        rig.kite.call(lambda kite, it=level: kite.add_alert(**form | {"rhs_constant": it}))
        for level in ("1490", "1000", "1480")
    )
    rig.kite.call(lambda kite: kite.pin_price("NSE:INFY", 1475))
    answer_with(rig, f"/alerts/{old}/history", [{"created_at": "2026-12-01 10:00:00"}])

    (fired,) = (await ask(assistant, "brief"))["fired_alerts"]

    assert (fired["uuid"], fired["fired_at"]) == (new, f"{rig.clock.now():%Y-%m-%d %H:%M}")
    assert fired["condition"] == "the price of NSE:INFY is at or below 1,480"
    assert "fired_alerts" not in await ask(await rig.connect("--exclude", "alerts"), "brief")


async def test_an_attempt_whose_outcome_is_unknown_is_listed(rig, assistant):
    rig.person.always = "approve"
    rig.wire.drop("POST", "/orders")
    placing = assistant.begin("orders", mode="place", **RESTING_BUY)
    await eventually(lambda: rig.wire.writes)
    await eventually(lambda: rig.clock.advance(1) or placing.done())

    (attempt,) = (await ask(assistant, "brief"))["unknown_attempts"]

    assert attempt["approval_id"] in placing.result().content[0].text
    assert attempt["state"] == "unknown"


async def test_a_crowded_day_still_fits_and_top_gives_the_rest(make_rig):
    rig = await make_rig(holdings=200)
    for strike in range(25000, 26500, 50):
        contract = nifty(rig, strike, "CE")
        rig.kite.call(lambda kite, it=contract: kite.set_position(it, "NRML", 65, 10, True))
        trade(rig, "NSE:INFY", "BUY", 1, order_type="LIMIT", price=1450)
        rig.kite.call(lambda kite: kite.reject_next_order("NSE:ITC", "Refused. " * 60))
        trade(rig, "NSE:ITC", "BUY", 1)
    assistant = await rig.connect()

    brief = await ask(assistant, "brief")

    assert brief["positions"]["open_count"] == 30
    assert brief["cut"]["open_positions"] == f"{len(brief['open_positions'])} of 30 shown"
    assert len((await ask(assistant, "brief", top=30))["open_positions"]) == 30


async def test_a_failed_read_is_unknown_and_loses_nothing_else(rig, assistant):
    break_down(rig, "/portfolio/positions")

    brief = await ask(assistant, "brief")

    assert "Out of order" in brief["missing"]["positions"]
    assert (brief["open_positions"], brief["day_pnl"], brief["total_pnl"]) == (None, None, None)
    assert brief["holdings"]["value"] > 0
    assert brief["open_orders"] == []


async def test_a_row_left_out_of_the_totals_is_named(rig, assistant):
    rig.kite.call(lambda kite: kite.set_holding("NSE:TCS", 5, 0, discrepancy=True))

    (row,) = (await ask(assistant, "brief"))["left_out_of_totals"]

    assert (row["symbol"], row["from"]) == ("TCS", "total_pnl")


async def test_its_reads_go_together(rig, assistant):
    stall = rig.wire.hang("GET", times=None)
    asking = assistant.begin("insights", mode="brief")

    await eventually(lambda: all(rig.wire.sent("GET", path) for path in READS))
    stall.release()

    assert not value_of(await asking)["missing"]


async def test_a_lost_login_is_an_error(rig, assistant):
    rig.kite.call(lambda kite: kite.revoke_tokens())

    assert (await assistant.error("insights", mode="brief")).startswith("Login required")


@pytest.mark.parametrize("mode", ["brief", "allocation", "stop_coverage", "trades"])
async def test_the_free_plan_lacks_nothing_here(make_rig, mode):
    rig = await make_rig(free_plan=True)

    assert set((await ask(await rig.connect(), mode))["missing"]) <= {"days"}


async def test_zerodhas_own_samples_are_understood(rig, assistant, zerodha_data):
    answer_with_samples(rig, zerodha_data)

    brief = await ask(assistant, "brief")

    assert brief["day_pnl"] is not None
    assert brief["failed_gtts"]
    assert (await ask(assistant, "allocation"))["total_value"] > 0
    assert (await ask(assistant, "stop_coverage"))["counts"]["uncovered"]
    assert (await ask(assistant, "trades", from_date="2020-01-01"))["fill_count"]


@pytest.mark.parametrize(
    ("excluded", "left"),
    [
        ("gtt", ["holdings", "allocation", "options", "risk", "indicators", "trades"]),
        ("market,mutual_funds", ["brief", "holdings", "stop_coverage", "trades"]),
        ("portfolio,orders", ["options", "indicators"]),
    ],
)
async def test_an_exclusion_removes_the_modes_that_draw_on_it(rig, excluded, left):
    assistant = await rig.connect("--exclude", excluded)

    assert (await assistant.tools())["insights"].input_schema["properties"]["mode"]["enum"] == left
    refused = "allocation" if "allocation" not in left else "brief"
    assert "must be one of" in await assistant.error("insights", mode=refused)


async def test_a_stop_that_a_gap_skipped_is_told_from_other_resting_orders(rig, assistant):
    stop = {"order_type": "SL", "trigger_price": 790, "price": 785}
    trade(rig, "NSE:SBIN", "BUY", 20, "MIS")
    trade(rig, "NSE:SBIN", "SELL", 20, "MIS", **stop)
    trade(rig, "NSE:SBIN", "SELL", 5, "CNC", order_type="LIMIT", price=820)
    trade(rig, "NSE:ITC", "SELL", 7, "MIS", order_type="SL", trigger_price=395, price=394)  # entry
    rig.kite.call(lambda kite: kite.add_gtt("NSE:INFY", [1450, 1600], quantity=100))
    rig.kite.call(lambda kite: kite.add_gtt("NSE:TCS", [3300], quantity=25, price=3350))  # target
    assert (await ask(assistant, "brief"))["skipped_stops"] == []

    for move in {"NSE:SBIN": 770, "NSE:ITC": 385, "NSE:INFY": 1420, "NSE:TCS": 3310}.items():
        rig.kite.call(lambda kite, move=move: kite.pin_price(*move))
    brief = await ask(assistant, "brief")

    assert [it["status"] for it in brief["open_orders"]] == ["OPEN"] * 5
    skipped = [(it["id"], it["unfilled"], it["price"]) for it in brief["skipped_stops"]]
    assert skipped == [("NSE:SBIN", 20, 785), ("NSE:INFY", 100, 1450)]

    break_down(rig, "/gtt")
    assert len((await ask(assistant, "brief"))["skipped_stops"]) == 1
    break_down(rig, "/portfolio/positions")
    assert (await ask(assistant, "brief"))["skipped_stops"] is None


async def test_stops_for_more_than_is_held_are_listed(rig, assistant):
    trade(rig, "NSE:SBIN", "BUY", 20, "MIS")
    trade(rig, "NSE:SBIN", "SELL", 20, "MIS", order_type="SL", trigger_price=790, price=785)
    trade(rig, "NSE:ITC", "SELL", 7, "MIS", order_type="SL", trigger_price=395, price=394)  # entry
    rig.kite.call(lambda kite: kite.add_gtt("NSE:INFY", [1450, 1600], quantity=100))
    rig.kite.call(lambda kite: kite.add_gtt("NSE:TCS", [3000], quantity=25))
    assert (await ask(assistant, "brief"))["oversized_stops"] == []

    trade(rig, "NSE:SBIN", "SELL", 5, "MIS")
    trade(rig, "NSE:INFY", "SELL", 40, "CNC")
    rig.kite.call(lambda kite: kite.set_holding("NSE:TCS", 0, 0))
    found = (await ask(assistant, "brief"))["oversized_stops"]

    sizes = {it["id"]: (it["quantity"], it["stop_quantity"]) for it in found}
    assert sizes == {"NSE:SBIN": (15, 20), "NSE:INFY": (60, 100), "NSE:TCS": (0, 25)}

    break_down(rig, "/portfolio/positions")
    assert (await ask(assistant, "brief"))["oversized_stops"] is None
