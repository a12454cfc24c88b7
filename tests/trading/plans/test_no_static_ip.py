"""Plans whose orders the person finishes on Kite's own pages."""

import pytest

from kite_desktop.broker.route import Route
from kite_desktop.trading.proposals.kite_lists import TIME_ON_ORDER_PAGE
from tests.support.assistant import value_of
from tests.support.kite_pages import finish_on_kite
from tests.support.trader import limit
from tests.trading.plans.scenes import (
    INFY,
    TCS,
    hold,
    positions,
    sellable,
    stop_order,
    stopped,
    weights,
)


@pytest.fixture
async def trader(make_trader):
    trader = await make_trader(static_ip=False, holdings=15)
    trader.kite.set_cash(10**9)
    await trader.rig.account.set_route(Route(static_ip=False))
    return trader


async def approved(trader, what, **arguments):
    asked = await trader.ask(what, **arguments)
    asked.question.approve()
    await trader.in_time(asked.call.done)
    assert value_of(asked.call.result())["status"] == "handed_over"
    return asked


async def submit_page(trader, browser, number):
    """Returns how many orders were on it."""
    await trader.in_time(lambda: len(trader.person.opened_urls) == number)
    before = len(trader.rig.orders())
    await finish_on_kite(trader, browser)
    return len(trader.rig.orders()) - before


async def ending(trader, asked):
    await trader.in_time(lambda: asked.approval.finished.is_set())
    return value_of(await trader.status(asked.id))["status"]


async def test_orders_go_ten_to_a_page(trader, browser):
    shares = [{"instrument": share, "weight": 1} for share, _ in sellable(trader)]

    asked = await approved(trader, "plan invest", amount=900_000, weights=shares)

    assert [await submit_page(trader, browser, number) for number in (1, 2)] == [10, 5]
    assert (await ending(trader, asked), len(positions(trader))) == ("sent", 15)


async def test_cover_is_sold_on_a_later_page_and_slices_are_separate_orders(trader, browser):
    short = hold(trader, trader.option("CE", 26200), -65 * 30)
    hold(trader, trader.option("CE", 26400), 65 * 30)
    trader.kite.add_gtt(short, [900], quantity=65, product="NRML", transaction_type="BUY")

    asked = await approved(trader, "plan exit", all=True)

    assert (await submit_page(trader, browser, 1), trader.position(short)) == (2, 0)
    assert await submit_page(trader, browser, 2) == 2
    assert (await ending(trader, asked), positions(trader), stopped(trader)) == ("sent", {}, {})


async def test_a_stop_waits_until_its_entry_is_found(trader, browser):
    entry = {"instrument": INFY, "transaction_type": "BUY", "product": "CNC", "quantity": 5}
    asked = await approved(trader, "plan enter", **entry, stop=1400)
    trader.clock.advance(60)
    assert stopped(trader) == {}

    await submit_page(trader, browser, 1)

    assert (await ending(trader, asked), stopped(trader)) == ("sent", {(INFY, "CNC"): 5})


async def test_a_rebalance_takes_a_page_of_sales_and_one_of_purchases(trader, browser):
    await trader.do("plan protect", stop_percent=8, instruments=[INFY, TCS])
    asked = await approved(trader, "plan rebalance", weights=weights(INFY=1, TCS=1))

    assert [await submit_page(trader, browser, number) for number in (1, 2)] == [1, 1]

    assert await ending(trader, asked) == "sent"
    assert stopped(trader) == {(it, "CNC"): sellable(trader)[it, "CNC"] for it in (INFY, TCS)}


async def test_cancellations_are_listed_for_the_person(trader):
    for quantity in (1, 2):
        trader.kite.place_order(**limit(exchange="NSE", quantity=quantity))

    await approved(trader, "plan cancel", all=True)

    listed = await trader.notice("Do this in Kite's order book")
    assert all(f"buy {quantity} INFY" in listed for quantity in (1, 2))
    assert trader.wire.writes == []


async def test_an_exit_waits_for_the_person_to_cancel_its_stop(trader, browser):
    hold(trader, TCS, 100, "MIS")
    stop = trader.kite.place_order(**stop_order(100))
    asked = await approved(trader, "plan exit", all=True)
    assert len(trader.person.opened_urls) == 1

    trader.cancel_in_kite(stop)

    assert await submit_page(trader, browser, 2) == 1
    assert (await ending(trader, asked), positions(trader)) == ("sent", {})


async def test_so_does_a_conversion(trader):
    hold(trader, TCS, 100, "MIS")
    stop = trader.kite.place_order(**stop_order(100))
    convert = {"tradingsymbol": "TCS", "old_product": "MIS", "new_product": "CNC"}
    asked = await approved(trader, "orders convert", **convert)
    assert positions(trader) == {(TCS, "MIS"): 100}

    trader.cancel_in_kite(stop)

    await trader.in_time(lambda: asked.approval.finished.is_set())
    assert positions(trader) == stopped(trader) == {(TCS, "CNC"): 100}


@pytest.mark.parametrize("is_cancelled", [True, False])
async def test_a_holding_gets_its_new_stop_whatever_is_done_with_a_skipped_one(
    trader, is_cancelled
):
    held = sellable(trader)[INFY, "CNC"]
    trader.kite.add_gtt(INFY, [1450], quantity=held)
    trader.kite.pin_price(INFY, 1420)
    await approved(trader, "plan protect", instruments=[INFY], stop_percent=5)
    assert "INFY" in await trader.notice("Do this in Kite's order book")

    if is_cancelled:
        trader.cancel_in_kite(trader.live_orders()[0]["order_id"])
    else:
        trader.clock.advance(TIME_ON_ORDER_PAGE.total_seconds())

    await trader.in_time(trader.active_gtts)
    assert (trader.active_gtts(), bool(trader.live_orders())) == ([held], not is_cancelled)
