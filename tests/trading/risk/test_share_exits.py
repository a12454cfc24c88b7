"""How many shares are left to exit, across exchanges and after today's trades."""

import pytest

from tests.support.caps import assert_over_cap
from tests.support.holdings import hold_on_bse, isin_of, list_holdings
from tests.support.trader import code_of, market


async def test_selling_pledged_shares_is_an_exit(holder):
    holder.kite.set_holding("NSE:ITC", 100, 430, pledged=200)

    await assert_over_cap(holder, "orders place", **market("NSE:ITC", -301, "CNC"))
    await holder.do("orders place", **market("NSE:ITC", -300, "CNC"))

    await assert_over_cap(holder, "orders place", **market("NSE:ITC", -1, "CNC"))


async def test_a_holding_listed_under_its_bse_name_can_be_sold_under_its_nse_series(holder):
    row = {"exchange": "BSE", "tradingsymbol": "CENTRALBK", "quantity": 10}
    holder.wire.reply("GET", "/portfolio/holdings", body={"data": [row]}, times=None)

    sale = await holder.call("orders preview", **market("NSE:CENTRALBK-BE", -10, "CNC"))

    assert sale["blocked_by"] is None


@pytest.mark.parametrize(
    ("trades", "owned"),
    [
        ([("NSE", 30), ("BSE", -30)], 100),
        ([("BSE", 30), ("NSE", -50)], 80),
        ([("NSE", -40), ("BSE", 10)], 70),
        ([("NSE", -40), ("NSE", 10)], 70),
    ],
)
async def test_an_exit_is_no_larger_than_what_todays_trades_have_left(holder, trades, owned):
    for exchange, quantity in trades:
        holder.kite.place_order(**market(f"{exchange}:INFY", quantity, "CNC"))

    await assert_over_cap(holder, "orders place", **market("NSE:INFY", -owned - 1, "CNC"))
    await holder.do("orders place", **market("NSE:INFY", -owned, "CNC"))


async def test_another_company_with_the_same_symbol_on_bse_makes_no_exit(holder):
    hold_on_bse(holder, "INFY", "INE000X01010")

    await assert_over_cap(holder, "orders place", **market("NSE:INFY", -10, "CNC"))


async def test_a_share_spelled_otherwise_on_bse_is_an_exit_unless_it_may_cover_a_short(holder):
    hold_on_bse(holder, "INFY*", isin_of(holder, "INFY"))
    sale = market("NSE:INFY", -1000, "CNC")

    assert (await holder.call("orders preview", **sale))["blocked_by"] is None
    holder.kite.set_position(holder.future("INFY"), "NRML", -400, 1500)
    await assert_over_cap(holder, "orders place", **sale)


def holding(**fields):
    return {"exchange": "NSE", "tradingsymbol": "INFY", "quantity": 100} | fields


async def assert_largest_exit(trader, instrument, quantity, product="CNC"):
    largest, larger = [
        await trader.call("orders preview", **market(instrument, -each, product))
        for each in (quantity, quantity + 1)
    ]
    assert largest["blocked_by"] is None
    assert code_of(larger["blocked_by"] or "") == "limit_exceeded"


@pytest.mark.parametrize("bought_back", [0, 10])
@pytest.mark.parametrize(
    "fields",
    [
        {"quantity": 60, "used_quantity": 40, "opening_quantity": 100},
        {"used_quantity": 40, "opening_quantity": 100},
        {"used_quantity": 0, "opening_quantity": 100},
        {"used_quantity": 40},
        {"quantity": 60, "collateral_quantity": 40, "used_quantity": 40, "opening_quantity": 100},
    ],
    ids=["shrunk", "not shrunk", "not updated", "no opening quantity", "pledged and not shrunk"],
)
async def test_sold_shares_make_no_second_exit_however_the_holding_shows_them(
    holder, fields, bought_back
):
    for quantity in filter(None, (-40, bought_back)):
        holder.kite.place_order(**market("NSE:INFY", quantity, "CNC"))
    list_holdings(holder, holding(**fields))

    await assert_largest_exit(holder, "NSE:INFY", 60 + bought_back)


async def test_sold_mtf_shares_make_no_second_exit_and_the_doubt_is_explained(holder):
    holder.kite.place_order(**market("NSE:TATASTEEL", -100, "MTF"))
    mtf = {"quantity": 300, "used_quantity": 100}
    list_holdings(holder, holding(tradingsymbol="TATASTEEL", quantity=0, mtf=mtf))

    await assert_largest_exit(holder, "NSE:TATASTEEL", 200, "MTF")
    preview = await holder.call("orders preview", **market("NSE:TATASTEEL", -300, "MTF"))
    assert "Kite's lists leave it unclear" in preview["warnings"][-1]


async def test_shares_that_may_have_been_sold_cover_no_short(holder):
    holder.kite.place_order(**market("NSE:INFY", -40, "CNC"))
    holder.kite.set_position(holder.future("INFY"), "NRML", -400, 1500)
    list_holdings(holder, holding(quantity=500, used_quantity=40, opening_quantity=500))

    await assert_largest_exit(holder, "NSE:INFY", 60)


async def test_a_holding_that_is_listed_for_both_exchanges_counts_once(holder):
    isin = isin_of(holder, "INFY")
    list_holdings(holder, holding(isin=isin), holding(exchange="BSE", isin=isin))

    await assert_largest_exit(holder, "NSE:INFY", 100)
    holder.kite.place_order(**market("NSE:INFY", -70, "CNC", order_type="LIMIT", price=1550))
    await assert_largest_exit(holder, "BSE:INFY", 30)


async def test_an_emptied_row_under_another_isin_does_not_hide_a_holding(holder):
    emptied = holding(isin="INE009A01013", quantity=0)
    list_holdings(holder, holding(isin=isin_of(holder, "INFY")), emptied)

    await assert_largest_exit(holder, "NSE:INFY", 100)


async def test_a_basket_exits_an_unheld_share_only_on_the_exchange_where_it_buys_it(holder):
    holder.kite.clear_holdings()
    await holder.rig.set_policy(max_order_value=20_000)
    purchase = market("NSE:INFY", 10, "CNC")

    await assert_over_cap(holder, "orders basket", legs=[purchase, market("BSE:INFY", -10, "CNC")])
    assert await holder.do("orders basket", legs=[purchase, market("NSE:INFY", -10, "CNC")])
