import math
from dataclasses import replace
from datetime import UTC, datetime

import pytest
import QuantLib
from hypothesis import assume, given
from hypothesis import strategies as st

from kite_desktop.base.clock import IST
from kite_desktop.finance.options import (
    Option,
    forward_from_parity,
    max_pain,
    put_call_ratio,
    years_until,
)

KINDS = {"CE": QuantLib.Option.Call, "PE": QuantLib.Option.Put}
CALL = Option("CE", strike=24000, forward=24500, years=7 / 365, rate=0.06)

options = st.builds(
    Option,
    kind=st.sampled_from(["CE", "PE"]),
    strike=st.floats(18_000, 30_000),
    forward=st.floats(22_000, 26_000),
    years=st.floats(1e-4, 2),
    rate=st.floats(0, 0.12),
)
volatilities = st.floats(0.03, 2)


def discount(option):
    return math.exp(-option.rate * option.years)


def reference(option, volatility):
    return QuantLib.BlackCalculator(
        QuantLib.PlainVanillaPayoff(KINDS[option.kind], option.strike),
        option.forward,
        volatility * math.sqrt(option.years),
        discount(option),
    )


def close_to(value):
    return pytest.approx(value, rel=1e-7, abs=1e-8)


@given(options, volatilities)
def test_price_and_greeks_agree_with_quantlib(option, volatility):
    theirs, greeks = reference(option, volatility), option.greeks(volatility)
    assert option.price(volatility) == close_to(theirs.value())
    assert greeks.delta == close_to(theirs.deltaForward())
    assert greeks.gamma == close_to(theirs.gammaForward())
    assert greeks.vega == close_to(theirs.vega(option.years) / 100)
    assert greeks.theta == close_to(theirs.thetaPerDay(option.forward, option.years))


@given(options, volatilities)
def test_implied_volatility_recovers_the_one_quantlib_priced_with(option, volatility):
    theirs = reference(option, volatility)
    assume(theirs.vega(option.years) > 0.1)
    assert option.implied_volatility(theirs.value()) == pytest.approx(volatility, abs=1e-6)


@pytest.mark.parametrize(
    ("option", "premium"),
    [
        (CALL, 0),
        (CALL, 480),
        (replace(CALL, rate=0), 500),
        (CALL, 24500),
        (CALL, math.nan),
        (replace(CALL, kind="PE"), 0),
        (replace(CALL, years=0), 510),
        (replace(CALL, forward=0), 510),
    ],
)
def test_an_implied_volatility_that_does_not_exist(option, premium):
    assert option.implied_volatility(premium) is None


def test_time_is_calendar_time_and_stops_at_zero():
    expiry = datetime(2027, 1, 5, 15, 30, tzinfo=IST)
    assert years_until(expiry, datetime(2027, 1, 4, 10, tzinfo=UTC)) == 1 / 365
    assert years_until(expiry, datetime(2027, 1, 5, 9, 30, tzinfo=IST)) == 0.25 / 365
    assert years_until(expiry, datetime(2027, 1, 5, 15, 31, tzinfo=IST)) == 0


def test_parity_finds_the_forward_despite_stale_and_missing_prices():
    calls, puts = (
        {
            strike: reference(replace(CALL, kind=kind, strike=strike), 0.14).value()
            for strike in range(23_050, 26_000, 100)
        }
        for kind in ("CE", "PE")
    )
    calls |= {23_050: 900, 23_950: puts[23_950], 24_450: 0, 30_000: 1}
    assert forward_from_parity(calls, puts, CALL.years, CALL.rate) == close_to(CALL.forward)
    assert forward_from_parity({100: 5}, {100: 0, 110: 9}, 1, 0) is None


def test_put_call_ratio():
    assert put_call_ratio({100: 10, 110: 30}, {90: 50}) == 1.25
    assert put_call_ratio({100: 0}, {90: 50}) is None


open_interest = st.dictionaries(st.integers(1, 30), st.integers(0, 50))


@given(open_interest, open_interest)
def test_max_pain_agrees_with_trying_every_strike(calls, puts):
    def payout(price):
        to_calls = sum(count * max(price - strike, 0) for strike, count in calls.items())
        return to_calls + sum(count * max(strike - price, 0) for strike, count in puts.items())

    anything_open = any([*calls.values(), *puts.values()])
    expected = min(sorted({*calls, *puts}), key=payout) if anything_open else None
    assert max_pain(calls, puts) == expected
