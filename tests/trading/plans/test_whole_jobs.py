"""Whole jobs on a large, untidy account: a preview and a call, one dialog, and under 8 KB each."""

import pytest

from tests.support.assistant import value_of
from tests.support.trader import limit, market
from tests.trading.plans.scenes import (
    INFY,
    TCS,
    gtts,
    hold,
    positions,
    sellable,
    stop_order,
    stopped,
    trades,
)


@pytest.fixture(params=[False, True], ids=["paid plan", "free plan"])
def is_free_plan(request):
    return request.param


@pytest.fixture
async def trader(make_trader, is_free_plan):
    trader = await make_trader(untidy=True, holdings=200, free_plan=is_free_plan)
    trader.kite.set_cash(10**8)
    return trader


async def job(trader, what, **arguments):
    """The result of the one call that does it."""
    asked, written = len(trader.person.questions), len(trader.wire.writes)
    replies = [await trader.begin(what, **arguments, preview=True)] if "plan" in what else []
    assert (len(trader.person.questions), len(trader.wire.writes)) == (asked, written)

    dialog = await trader.ask(what, **arguments)
    dialog.question.approve()
    replies.append(await dialog.call)

    result = value_of(replies[-1])
    assert result.get("status", "sent") == "sent", "\n".join(result["steps"])
    assert len(trader.person.questions) == asked + 1
    assert all(len(it.content[0].text.encode()) < 8000 for it in replies)
    return result


def plain_holdings(trader, count):
    """With no pledged, unsettled or MTF shares."""
    odd = ("NSE:ITC", "NSE:SBIN", "NSE:TATASTEEL")
    return [share for share, _ in sellable(trader) if share not in odd][:count]


def distances(trader):
    """Of each stop from the price, in percent."""
    conditions = (it["condition"] for it in trader.kite.gtts() if it["status"] == "active")
    return [100 * (1 - it["trigger_values"][0] / it["last_price"]) for it in conditions]


async def test_stops_on_50_holdings_and_then_tightening_them_all(make_trader, is_free_plan):
    trader = await make_trader(untidy=True, holdings=47, free_plan=is_free_plan)

    placed = await job(trader, "plan protect", stop_percent=10)
    assert placed["headline"].startswith("Put stops on 50 holdings")
    assert stopped(trader) == sellable(trader)

    tightened = await job(trader, "plan protect", stop_percent=5)
    assert tightened["headline"].startswith("Tighten stops on 50 holdings")
    assert stopped(trader) == sellable(trader)
    assert all(4.9 < it <= 5.0001 for it in distances(trader))


async def test_stops_on_over_200_holdings_take_a_plan_for_each_hundred(trader):
    results = [await trader.do("plan protect", stop_percent=10) for _ in range(3)]

    assert ["needs a second plan" in str(it) for it in results] == [True, True, False]
    assert stopped(trader) == sellable(trader)


async def test_50_000_across_five_shares(trader):
    shares = ["NSE:INFY", "NSE:TCS", "NSE:ITC", "NSE:SBIN", "NSE:RELIANCE"]
    weights = [{"instrument": it, "weight": 20} for it in shares]

    await job(trader, "plan invest", amount=50_000, weights=weights)

    spent = [trader.position(it) * trader.kite.price(it) for it in shares]
    assert 49_600 < sum(spent) <= 50_000
    assert all(9_500 <= it <= 10_500 for it in spent)


async def test_a_rebalance_of_14_with_their_stops(trader):
    shares = plain_holdings(trader, 14)
    await trader.do("plan protect", stop_percent=10, instruments=shares)
    weights = [{"instrument": it, "weight": 1} for it in shares]

    await job(trader, "plan rebalance", weights=weights)

    held = {(it, "CNC"): sellable(trader)[it, "CNC"] for it in shares}
    values = [count * trader.kite.price(it) for (it, _), count in held.items()]
    assert all(abs(100 * value / sum(values) - 100 / 14) < 0.5 for value in values)
    assert stopped(trader) == held
    assert sum(count * trader.kite.price(f"NSE:{it}") for it, count in trades(trader)) <= 0
    assert (await trader.call("plan rebalance", weights=weights))["status"] == "nothing_to_do"


async def test_cancelling_20_orders(trader):
    for number in range(20):
        trader.kite.place_order(**limit(exchange="NSE", price=1400 + number))

    result = await job(trader, "plan cancel", all=True)

    assert (result["headline"], trader.live_orders()) == ("Cancel all 20 open orders", [])


async def test_exiting_30_positions_with_spreads_and_stops_among_them(trader):
    for step in range(4):
        for kind, strike, wing in (("CE", 26100, 50), ("PE", 25900, -50)):
            short = hold(trader, trader.option(kind, strike + 2 * step * wing), -130)
            hold(trader, trader.option(kind, strike + (2 * step + 1) * wing), 130)
        trader.kite.add_gtt(short, [900], quantity=130, product="NRML", transaction_type="BUY")
    hold(trader, trader.future("CRUDEOIL"), -1)
    hold(trader, trader.future("BANKNIFTY"), 30)
    for share in plain_holdings(trader, 12):
        hold(trader, share, 20, "MIS")
        trigger = round(trader.kite.price(share) * 0.97)
        trader.kite.place_order(**market(share, -20, order_type="SL-M", trigger_price=trigger))
    trader.kite.add_gtt(INFY, [1400], quantity=100)

    result = await job(trader, "plan exit", all=True)

    assert result["headline"].startswith("Exit all 30 positions")
    assert (positions(trader), trader.live_orders()) == ({}, [])
    assert stopped(trader) == {(INFY, "CNC"): 100}
    for kind in ("CE", "PE"):
        assert [
            it for name, it in trades(trader) if name.startswith("NIFTY27") and name.endswith(kind)
        ] == [130] * 4 + [-130] * 4


async def test_an_entry_sized_to_risk_2_000(trader):
    trader.kite.clear_holdings()  # so that on the free plan, the price must come from the margin
    entry = {"instrument": INFY, "transaction_type": "BUY", "product": "CNC"}

    await job(trader, "plan enter", **entry, stop=1460, target=1600, risk=2000)

    assert positions(trader) == {(INFY, "CNC"): 50}
    assert gtts(trader) == [([1460, 1600], [1445.4, 1600], 50)]


async def test_rolling_a_short_with_its_stop(trader, is_free_plan):
    old, new = trader.kite.contracts("NIFTY", "CE", 26200)[:2]
    hold(trader, old, -130)
    trader.kite.add_gtt(old, [400], quantity=130, product="NRML", transaction_type="BUY")
    price = {"to_price": trader.kite.price(new)} if is_free_plan else {}

    await job(trader, "plan roll", instrument=old, to=new, stop=500, **price)

    assert positions(trader) == {(new, "NRML"): -130}
    assert (stopped(trader), gtts(trader)) == ({(new, "NRML"): 130}, [([500], [550], 130)])


async def test_mis_to_cnc(trader):
    hold(trader, TCS, 100, "MIS")
    trader.kite.place_order(**stop_order(100))

    await job(trader, "orders convert", tradingsymbol="TCS", old_product="MIS", new_product="CNC")

    assert positions(trader) == stopped(trader) == {(TCS, "CNC"): 100}
    assert trader.live_orders() == []
