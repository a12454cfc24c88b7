"""Sliced, after-market and cover orders go out as Zerodha's own client sends them."""

import asyncio

import pytest
from kiteconnect import KiteConnect

from kite_desktop.practice import API_KEY
from tests.support.trader import limit, market

COVER = limit(exchange="NSE", variety="co", product="MIS", price=1500, trigger_price=1420)


@pytest.fixture
def sdk(rig):
    return KiteConnect(API_KEY, rig.kite.issue_token(), root=rig.kite.root)


async def assert_same(trader, method, **arguments):
    """Repeat our last write with the SDK, which is answered without Kite acting on it."""
    ours = trader.wire.writes[-1]
    trader.wire.reply(ours.method, ours.path, body={"data": {"order_id": "1"}})
    await asyncio.to_thread(method, **arguments)
    theirs = trader.wire.writes[-1]
    assert theirs is not ours
    for part in ("method", "path", "query", "fields"):
        assert getattr(ours, part) == getattr(theirs, part)


async def test_slices_commodities_and_series(trader, sdk):
    common = {"variety": "regular", "validity": "DAY", "tag": "same", "market_protection": -1}
    sliced = market(trader.option("CE", 27500), 3900) | common
    await trader.do("orders place", **sliced, autoslice=True)
    await assert_same(trader, sdk.place_autoslice_order, **sliced)

    for order in (market(trader.future("CRUDEOIL"), 1), market("NSE:AISL-SM", 600, "CNC")):
        await trader.do("orders place", **order | common)
        await assert_same(trader, sdk.place_order, **order | common)


async def test_changing_and_cancelling_an_after_market_order(trader, sdk):
    order_id = trader.kite.place_order(**limit(exchange="NSE", variety="amo"))
    change = {"variety": "amo", "order_id": order_id, "order_type": "LIMIT", "price": 1460}

    await trader.do("orders modify", **change)
    await assert_same(trader, sdk.modify_order, **change)
    await trader.do("orders cancel", order_id=order_id)
    await assert_same(trader, sdk.cancel_order, variety="amo", order_id=order_id)

    assert trader.kite.orders()[0]["status"] == "CANCELLED AMO"


async def test_exiting_a_cover_order(trader, sdk):
    parent = trader.kite.place_order(**COVER)
    stop = trader.kite.orders()[-1]["order_id"]

    await trader.do("orders cancel", order_id=stop)

    await assert_same(trader, sdk.exit_order, variety="co", order_id=stop, parent_order_id=parent)
