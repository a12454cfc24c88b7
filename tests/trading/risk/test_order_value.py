"""What an order is worth, and whose price that rests on."""

import pytest

from tests.support.holdings import hold_on_bse, isin_of
from tests.support.trader import STOP_GTT, limit, market


async def test_value_is_the_greater_of_the_amount_and_the_margin(trader):
    async def preview(order):
        return await trader.call("orders preview", **order)

    assert (await preview(limit()))["value"] == 14_500
    assert (await preview(market("NSE:INFY", 10)))["value"] == 15_000
    assert (await preview(limit(transaction_type="SELL", price=1400)))["value"] == 15_000
    assert (await preview(limit(transaction_type="SELL", price=1550)))["value"] == 15_500
    sold = await preview(market(trader.option("PE", 25000), -65))
    assert sold["context"]["Margin"].startswith(sold["context"]["Value"])
    assert sold["value"] > 10 * 65 * trader.kite.price(trader.option("PE", 25000))


async def test_a_commodity_lot_counts_its_multiplier_and_an_unknown_one_is_never_one(trader):
    lot = market(trader.future("CRUDEOIL"), 1, order_type="LIMIT", price=5500)

    known = await trader.call("orders preview", **lot)
    assert (known["value"], known["details"]["Quantity"]) == (550_000, "1 lot of 100")

    trader.wire.bad_gateway("GET", "/instruments", times=None)
    trader.rig.account.catalog.index = None
    unknown = await trader.call("orders preview", **lot)
    assert (unknown["value"], unknown["context"]["Value"]) == (None, "Unknown")


async def test_a_position_tells_the_multiplier_that_the_catalog_lacks(trader):
    trader.kite.set_position(trader.future("CRUDEOIL"), "NRML", 1, 5500)
    trader.wire.bad_gateway("GET", "/instruments", times=None)
    trader.rig.account.catalog.index = None

    lot = market(trader.future("CRUDEOIL"), 1, order_type="LIMIT", price=5500)

    assert (await trader.call("orders preview", **lot))["value"] == 550_000


@pytest.mark.parametrize(
    ("is_same_company", "last_price"),
    [
        (True, "₹2.00 (from your portfolio; not live)"),
        (False, "₹1,500.00 (from Kite's margin for delivery; not live)"),
    ],
)
async def test_a_holding_on_bse_prices_only_its_own_company(
    make_trader, is_same_company, last_price
):
    trader = await make_trader(free_plan=True)
    isin = isin_of(trader, "INFY") if is_same_company else "INE000X01010"
    hold_on_bse(trader, "INFY", isin, last_price=2)

    preview = await trader.call("orders preview", **market("NSE:INFY", 100, "CNC"))

    assert preview["context"]["Last price"] == last_price


async def test_another_companys_price_does_not_aim_a_gtt(make_trader):
    trader = await make_trader(free_plan=True)
    hold_on_bse(trader, "INFY", "INE000X01010", last_price=2)

    assert await trader.do("gtt place", **STOP_GTT)
