"""Kite's order rules: what is refused before the dialog, and what only warns."""

from dataclasses import replace

import pytest

from kite_desktop.catalog.lookup import InstrumentLookup
from tests.support.trader import STOP_GTT, limit, market, order_alert

ICEBERG = {"variety": "iceberg", "iceberg_legs": 2}


@pytest.fixture
def limit_to(monkeypatch):
    """Give every instrument in the catalog this `max_order_quantity`."""
    find = InstrumentLookup.find

    def patch(most):
        def limited(*arguments):
            found = find(*arguments)
            return found and replace(found, max_order_quantity=most)

        monkeypatch.setattr(InstrumentLookup, "find", limited)

    return patch


async def test_what_kite_would_refuse_is_refused_first_however_it_is_placed(trader):
    crude, nifty = trader.future("CRUDEOIL"), trader.future("NIFTY")
    for order, fault in [
        (market(crude, 1, validity="IOC"), "MCX takes no IOC"),
        (market(nifty, 65, "MIS", variety="co", trigger_price=25000), "only for NSE shares"),
        (market("BSE:INFY", 1, "MIS", variety="co", trigger_price=1400), "only for NSE shares"),
        (market("NSE:INFY", 1, variety="co", trigger_price=1400, validity="IOC"), "is DAY"),
        (limit(variety="amo", validity="TTL", validity_ttl=5), "is DAY or IOC"),
        (market(nifty, 65, "CNC"), "use NRML or MIS"),
        (market(nifty, 1820), "use at most 1755"),
    ]:
        assert fault in await trader.refusal("orders place", **order)
        assert fault in await trader.refusal("orders basket", legs=[limit(), order])
        assert fault in await trader.refusal("alerts create", **order_alert(order))


async def test_icebergs_and_auctions_have_rules_of_their_own(trader):
    crude, nifty = trader.future("CRUDEOIL"), trader.future("NIFTY")
    for order, fault in [
        (market(crude, 10, **ICEBERG, iceberg_quantity=5), "MCX takes no iceberg"),
        (market(nifty, 260, **ICEBERG, iceberg_quantity=130), "or 5 lots"),
        (limit(**ICEBERG, iceberg_quantity=5), "at least ₹1 lakh"),
        (market(nifty, 3640, **ICEBERG, iceberg_quantity=1820), "iceberg_quantity 1820 is above"),
        (limit(variety="iceberg", quantity=510, iceberg_legs=51, iceberg_quantity=10), "2 to 50"),
        (limit(variety="auction", auction_number="20"), "a CNC SELL at a LIMIT"),
    ]:
        assert fault in await trader.refusal("orders place", **order)


async def test_ten_slices_go_and_an_eleventh_is_refused(trader):
    call = trader.option("CE", 27500)

    error = await trader.refusal("orders place", **market(call, 17615, autoslice=True))
    await trader.do("orders place", **market(call, 17550, autoslice=True))

    assert "10 slices of 1755: use at most 17550" in error
    assert trader.position(call) == 17550


async def test_slicing_is_not_offered_where_it_would_not_help(trader, limit_to):
    limit_to(1000)
    for order, most in [
        (market("NSE:INFY", 1001), 1000),
        (market(trader.future("NIFTY"), 1040), 975),
    ]:
        for sliced in (False, True):
            error = await trader.refusal("orders place", **order, autoslice=sliced)
            assert f"use at most {most}, and place the rest separately" in error


async def test_a_modification_may_not_break_a_rule(trader):
    at_limit = {"order_type": "LIMIT", "price": 5200}
    crude = trader.kite.place_order(**market(trader.future("CRUDEOIL"), 1) | at_limit)
    cover = trader.kite.place_order(
        **limit(exchange="NSE", variety="co", product="MIS", trigger_price=1420)
    )
    for changes, fault in [
        ({"order_id": crude, "validity": "IOC"}, "MCX takes no IOC"),
        ({"order_id": crude, "quantity": 101}, "use at most 100, and place the rest"),
        ({"order_id": crude, "disclosed_quantity": 2}, "can't be more than the quantity"),
        ({"order_id": cover, "validity": "IOC"}, "a cover order is DAY"),
    ]:
        assert fault in await trader.refusal("orders modify", **changes)


async def test_both_legs_of_a_cover_order_can_still_be_moved(trader):
    trader.kite.place_order(
        **limit(exchange="NSE", variety="co", product="MIS", trigger_price=1420)
    )
    entry, stop = (row["order_id"] for row in trader.kite.orders())

    await trader.do("orders modify", order_id=entry, price=1460)
    await trader.do("orders modify", order_id=stop, trigger_price=1430)

    entry, stop = trader.kite.orders()
    assert (entry["price"], stop["trigger_price"]) == (1460, 1430)


async def test_a_gtt_that_could_never_be_placed_is_refused(trader):
    future = {"tradingsymbol": trader.future("INFY"), "product": "NRML"}
    two_leg = {
        "trigger_type": "two-leg",
        "trigger_value": None,
        "quantity": None,
        "limit_price": None,
    }
    for side, at in (("lower", 1400), ("upper", 1600)):
        two_leg |= {f"{side}_trigger_value": at, f"{side}_limit_price": at, f"{side}_quantity": 1}
    for changes, fault in [
        (future | {"quantity": 16400}, "use at most 16000, and place the rest"),
        ({"exchange": "BSE", "product": "MTF"}, "only for NSE"),
        ({"product": "NRML"}, "use CNC, MIS or MTF"),
        (two_leg | {"transaction_type": "BUY"}, "only for futures and options"),
    ]:
        gtt = {name: value for name, value in (STOP_GTT | changes).items() if value}
        assert fault in await trader.refusal("gtt place", **gtt)


async def test_an_unconfirmed_rule_only_warns(trader):
    call = trader.option("CE", 26000)
    for order, warning in [
        (market(call, 65, order_type="SL-M", trigger_price=900), "SL-M on an index option"),
        (market("BSE:INFY", -1, "CNC", order_type="SL-M", trigger_price=1400), "SL-M on BSE"),
        (market(call, 65, variety="amo"), "an after-market MARKET order"),
        (limit(variety="amo", product="MTF"), "MTF as an after-market order"),
        (limit(validity="TTL", validity_ttl=121), "a validity of over 120 minutes"),
        (
            limit(price=1100),
            "a price outside this morning's circuit limits of ₹1200 to ₹1800",
        ),
    ]:
        asked = await trader.ask("orders place", **order)
        assert f"Kite may refuse {warning}" in asked.text
        asked.question.approve()
        await asked.call


async def test_a_share_above_the_catalogs_largest_order_is_refused(trader):
    error = await trader.refusal("orders place", **market("NSE:IDEA", 100_001, "CNC"))

    assert "use at most 100000" in error
