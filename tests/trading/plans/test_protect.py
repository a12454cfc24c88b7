"""`plan protect`."""

import pytest

from tests.support.trader import limit, market
from tests.trading.plans.scenes import INFY, TCS, gtts, hold, stopped


async def protect(trader, **arguments):
    """Protection passes a cap of nothing, needs no typing, and leaves nothing to do."""
    await trader.rig.set_policy(max_order_value=0)
    asked = await trader.ask("plan protect", **arguments)
    result = await asked.approve(typed="")
    assert result["status"] == "sent", result
    assert (await trader.call("plan protect", **arguments))["status"] == "nothing_to_do"
    return result


async def test_every_holding_gets_a_stop_for_what_can_be_sold(trader):
    result = await protect(trader, stop_percent=8)

    assert result["headline"] == "Put stops on 12 holdings"
    assert result["left_out"] == ["200 ITC: pledged shares can't be sold until they are unpledged"]
    assert ([1380], [1366.2], 100) in gtts(trader)
    counts = (await trader.call("insights stop_coverage"))["counts"]
    assert (counts["covered"], counts["partly_covered"]) == (11, 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([([1300], 100)], [([1425], [1410.7], 100)]),
        ([([1450], 40)], [([1450], [1450], 100)]),
        ([([1450], 100), ([1300], 100)], [([1450], [1450], 100)]),
        ([([1400], 60), ([1300], 60)], [([1425], [1410.7], 60), ([1425], [1410.7], 40)]),
        ([([1300, 1700], 150)], [([1425, 1700], [1410.7, 1700], 100)]),
        ([([1700], 30)], [([1425, 1700], [1410.7, 1700], 30), ([1425], [1410.7], 70)]),
        ([([1300], 100), ([1700], 100)], [([1425], [1410.7], 100), ([1700], [1700], 100)]),
    ],
)
async def test_the_gtts_that_it_has_are_tightened_and_resized(trader, before, after):
    for triggers, quantity in before:
        trader.kite.add_gtt(INFY, triggers, quantity=quantity)

    await protect(trader, stop_percent=5, instruments=[INFY])

    assert gtts(trader) == after


async def test_a_stop_on_the_other_exchange_and_one_that_cannot_fill_are_mended(trader):
    trader.kite.add_gtt("BSE:INFY", [1300], quantity=50)
    trader.kite.add_gtt(INFY, [1450], quantity=50, price=1460)

    await protect(trader, stop_percent=5, instruments=[INFY])

    assert gtts(trader) == [([1425], [1410.75], 50), ([1450], [1435.5], 50)]


async def test_a_sale_that_rests_for_today_does_not_take_a_stops_place(trader):
    trader.kite.place_order(**limit(exchange="NSE", transaction_type="SELL", price=1600))

    await protect(trader, stop_percent=5, instruments=[INFY])

    assert trader.active_gtts() == [100]


async def test_a_trailing_stop_is_counted_and_left_as_it_is(trader):
    trader.kite.add_gtt(INFY, [1300], trailing_points=20, quantity=60)

    result = await protect(trader, stop_percent=5, instruments=[INFY])

    assert gtts(trader) == [([1300], [1300], 60), ([1425], [1410.7], 40)]
    assert "only Kite can move" in result["left_out"][0]


async def test_a_stated_stop_may_loosen_and_the_headline_says_so(trader):
    trader.kite.add_gtt(INFY, [1450], quantity=100)

    result = await trader.do("plan protect", stops=[{"instrument": INFY, "stop": 1400}])

    assert (result["headline"], gtts(trader)) == (
        "Loosen the stop on INFY",
        [([1400], [1386], 100)],
    )


async def test_a_percentage_nearer_than_kite_takes_is_moved_out(trader):
    await trader.do("plan protect", stop_percent=0.1, target_percent=0.1, instruments=[INFY])

    assert gtts(trader)[0][0] == [1496.2, 1503.8]


async def test_a_large_short_gets_gtts_within_the_freeze_quantity(trader):
    option = trader.option("CE", 26200)
    trader.kite.pin_price(option, 100)
    trader.kite.set_position(option, "NRML", -65 * 30, 100)

    await protect(trader, stop_percent=100, target_percent=50, instruments=[option])

    assert gtts(trader) == [([50, 200], [50, 220], size) for size in (1755, 195)]


