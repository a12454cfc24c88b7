"""`plan exit`, judged by the account that it leaves."""

import asyncio
import json

import pytest

from kite_desktop.practice.account import positions
from tests.support.trader import limit, market
from tests.support.waiting import eventually
from tests.trading.plans.scenes import TCS, hold, placed, stock_option, stop_order, trades


async def test_a_condor_goes_shorts_first_with_its_stops(trader):
    legs = {("PE", 25600): 65, ("PE", 25800): -65, ("CE", 26200): -65, ("CE", 26400): 65}
    ids = [hold(trader, trader.option(*leg), size, gain=802.5) for leg, size in legs.items()]
    trader.kite.add_gtt(ids[1], [900], quantity=65, product="NRML", transaction_type="BUY")
    hold(trader, TCS, 10, "MIS")

    asked = await trader.ask("plan exit", underlying="nifty 50")
    assert asked.review.title == "Exit all 4 NIFTY positions, +₹3,210 P&L"
    result = await asked.approve(typed="")

    assert result["status"] == "sent"
    assert [quantity for _, quantity in trades(trader)] == [65, 65, -65, -65]
    assert [trader.position(it) for it in [*ids, TCS]] == [0, 0, 0, 0, 10]
    assert trader.active_gtts() == []


async def test_all_takes_resting_orders_and_icebergs_but_no_holdings(holder):
    holder.kite.place_order(**stop_order(60))
    holder.kite.place_order(**market(TCS, -40, order_type="LIMIT", price=3400))
    iceberg = {"variety": "iceberg", "iceberg_legs": 2, "iceberg_quantity": 50}
    holder.kite.place_order(**market(TCS, 100, order_type="LIMIT", price=3000, **iceberg))
    holder.kite.place_order(**limit(exchange="NSE", product="MIS"))
    investment = holder.kite.place_order(**limit(exchange="NSE"))
    holder.kite.place_order(**market("NSE:SBIN", 5, "CNC"))

    result = await holder.do("plan exit", all=True)

    assert (holder.position(TCS), holder.position("NSE:SBIN")) == (0, 5)
    assert [row["order_id"] for row in holder.live_orders()] == [investment]
    assert result["left_out"] == ["SBIN: shares for delivery are sold only when named"]


async def test_a_cover_order_is_exited_by_its_stop_and_the_rest_by_an_order(holder):
    holder.kite.place_order(**market(TCS, 30, variety="co", trigger_price=3100))
    holder.kite.place_order(**stop_order(100))

    result = await holder.do("plan exit", all=True)

    assert (result["status"], holder.position(TCS), holder.live_orders()) == ("sent", 0, [])
    assert [it.form["quantity"] for it in placed(holder)] == ["100"]


@pytest.mark.parametrize("filled", [0, 10])
async def test_a_cover_order_that_is_still_filling(trader, filled):
    entry = market(TCS, 30, order_type="LIMIT", price=3150, variety="co", trigger_price=3100)
    order_id = trader.kite.place_order(**entry)
    if filled:
        trader.kite.fill_order(order_id, filled)

    result = await trader.do("plan exit", all=True)

    assert (result["status"], trader.position(TCS), trader.live_orders()) == ("sent", 0, [])


async def test_half_cuts_the_stop_and_the_target_down(holder):
    holder.kite.place_order(**stop_order(30))
    holder.kite.place_order(**market(TCS, -70, order_type="LIMIT", price=3400))

    result = await holder.do("plan exit", instruments=["TCS"], product="MIS", fraction=0.5)

    assert (result["headline"], holder.position(TCS)) == ("Exit 50 of 100 TCS", 50)
    assert [row["quantity"] for row in holder.live_orders()] == [30, 20]


async def test_rounding_to_lots_never_uncovers_a_short(trader):
    for strike in (26100, 26200):
        hold(trader, trader.option("CE", strike), -65)
    cover = hold(trader, trader.option("CE", 26400), 130)

    result = await trader.call("plan exit", all=True, fraction=0.5)

    assert (result["status"], trader.position(cover)) == ("nothing_to_do", 130)
    assert result["left_out"][1].endswith("it covers a short that stays")


async def test_a_large_position_is_sliced(trader):
    trader.kite.set_cash(10**9)
    future = hold(trader, trader.future("NIFTY"), 65 * 300)

    await trader.do("plan exit", all=True)

    assert (trader.position(future), len(placed(trader))) == (0, 12)


async def test_a_stock_option_goes_at_the_bid(trader):
    option, lot = stock_option(trader)
    hold(trader, option, lot)
    quote = (await trader.call("market quote", instruments=[option]))["data"][option]

    await trader.do("plan exit", all=True)

    (order,) = placed(trader)
    assert float(order.form["price"]) == quote["depth"]["buy"][0]["price"]
    assert trader.position(option) == 0


