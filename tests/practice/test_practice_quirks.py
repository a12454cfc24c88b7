"""The practice account has Kite's awkward rows and refusals, as Zerodha's own client sees them."""

import pytest
from kiteconnect import exceptions

from kite_desktop.practice.http.server import Options, PracticeServer


@pytest.fixture
def server(clock):
    options = Options(rate_limits=False, moving_prices=False, untidy=True)
    with PracticeServer(options, clock=clock) as running:
        yield running


def holding(sdk, symbol):
    return next(row for row in sdk.holdings() if row["tradingsymbol"] == symbol)


def test_a_cancelled_after_market_order_has_its_own_status_and_has_ended(sdk, place, next_day):
    funds = sdk.margins("equity")["net"]
    order = place(variety="amo")
    sdk.cancel_order("amo", order)

    assert [(row["status"], row["cancelled_quantity"]) for row in sdk.orders()] == [
        ("CANCELLED AMO", 10)
    ]
    assert sdk.margins("equity")["net"] == funds
    with pytest.raises(exceptions.InputException, match="cannot be cancelled"):
        sdk.cancel_order("amo", order)
    next_day()
    assert sdk.orders() == []


def test_a_holding_under_its_bse_name_is_sold_under_its_nse_series(sdk, http, place, next_day):
    assert '"isin":"IN' not in http.get("/instruments.json").text
    assert holding(sdk, "MINDSPACE").items() >= {"exchange": "BSE", "isin": "INE0CCU25019"}.items()

    place("NSE:MINDSPACE-RR", "SELL", 20, order_type="MARKET")

    assert holding(sdk, "MINDSPACE")["quantity"] == 30
    with pytest.raises(exceptions.KiteException, match="Holding quantity: 30"):
        place("BSE:MINDSPACE", "SELL", 31, order_type="MARKET")
    next_day()
    assert holding(sdk, "MINDSPACE")["quantity"] == 30


def test_the_opening_quantity_counts_pledged_unsettled_and_sold_shares(server, sdk, place):
    server.call(lambda kite: kite.set_holding("NSE:INFY", 100, 1320, pledged=10, t1=5))
    place("NSE:INFY", "SELL", 40, order_type="MARKET")

    row = holding(sdk, "INFY")
    parts = [row[f"{part}quantity"] for part in ("", "t1_", "collateral_", "used_", "opening_")]
    assert parts == [60, 5, 10, 40, 115]


def test_some_costs_are_missing_or_in_doubt_and_a_funds_pnl_is_a_false_zero(sdk):
    bonds = holding(sdk, "SGBJUN28-GB")
    assert (bonds["quantity"], bonds["average_price"], bonds["last_price"]) == (13, 0, 12800)
    assert holding(sdk, "WIPRO")["discrepancy"]
    funds = sdk.mf_holdings()
    assert [(row["pnl"], row["discrepancy"]) for row in funds] == [(0, False)] * 3 + [(0, True)]


def test_orders_against_kites_rules_are_refused(place, nearest):
    crude, nifty = nearest("CRUDEOIL", "FUT"), nearest("NIFTY", "FUT")
    cover = {"variety": "co", "product": "MIS", "trigger_price": 1400}
    for order, terms, words in [
        ((crude, "BUY", 1), {"validity": "IOC"}, "IOC orders are not allowed"),
        (("BSE:INFY", "BUY", 1), cover, "only for NSE"),
        ((nifty, "BUY", 65), cover, "only for NSE"),
        ((crude, "BUY", 10), {"variety": "iceberg"}, "Iceberg orders are not allowed"),
        (("NSE:IDEA", "BUY", 100_001), {}, "per order is 100000"),
        (("NSE:MRF", "BUY", 100), {}, "Insufficient funds"),
    ]:
        with pytest.raises(exceptions.InputException, match=words):
            place(*order, order_type="MARKET", **terms)


def test_an_order_is_cut_into_at_most_ten_slices(sdk, nearest):
    exchange, symbol = nearest("NIFTY", "FUT").split(":")
    with pytest.raises(exceptions.InputException, match="at most 10 slices"):
        sdk.place_autoslice_order("regular", exchange, symbol, "BUY", 17615, "NRML", "LIMIT", 26000)


def test_an_inactive_segment_is_a_permission_exception(server, sdk, place, nearest):
    server.call(lambda kite: kite.set_options(inactive_exchanges=("MCX",)))

    assert "MCX" not in sdk.profile()["exchanges"]
    with pytest.raises(exceptions.PermissionException, match="MCX is disabled"):
        place(nearest("CRUDEOIL", "FUT"), quantity=1, order_type="MARKET")