async def test_mis_gets_a_stop_order_inside_the_circuit_and_then_a_tighter_one(holder):
    circuit = (await holder.call("market quote", instruments=["NSE:TCS"]))["data"]["NSE:TCS"]
    lowest = circuit["lower_circuit_limit"]

    await protect(holder, product="MIS", stops=[{"instrument": "TCS", "stop": round(lowest + 5)}])
    assert [row["price"] for row in holder.live_orders()] == [lowest]
    await protect(holder, product="MIS", stop_percent=2)

    (row,) = holder.live_orders()
    assert (row["order_type"], row["quantity"], row["trigger_price"]) == ("SL", 100, 3136)


async def test_a_cover_orders_stop_is_tightened(trader):
    trader.kite.place_order(**market("NSE:TCS", 30, variety="co", trigger_price=3000))

    await protect(trader, product="MIS", stop_percent=2)

    assert [row["trigger_price"] for row in trader.live_orders()] == [3136]


async def test_without_the_list_of_gtts_none_is_placed(trader):
    trader.wire.refuse("GET", "/gtt", status=400, error_type="X", message="Down", times=None)

    assert "Down" in await trader.refusal("plan protect", stop_percent=8)


async def test_it_warns_an_account_with_no_ddpi(make_trader):
    trader = await make_trader(demat_consent="consent")

    preview = await trader.call("plan protect", stop_percent=8, preview=True)

    assert sum("no DDPI" in warning for warning in preview["warnings"]) == 1
    assert any(
        "Sell 100 INFY at ₹1,380.00; ₹12,000.00; 8.0% below" in it for it in preview["steps"]
    )


@pytest.mark.parametrize("sold", [0, 30])
async def test_what_is_held_is_read_again_between_stops_only_after_a_fill(
    trader, monkeypatch, sold
):
    asked = await trader.ask("plan protect", stop_percent=8, instruments=["NSE:TCS", INFY])
    limiter = trader.rig.account.kite.rate_limiter
    trader.wire.forget()

    async def slow_turn(lane, turn=limiter.turn):
        if trader.wire.sent("GET", "/portfolio/holdings") and not trader.wire.writes:
            monkeypatch.undo()
            if sold:
                trader.kite.place_order(**market(INFY, -sold, "CNC"))
            trader.clock.advance(2)
        return await turn(lane)

    monkeypatch.setattr(limiter, "turn", slow_turn)
    await asked.approve()

    assert ([1380], [1366.2], 100 - sold) in gtts(trader)
    assert (len(trader.wire.sent("GET", "/portfolio/holdings")) > 1) == bool(sold)
    assert len(trader.wire.sent("GET", "/gtt/triggers")) >= 2


@pytest.mark.parametrize(
    ("arguments", "headline"),
    [
        ({"stop_percent": 8, "target_percent": 20}, "Put stops on 12 holdings, with targets"),
        (
            {"stops": [{"instrument": INFY, "stop": 1400, "target": 1700}]},
            "Put a stop on INFY, with a target",
        ),
    ],
)
async def test_the_headline_says_when_there_are_targets(trader, arguments, headline):
    assert (await protect(trader, **arguments))["headline"] == headline


async def test_of_two_stops_for_the_same_shares_the_tighter_is_kept(trader):
    trader.kite.clear_holdings()
    trader.kite.set_holding(TCS, 10, 3000)
    trader.kite.add_gtt(TCS, [2700], trailing_points=50, quantity=10)
    trader.kite.add_gtt(TCS, [3100], quantity=10)

    await trader.do("plan protect", stop_percent=8)

    assert gtts(trader) == [([3100], [3100], 10)]


async def test_a_hedge_gets_a_stop_only_when_it_is_named(trader):
    short, wing = trader.option("CE", 26200), trader.option("CE", 26400)
    lone = trader.option("PE", 25800)
    for option, quantity in ((short, -65), (wing, 65), (lone, 65)):
        trader.kite.pin_price(option, 100)
        hold(trader, option, quantity)

    result = await protect(trader, stop_percent=50, product="NRML")

    assert stopped(trader).keys() == {(short, "NRML"), (lone, "NRML")}
    (left_out,) = result["left_out"]
    assert left_out.startswith(f"{wing[4:]}: it covers a short")

    await trader.rig.set_policy(max_order_value=None)
    await trader.do("plan protect", stop_percent=50, instruments=[wing])

    assert (wing, "NRML") in stopped(trader)


async def test_hedges_that_could_each_be_spared_do_not_all_get_stops(trader):
    short, *wings = (trader.option("CE", strike) for strike in (26200, 26400, 26500))
    for option in (short, *wings):
        trader.kite.pin_price(option, 100)
        hold(trader, option, -65 if option == short else 65)

    await protect(trader, stop_percent=50, product="NRML")

    assert stopped(trader).keys() == {(short, "NRML")}
