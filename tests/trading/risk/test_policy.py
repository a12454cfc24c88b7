"""Pause, read-only, the caps and type-to-confirm."""

import asyncio
from unittest.mock import AsyncMock

from tests.support.assistant import error_of, value_of
from tests.support.caps import assert_over_cap, used
from tests.support.trader import PRICE_ALERT, STOP_GTT, code_of, limit, market, order_alert
from tests.support.waiting import eventually


async def test_a_pause_refuses_every_write_but_cancelling_an_order(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400])
    cancelling = await trader.ask("orders cancel", order_id=order_id)

    await trader.rig.account.policy_store.pause()

    for what, arguments in [
        ("orders place", limit()),
        ("orders basket", {"legs": [limit()]}),
        ("orders modify", {"order_id": order_id, "price": 1460}),
        ("gtt place", STOP_GTT),
        ("gtt delete", {"trigger_id": trigger_id}),
        ("alerts create", PRICE_ALERT),
    ]:
        assert code_of(await trader.refusal(what, **arguments)) == "paused"
    assert (await cancelling.approve())["last_seen"]["status"] == "CANCELLED"


async def test_turning_read_only_takes_the_writes_from_a_connection_that_had_them(trader):
    await trader.rig.set_policy(read_only=True)

    assert "read-only" in await trader.refusal("orders place", **limit())


