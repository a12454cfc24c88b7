import json
import math
from datetime import date, datetime, timedelta

import pytest
import QuantLib
from hypothesis import given
from hypothesis import strategies as st
from kiteconnect import exceptions

from kite_desktop.base.clock import IST
from kite_desktop.practice.market.catalog import Catalog, shared_catalog
from kite_desktop.practice.market.prices import RATE, Market

MOMENTS = st.datetimes(datetime(2027, 1, 5), datetime(2027, 1, 6), timezones=st.just(IST))  # noqa: DTZ001
CATALOG = shared_catalog(date(2027, 1, 6), 0, 0)


def test_both_dumps_list_the_same_instruments(sdk, http):
    reply = http.get("/instruments.json", headers={"Authorization": ""})
    rows = {row["id"]: row for row in map(json.loads, reply.text.splitlines())}
    assert reply.headers["content-encoding"] == "gzip"
    assert {len(row) for row in rows.values()} == {29}
    assert [f"{row['exchange']}:{row['tradingsymbol']}" for row in sdk.instruments()] == list(rows)
    assert {row["exchange"] for row in sdk.instruments("MCX")} == {"MCX"}
    assert (rows["NSE:INFY"]["instrument_token"], rows["NSE:INFY"]["tick_size"]) == (408065, 0.1)
    assert rows["NSE:NIFTY 50"]["instrument_token"] == 256265
    assert rows["NFO:NIFTY2711226000CE"]["expiry_type"] == "weekly"
    assert rows["NFO:NIFTY27JAN26000CE"]["expiry_date"] == "2027-01-26"
    assert rows["MCX:CRUDEOIL27JANFUT"]["multiplier"] == 100
    assert not rows["NFO:NIFTY27JAN28000CE"]["active"]


def test_a_padded_catalog_has_the_size_asked_for_and_no_shared_token():
    catalog = Catalog(date(2027, 1, 5), 30_000, 0)
    assert 30_000 <= len(catalog.by_id) == len(catalog.by_token) < 30_500


@given(MOMENTS, st.sampled_from(list(CATALOG)))
def test_prices_are_on_tick_in_circuit_and_near_their_base(moment, instrument):
    market = Market(CATALOG, moment, moving=True)
    price = market.last(instrument)
    lower, upper = market.circuit(instrument)
    assert price == instrument.on_tick(price)
    assert instrument.is_index or lower <= price <= upper
    assert market.spot(instrument) == pytest.approx(instrument.base, rel=0.01)


def test_option_prices_imply_a_smile(sdk, nearest):
    years = (21 * 24 + 6.25) / (365 * 24)
    options = {(25000, "PE"): -1, (26100, "PE"): -1, (26100, "CE"): 1}
    forward = sdk.ltp(future := nearest("NIFTY", "FUT"))[future]["last_price"]
    implied = []
    for (strike, kind), side in options.items():
        price = sdk.ltp(option := f"NFO:NIFTY27JAN{strike}{kind}")[option]["last_price"]
        discount = math.exp(-RATE * years)
        deviation = QuantLib.blackFormulaImpliedStdDev(side, strike, forward, price, discount)
        implied.append(deviation / math.sqrt(years))
    assert implied[0] > 0.14
    assert implied[1:] == pytest.approx([0.13, 0.13], abs=0.001)


def test_contracts_and_twins_follow_a_pinned_price(sdk, pin, nearest):
    pin("NSE:INFY", 1700)
    call = nearest("INFY", "CE", 1500)
    prices = sdk.ltp("BSE:INFY", call)
    assert prices["BSE:INFY"]["last_price"] == 1700
    assert 200 < prices[call]["last_price"] < 215


def test_unknown_ids_are_absent_and_requests_have_limits(sdk, http):
    assert list(sdk.ohlc("NSE:M&M", "NSE:NOPE", "256265")) == ["NSE:M&M", "256265"]
    assert http.get("/quote", params={"i": ["NSE:ITC"] * 501}).status_code == 400
    assert http.get("/quote/ltp", params={"i": ["NSE:ITC"] * 1000}).status_code == 200
    assert http.get("/quote/ltp", params={"i": ["NSE:BAJAJ-AUTO"] * 1000}).status_code == 414
    assert sdk.trigger_range("BUY", "NSE:INFY")["NSE:INFY"]["lower"] == 1350


def test_candles_are_repeatable_and_agree_with_the_quote(sdk, clock):
    span = (408065, clock.now() - timedelta(400), clock.now(), "day")
    days = sdk.historical_data(*span)
    assert days[:-1] == sdk.historical_data(*span)[:-1]
    assert all(c["low"] <= min(c["open"], c["close"]) <= c["high"] for c in days)
    quote = sdk.ohlc("NSE:INFY")["NSE:INFY"]
    assert [day["close"] for day in days[-2:]] == [quote["ohlc"]["close"], quote["last_price"]]
    minutes = sdk.historical_data(408065, "2027-01-02 00:00:00", "2027-01-04 23:00:00", "minute")
    assert (len(minutes), minutes[-1]["close"]) == (375, days[-2]["close"])


def test_history_has_open_interest_continuous_futures_and_range_limits(sdk, nearest):
    token = sdk.ltp(future := nearest("NIFTY", "FUT"))[future]["instrument_token"]
    span = (token, "2026-01-01 00:00:00", "2026-03-31 00:00:00")
    assert sdk.historical_data(*span, "day") == []
    assert all(day["oi"] > 0 for day in sdk.historical_data(*span, "day", continuous=True, oi=True))
    with pytest.raises(exceptions.InputException, match="interval exceeds max limit: 60 days"):
        sdk.historical_data(*span, "minute")