async def test_with_no_quote_it_needs_a_price_and_keeps_its_cover(make_trader):
    trader = await make_trader(free_plan=True)
    option, lot = stock_option(trader)
    hold(trader, option, -lot)
    future = hold(trader, trader.future("RELIANCE"), lot)
    hold(trader, TCS, 10, "MIS")

    result = await trader.do("plan exit", all=True)

    assert [trader.position(it) for it in (option, future, TCS)] == [-lot, lot, 0]
    assert "needs a price" in result["left_out"][0]
    await trader.do("plan exit", instruments=[option], price=trader.kite.price(option))
    assert trader.position(option) == 0


async def test_a_named_holding_is_sold_but_for_what_is_pledged(trader):
    result = await trader.do("plan exit", instruments=["BSE:ITC"])

    assert (result["headline"], trader.position("NSE:ITC")) == ("Sell 100 of 300 ITC", -100)
    assert result["left_out"] == ["200 ITC: pledged shares can't be sold until they are unpledged"]


@pytest.mark.parametrize("fault", ["bad_gateway", "hang"])
@pytest.mark.parametrize("path", ["/portfolio/holdings", "/gtt", "/alerts", "/quote", "/user/marg"])
async def test_an_unrelated_list_that_fails_does_not_stop_it(holder, path, fault):
    getattr(holder.wire, fault)("GET", path, times=None)
    holder.person.always = "approve"

    call = holder.begin("plan exit", all=True)
    await holder.in_time(call.done)

    assert holder.position(TCS) == 0


async def test_an_unreadable_short_keeps_its_stop_and_its_cover_and_the_rest_go(holder):
    short, cover = (
        hold(holder, holder.option("CE", at), n) for at, n in ((26200, -65), (26400, 65))
    )
    stop = holder.kite.place_order(
        **market(short, 65, order_type="SL", trigger_price=150, price=155)
    )
    rows = holder.rig.kite.call(lambda kite: positions.rows(kite.account, kite.market))
    rows["net"][1]["quantity"] = "?"
    body = json.dumps({"status": "success", "data": rows})
    holder.wire.reply("GET", "/portfolio/positions", body=body, times=None)

    result = await holder.do("plan exit", all=True)

    assert [holder.position(it) for it in (TCS, short, cover)] == [0, -65, 65]
    assert [row["order_id"] for row in holder.live_orders()] == [stop]
    assert result["left_out"][0].endswith("could not be read, so exit it in Kite")
    assert result["left_out"][1].endswith("it needs a plan of its own")


async def test_cancelling_the_stops_of_an_earlier_plan_makes_one_notification(holder):
    hold(holder, "NSE:SBIN", 10, "MIS")
    await holder.do("plan protect", product="MIS", stop_percent=3)

    await holder.do("plan exit", all=True)

    await holder.rig.core.trading.follower.refresh(holder.rig.account)
    assert [notice.title for notice in holder.person.notices] == ["Plan sent", "Plan done"]


async def test_unknown_positions_are_not_called_none(holder):
    holder.wire.refuse("GET", "/portfolio/pos", status=400, error_type="X", message="Down")

    assert "Down" in await holder.refusal("plan exit", all=True)


async def test_nothing_to_exit_and_a_preview_ask_nobody(holder):
    nothing = await holder.call("plan exit", underlying="NIFTY")
    preview = await holder.call("plan exit", all=True, preview=True)

    assert nothing["status"] == "nothing_to_do"
    assert preview["steps"] == ["Sales:", "Sell 100 TCS at ≈ ₹3,200.00; ₹3,20,000.00"]
    assert preview["terms"] == ["At market", "Intraday (MIS)"]
    assert (holder.person.questions, holder.wire.writes) == ([], [])


async def test_a_fill_that_positions_show_before_the_order_book_does_is_no_short(trader):
    first, second = (hold(trader, trader.option("CE", at), 65) for at in (26200, 26400))
    stop = market(second, -65, order_type="SL", trigger_price=20, price=18)
    trader.kite.place_order(**stop)
    cancelling = trader.wire.hang("DELETE", "/orders", after=True)
    asked = await trader.ask("plan exit", all=True)
    asked.question.approve()
    await eventually(lambda: cancelling.hits and cancelling.hits[0].acted)
    await eventually(lambda: not trader.position(first))

    without_its_sale = {"status": "success", "data": trader.rig.orders()[:1]}
    trader.wire.reply("GET", "/orders", body=json.dumps(without_its_sale), times=None)
    cancelling.release()
    await trader.in_time(asked.call.done)

    assert trader.position(second) == 0


@pytest.mark.parametrize("slices", [2, 3])
async def test_a_sale_in_kite_is_not_taken_for_the_first_slice(trader, slices):
    trader.kite.set_cash(10**9)
    future = hold(trader, trader.future("NIFTY"), slices * 1755)
    asked = await trader.ask("plan exit", all=True)
    trader.kite.place_order(**market(future, -1755))

    await trader.approve_in_time(asked)

    assert (trader.position(future), len(placed(trader))) == (0, slices - 1)


async def test_pledged_shares_that_stay_are_not_said_to_lose_a_stop(trader):
    trader.kite.add_gtt("NSE:ITC", [368], quantity=100)

    asked = await trader.ask("plan exit", instruments=["NSE:ITC"])

    assert not asked.review.warnings
    assert "Left with no stop" not in asked.context
    assert (await asked.approve())["status"] == "sent"
    assert trader.active_gtts() == []


