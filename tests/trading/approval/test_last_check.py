"""Each rule of the check before a step, where no other rule would stop the same order."""

import pytest

from kite_desktop.broker.rate_limiter import Lane, RateLimiter
from tests.support.assistant import value_of
from tests.support.trader import code_of, market
from tests.support.waiting import eventually

TCS = "NSE:TCS"


async def test_a_reversal_is_held_back_if_it_would_open_more_than_was_shown(trader):
    trader.kite.set_position(TCS, "MIS", -10, 3200)
    asked = await trader.ask("orders place", **market(TCS, 15))

    trader.kite.place_order(**market(TCS, 10))

    assert "15 TCS would be a new position" in await asked.approve_in_vain()
    assert not trader.wire.writes


@pytest.mark.parametrize("change", ["another short takes it", "it now expires first"])
async def test_a_short_is_held_back_if_its_cover_changes_in_kite(trader, change):
    long, short = trader.option("CE", 26500), trader.option("CE", 26200)
    trader.kite.set_cash(10_000_000)
    trader.kite.set_position(long, "NRML", 65, 40)
    asked = await trader.ask("orders place", **market(short, -65))

    if change == "another short takes it":
        trader.kite.place_order(**market(trader.option("CE", 26300), -65))
    else:
        trader.kite.place_order(**market(long, -65))
        trader.kite.place_order(**market(trader.kite.contracts("NIFTY", "CE", 26500)[0], 65))

    assert "less cover" in await asked.approve_in_vain()


async def test_a_short_is_held_back_if_its_hedge_is_sold_in_kite_as_it_fills(trader):
    long, short = trader.option("CE", 26500), trader.option("CE", 26200)
    trader.kite.set_position(long, "NRML", 65, 40)
    asked = await trader.ask("orders basket", legs=[market(long, 65), market(short, -65)])
    buying = trader.wire.hang("POST", "/orders", after=True)
    asked.question.approve()
    await eventually(trader.rig.orders)

    trader.kite.place_order(**market(long, -130))
    buying.release()

    assert value_of(await asked.call)["status"] == "incomplete"
    assert trader.position(short) == 0


async def test_a_reading_that_has_grown_old_in_the_queue_is_taken_again(trader, monkeypatch):
    trader.kite.set_position(TCS, "MIS", 10, 3200)
    asked = await trader.ask("orders place", **market(TCS, -10))
    limiter = trader.rig.account.kite.rate_limiter

    async def slow_turn(lane, turn=limiter.turn):
        if lane.name == "ORDERS":
            trader.kite.place_order(**market(TCS, -10))
            trader.clock.advance(2)
        return await turn(lane)

    monkeypatch.setattr(limiter, "turn", slow_turn)

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert trader.position(TCS) == 0


async def test_an_exit_that_was_sent_but_is_not_listed_holds_the_next_back(trader):
    trader.kite.set_position(TCS, "MIS", 10, 3200)
    first = await trader.ask("orders place", **market(TCS, -10))
    later = await trader.ask("orders place", **market(TCS, -9))
    on_its_way = trader.wire.hang("POST", "/orders")
    later.question.approve()
    await eventually(lambda: on_its_way.hits)

    await first.approve()
    on_its_way.release()
    await later.call

    assert trader.position(TCS) == 0


async def test_an_exit_shrinks_by_a_fill_that_the_positions_had_not_caught_up_with(trader):
    trader.kite.set_position(TCS, "MIS", -10, 3200, overnight=True)
    asked = await trader.ask("orders place", **market(TCS, 10))
    before = await trader.rig.account.kite.positions()

    trader.kite.place_order(**market(TCS, 4))
    trader.wire.reply("GET", "/portfolio/positions", body={"data": before})

    assert (await asked.approve())["quantity"] == 6


async def test_an_exit_goes_on_a_recent_reading_if_the_positions_come_back_null(holder):
    asked = await holder.ask("orders place", **market(TCS, -100))
    holder.wire.reply("GET", "/portfolio/positions", body={"data": None}, times=None)

    await asked.approve()

    assert (holder.position(TCS), holder.person.offers) == (0, [])


async def test_a_stop_for_an_entry_that_added_nothing_is_not_sent(trader):
    trader.kite.set_position(TCS, "MIS", 20, 3200)
    trader.kite.reject_next_order(TCS)
    stop = market(TCS, -20, order_type="SL", trigger_price=3100, price=3090)

    await trader.do("orders basket", legs=[market(TCS, 20), stop])

    assert not trader.live_orders()


async def test_a_purchase_is_held_back_if_the_sale_that_pays_for_it_was_cut_down(trader):
    trader.kite.set_cash(0)
    trader.kite.hold_next_order("NSE:INFY")
    legs = [market(TCS, 1, "CNC"), market("NSE:INFY", -20, "CNC")]
    asked = await trader.ask("orders basket", legs=legs)
    asked.question.approve()
    (sale,) = await eventually(trader.rig.orders)

    trader.modify_in_kite(sale["order_id"], quantity=10)
    trader.kite.fill_order(sale["order_id"])

    assert value_of(await asked.call)["legs"][0]["state"] == "never_sent"
    assert len(trader.wire.writes) == 1


async def test_a_stop_that_is_rejected_later_is_announced(holder):
    stop = market(TCS, -100, order_type="SL", trigger_price=3100, price=3090)
    order_id = (await holder.do("orders place", **stop))["order_id"]

    holder.rig.kite.call(
        lambda kite: kite.desk.exchange.record(kite.desk.find(order_id), "REJECTED")
    )

    await holder.in_time(lambda: holder.person.notices)
    assert "no stop" in await holder.notice("Order rejected")


async def test_a_conversion_is_held_back_if_the_position_cannot_be_read_again(trader):
    trader.kite.set_position(TCS, "MIS", 10, 3200)
    conversion = {"tradingsymbol": "TCS", "old_product": "MIS", "new_product": "CNC"}
    asked = await trader.ask("orders convert", **conversion)

    trader.wire.reply("GET", "/orders", body={"data": None}, times=None)

    assert "could not be checked" in await asked.approve_in_vain()
    assert not trader.wire.sent("PUT")


async def test_a_write_whose_turn_lapsed_during_the_check_waits_for_another(trader, monkeypatch):
    asked = await trader.ask("orders place", **market(TCS, 1))
    limiter = RateLimiter(trader.clock, {Lane.ORDERS: [(1, 2)]})
    trader.rig.account.kite.rate_limiter, turns = limiter, []

    async def overtaken(lane, turn=limiter.turn):
        own = await turn(lane)
        if lane is Lane.ORDERS:
            turns.append(own)
            if len(turns) == 1:
                trader.clock.advance(3)
                turns.append(await turn(lane))  # another approval's
        return own

    monkeypatch.setattr(limiter, "turn", overtaken)
    await asked.approve()

    _lapsed, others, sent = turns
    assert sent.used_at - others.used_at >= 2
    assert len(trader.wire.writes) == 1