async def test_the_order_cap_covers_everything_that_adds_exposure(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    await trader.rig.set_policy(max_order_value=14_500)
    buying_gtt = STOP_GTT | {"transaction_type": "BUY", "quantity": 11}

    await assert_over_cap(trader, "orders place", **limit(quantity=11))
    await assert_over_cap(trader, "orders modify", order_id=order_id, quantity=11)
    await assert_over_cap(trader, "orders modify", order_id=order_id, price=1460)
    await assert_over_cap(trader, "orders basket", legs=[limit(quantity=6), limit(quantity=5)])
    await assert_over_cap(trader, "gtt place", **buying_gtt)
    await assert_over_cap(trader, "alerts create", **order_alert(limit(), limit(quantity=1)))
    await trader.do("orders place", **limit())


async def test_a_cap_never_blocks_what_takes_exposure_away(trader):
    trader.kite.set_position(trader.future("NIFTY"), "NRML", -130, 26000)
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    await trader.rig.set_policy(max_order_value=0, max_daily_value=0)

    await trader.do("orders modify", order_id=order_id, quantity=5)
    await trader.do("orders cancel", order_id=order_id)
    await trader.do("orders place", **market(trader.future("NIFTY"), 130))
    await trader.do("orders place", **market("BSE:RELIANCE", -120, "CNC"))
    stop = await trader.do("gtt place", **STOP_GTT | {"quantity": 100})
    await trader.do("gtt modify", trigger_id=stop["trigger_id"], limit_price=1390)
    await trader.do("gtt delete", trigger_id=stop["trigger_id"])
    assert used(trader) == 0


async def test_the_daily_cap_adds_up_and_starts_again_each_day(make_trader):
    trader = await make_trader(policy={"max_daily_value": 30_000})

    placed = await trader.do("orders place", **limit())
    await trader.do("orders modify", order_id=placed["order_id"], quantity=20)

    assert used(trader) == 29_000
    await assert_over_cap(trader, "orders place", **limit(quantity=1))
    trader.clock.shift_wall_clock(-86_400)
    assert used(trader) == 29_000
    trader.clock.shift_wall_clock(86_400 + 14 * 3600)
    assert used(trader) == 0


async def test_what_kite_refused_is_given_back_and_what_is_unknown_is_not(make_trader):
    trader = await make_trader(policy={"max_daily_value": 30_000})

    trader.wire.throttle("POST", "/orders")
    await trader.do_in_vain("orders place", **limit())
    assert used(trader) == 0

    trader.wire.drop("POST", "/orders")
    await trader.do_in_vain("orders place", **limit())
    assert used(trader) == 14_500


async def test_orders_that_wait_together_share_the_daily_cap(make_trader):
    trader = await make_trader(policy={"max_daily_value": 30_000})
    trader.person.always = "approve"

    calls = [trader.begin("orders place", **limit(price=1450 - n)) for n in range(5)]
    results = await asyncio.gather(*calls)

    assert [code_of(error_of(it)) for it in results if it.is_error] == ["limit_exceeded"] * 3
    assert len(trader.person.questions) == len(trader.wire.writes) == 2


async def test_a_cap_that_is_set_while_dialogs_are_open_holds_when_they_are_approved(trader):
    waiting = [await trader.ask("orders place", **limit(price=1450 - n)) for n in range(3)]
    await trader.rig.set_policy(max_daily_value=20_000)

    for asked in waiting:
        asked.question.approve()

    value_of(await waiting[0].call)
    assert [code_of(await asked.error()) for asked in waiting[1:]] == ["limit_exceeded"] * 2
    assert len(trader.wire.writes) == 1


async def test_an_order_does_not_wait_on_a_locked_keyring_to_go_later(make_trader, monkeypatch):
    trader = await make_trader(policy={"max_daily_value": 30_000})
    storing = AsyncMock(side_effect=asyncio.Event().wait)
    monkeypatch.setattr(trader.rig.account.policy_store, "store_usage", storing)
    asked = await trader.ask("orders place", **limit())

    asked.question.approve()
    await eventually(lambda: storing.await_count)
    monkeypatch.undo()
    trader.clock.advance(5)

    assert code_of(await asked.error()) == "storage_failed"
    assert (trader.wire.writes, used(trader)) == ([], 0)


async def test_an_unknown_value_fails_a_cap_and_otherwise_needs_typing(make_trader):
    trader = await make_trader(free_plan=True)
    trader.kite.clear_holdings()
    trader.wire.refuse(
        "POST", "/margins", status=400, error_type="InputException", message="No", times=None
    )

    asked = await trader.ask("orders place", **market("NSE:M&M", 1))
    assert (asked.context["Value"], asked.approval.must_type) == ("Unknown", ("quantity", 1))
    await asked.decline()

    await trader.rig.set_policy(max_order_value=10**9)
    await assert_over_cap(trader, "orders place", **market("NSE:M&M", 1))


async def test_above_the_threshold_the_quantity_has_to_be_typed(trader):
    await trader.rig.set_policy(type_to_confirm_above=14_500)

    assert await (await trader.ask("orders place", **limit())).approve(typed="")
    for typed in ("", "10"):
        asked = await trader.ask("orders place", **limit(quantity=11))
        assert code_of(await asked.approve_in_vain(typed)) == "not_confirmed"
    assert await (await trader.ask("orders place", **limit(quantity=11))).approve(typed=" 11 ")


async def test_closing_a_position_needs_no_typing_but_selling_holdings_does(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 100, 3200)

    closing = await trader.call("orders preview", **market("NSE:TCS", -100))
    selling = await trader.call("orders preview", **market("NSE:INFY", -100, "CNC"))

    assert not closing["needs_typed_confirmation"]
    assert selling["needs_typed_confirmation"]


async def test_a_cheap_order_cannot_be_repriced_past_a_cap(make_trader):
    trader = await make_trader(free_plan=True, policy={"max_daily_value": 1000})
    cheap = market(trader.option("CE", 26000), 65, order_type="LIMIT", price=10)
    trader.kite.pin_price(trader.option("CE", 26000), 20)
    placed = await trader.do("orders place", **cheap)

    await assert_over_cap(trader, "orders modify", order_id=placed["order_id"], price=19)
    await assert_over_cap(trader, "orders modify", order_id=placed["order_id"], order_type="MARKET")


async def test_a_basket_that_no_longer_fits_the_cap_sends_none_of_its_legs(trader):
    trader.kite.set_holding("NSE:TCS", 10, 3000)
    asked = await trader.ask("orders basket", legs=[market("NSE:TCS", -10), limit()])
    await trader.rig.set_policy(max_daily_value=1000)

    assert code_of(await asked.approve_in_vain()) == "limit_exceeded"
    assert not trader.wire.writes
