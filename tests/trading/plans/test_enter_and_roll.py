"""`plan enter` and `plan roll`."""

import pytest

from tests.trading.plans.scenes import (
    INFY,
    TCS,
    gtts,
    hold,
    positions,
    stock_option,
    stopped,
    trades,
)

BUY = {"instrument": INFY, "transaction_type": "BUY", "product": "CNC"}


async def test_an_intraday_short_gets_a_stop_order(trader):
    short = {"instrument": "TCS", "transaction_type": "SELL", "product": "MIS"}

    await trader.do("plan enter", **short, stop=3230, risk=2000)

    (stop,) = trader.live_orders()
    assert trader.position(TCS) == -66
    assert (stop["quantity"], stop["trigger_price"], stop["price"]) == (66, 3230, 3262.3)


async def test_a_resting_entry_gets_its_stop_and_target_once_it_fills(trader):
    asked = await trader.ask("plan enter", **BUY, price=1450, stop=1400, target=1490, quantity=10)
    asked.question.approve()
    await trader.in_time(asked.call.done)
    assert gtts(trader) == []

    trader.kite.pin_price(INFY, 1449)

    assert await trader.in_time(lambda: gtts(trader)) == [([1400, 1490], [1386, 1490], 10)]


@pytest.mark.parametrize("product", ["CNC", "MIS"])
async def test_the_stop_of_an_entry_that_was_cancelled_has_nothing_to_protect(trader, product):
    entry = BUY | {"product": product}
    asked = await trader.ask("plan enter", **entry, price=1450, stop=1400, quantity=10)
    asked.question.approve()
    await trader.in_time(asked.call.done)

    await trader.do("plan cancel", all=True)

    def told():
        return [it for it in trader.rig.person.notices if "not sent" in it.body]

    (notice,) = await trader.in_time(told)
    assert notice.title == "Nothing was done"
    assert "None of 'Buy 10 INFY' filled, so there is nothing to protect" in notice.body


async def test_what_filled_of_a_sliced_entry_is_stopped_in_full(trader):
    trader.kite.set_cash(10**9)
    future = trader.future("NIFTY")
    trader.kite.reject_next_order(future)
    entry = BUY | {"instrument": future, "product": "NRML"}

    await trader.do("plan enter", **entry, stop=25000, quantity=65 * 40)

    assert trader.position(future) == stopped(trader)[future, "NRML"] == 65 * 13


async def test_a_commoditys_risk_counts_its_multiplier(trader):
    future = trader.future("CRUDEOIL")
    trader.kite.pin_price(future, 6000)
    entry = BUY | {"instrument": future, "product": "NRML"}

    await trader.do("plan enter", **entry, stop=5950, risk=12000)

    assert trader.position(future) == 2


async def test_on_the_free_plan_a_contract_needs_its_price(make_trader):
    trader = await make_trader(free_plan=True)
    option = trader.option("CE", 26200)
    trader.kite.pin_price(option, 100)
    entry = BUY | {"instrument": option, "product": "NRML", "stop": 80, "risk": 3000}
    assert "Kite has no price for it" in await trader.refusal("plan enter", **entry)

    await trader.do("plan enter", **entry, price=100)

    assert (trader.position(option), gtts(trader)) == (130, [([80], [72], 130)])


@pytest.mark.parametrize(("days", "is_warned"), [(0, False), (17, True)])
async def test_a_stock_contract_in_its_expiry_week_is_warned_of(
    clock, make_trader, days, is_warned
):
    clock.advance(days * 86400)
    trader = await make_trader()
    future, (_, lot) = trader.future("RELIANCE"), stock_option(trader)
    entry = BUY | {"instrument": future, "product": "NRML", "quantity": lot}

    preview = await trader.call("plan enter", **entry, stop=1000, preview=True)

    assert any("physical delivery" in it for it in preview["warnings"]) == is_warned


async def test_a_future_is_not_opened_unless_the_old_one_closed(trader):
    near, far, *_ = trader.kite.contracts("NIFTY", "FUT")
    hold(trader, near, 65)
    trader.kite.add_gtt(near, [25000], quantity=65, product="NRML")
    trader.kite.reject_next_order(near)

    asked = await trader.ask("plan roll", instrument=near, to=far)
    assert "will have none" in asked.text
    await asked.approve()

    assert positions(trader) == stopped(trader) == {(near, "NRML"): 65}


async def test_cover_is_rolled_by_buying_the_new_first(trader):
    hold(trader, trader.option("CE", 26200), -65)
    old, new = hold(trader, trader.option("CE", 26400), 65), trader.option("CE", 26500)

    result = await trader.do("plan roll", instrument=old, to=new)

    assert [quantity for _, quantity in trades(trader)] == [65, -65]
    assert (result["status"], trader.position(old), trader.position(new)) == ("sent", 0, 65)


async def test_a_part_roll_splits_the_stops(trader):
    near, far, *_ = trader.kite.contracts("NIFTY", "FUT")
    hold(trader, near, 195)
    trader.kite.add_gtt(near, [25000], quantity=195, product="NRML")

    await trader.do("plan roll", instrument=near, to=far, quantity=65, stop=25100)

    assert positions(trader) == stopped(trader) == {(near, "NRML"): 130, (far, "NRML"): 65}


@pytest.mark.parametrize(
    ("terms", "moves_to", "reason"),
    [
        ({"product": "MIS", "stop": 3180}, 3170, "past its stop of ₹3,180.00"),
        ({"product": "CNC", "stop": 3150, "price": 3190}, 3140, "past its stop of ₹3,150.00"),
        ({"product": "MIS", "stop": 3180}, 3260, "loss at its stop is 300% larger"),
        ({"product": "MIS", "stop": 3220, "transaction_type": "SELL"}, 3180, "100% larger"),
    ],
)
async def test_an_entry_is_held_back_if_the_price_has_undone_its_stop(
    trader, terms, moves_to, reason
):
    terms = {"instrument": TCS, "transaction_type": "BUY", "risk": 2000} | terms
    asked = await trader.ask("plan enter", **terms)
    trader.kite.pin_price(TCS, moves_to)
    trader.clock.advance(4)

    assert reason in await asked.approve_in_vain()
    assert not trader.wire.writes


async def test_an_open_dialog_shows_a_grown_risk_before_it_can_be_approved(trader):
    terms = {"transaction_type": "BUY", "product": "MIS", "stop": 3180, "risk": 2000}
    asked = await trader.ask("plan enter", instrument=TCS, **terms)
    asked.approval.assessment.keep_fresh()
    trader.kite.pin_price(TCS, 3220)
    await trader.in_time(lambda: asked.approval.assessment.revision)

    assert "risking ₹4,000" in asked.question.text
    assert (await asked.approve())["status"] == "sent"