@pytest.mark.parametrize(("by_plan", "listed"), [(True, 0), (False, 1)])
async def test_an_entry_has_not_failed_because_its_exit_took_its_stop(trader, by_plan, listed):
    entry = {"instrument": TCS, "transaction_type": "BUY", "product": "MIS", "quantity": 10}
    await trader.do("plan enter", **entry, stop=3100)

    if by_plan:
        await trader.do("plan exit", all=True)
    else:
        trader.cancel_in_kite(trader.live_orders()[0]["order_id"])
    await trader.in_time(lambda: not trader.rig.core.trading.journal.open_entries)

    assert len((await trader.call("insights brief"))["failed_approvals"]) == listed


async def test_a_part_exit_puts_a_smaller_stop_in_an_icebergs_place(holder):
    iceberg = {"variety": "iceberg", "iceberg_legs": 2, "iceberg_quantity": 50}
    holder.kite.place_order(**stop_order(100), **iceberg)

    asked = await holder.ask("plan exit", all=True, fraction=0.4)
    assert "Place 60 stop order on TCS at ₹3,100.00" in asked.text
    await asked.approve()

    (stop,) = holder.live_orders()
    assert (holder.position(TCS), stop["quantity"], stop["variety"]) == (60, 60, "regular")


async def test_an_after_market_stop_is_not_cancelled_while_the_exchange_is_closed(trader):
    future = hold(trader, trader.future("NIFTY"), 65)
    trader.clock.advance(7 * 3600)
    terms = {"order_type": "SL", "trigger_price": 25500, "price": 25400, "variety": "amo"}
    trader.kite.place_order(**market(future, -65, **terms))

    assert "NFO is closed until 09:15 tomorrow" in await trader.refusal("plan exit", all=True)


async def test_an_after_market_sale_is_not_cancelled_for_an_exit_that_would_be_refused(trader):
    trader.clock.advance(10 * 3600)
    trader.kite.place_order(**market("NSE:INFY", -100, product="CNC", variety="amo"))
    (queued,) = trader.live_orders()

    refusal = await trader.refusal("plan exit", instruments=["NSE:INFY"])

    assert f"after-market order {queued['order_id']} had been cancelled" in refusal
    assert trader.live_orders() == [queued]


async def test_a_queued_order_on_a_closed_exchange_holds_up_no_exit_on_an_open_one(trader):
    nifty, crude = hold(trader, trader.future("NIFTY"), 65), trader.future("CRUDEOIL")
    hold(trader, crude, 1)
    trader.clock.advance(9 * 3600)
    trader.kite.place_order(**market(nifty, -65, variety="amo"))
    queued = trader.live_orders()

    result = await trader.do("plan exit", all=True)

    assert (trader.position(crude), trader.position(nifty)) == (0, 65)
    assert trader.live_orders() == queued
    (left_out,) = result["left_out"]
    assert "NFO is closed until 09:15 tomorrow" in left_out


async def test_a_queued_order_on_a_closed_exchange_holds_up_no_cancellation_elsewhere(trader):
    nifty, crude = hold(trader, trader.future("NIFTY"), 65), trader.future("CRUDEOIL")
    trader.clock.advance(9 * 3600)
    trader.kite.place_order(**market(nifty, -65, variety="amo"))
    queued = trader.live_orders()
    below = int(trader.kite.price(crude) * 0.99)
    trader.kite.place_order(**market(crude, 1, order_type="LIMIT", price=below))

    await trader.do("plan exit", all=True)

    assert trader.live_orders() == queued


async def test_orders_that_stay_are_not_passed_off_as_one(trader):
    trader.kite.add_gtt("NSE:INFY", [1400], quantity=100)
    trader.kite.place_order(**market("NSE:INFY", -20, "CNC", order_type="LIMIT", price=1550))

    asked = await trader.ask("plan exit", instruments=["NSE:INFY"], fraction=0.5)

    assert "1 order and 1 GTT stay, to sell 70 INFY in all." in asked.text
    await asked.approve()


async def test_an_exit_that_was_refused_whole_is_not_recorded_as_partly_done(trader):
    trader.kite.add_gtt("NSE:INFY", [1400], quantity=100)
    asked = await trader.ask("plan exit", instruments=["NSE:INFY"])
    trader.wire.refuse("POST", "/orders", status=400, error_type="InputException", message="No.")

    await trader.approve_in_time(asked)

    assert (await trader.assistant.call("history", mode="proposals"))["by_status"] == {"refused": 1}


async def test_a_stock_option_waits_for_a_slow_quote(trader):
    option = hold(trader, *stock_option(trader))
    quoting = trader.wire.hang("GET", "/quote")
    asking = asyncio.ensure_future(trader.ask("plan exit", all=True))
    await eventually(lambda: quoting.hits)
    started = trader.clock.monotonic()
    await trader.in_time(lambda: trader.clock.monotonic() > started + 3)
    quoting.release()

    await (await asking).approve()

    assert trader.position(option) == 0
