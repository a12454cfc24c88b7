"""Netting, FIFO, charges and tax, on sums that were worked out separately."""

from datetime import date, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kite_desktop.history.charges import ContractNote
from kite_desktop.history.contracts import expires_by
from kite_desktop.history.matching import match
from kite_desktop.history.securities import is_equity, join_securities
from kite_desktop.history.statement import Fill, Heading, Statement
from kite_desktop.history.tax import (
    Losses,
    Percents,
    TaxableGains,
    grandfathered_cost,
    long_term_from,
)

D = Decimal
TODAY_S_RATES = Percents(D(20), D("12.5"))
ALLOWANCE = D(125_000)


def test_with_two_rates_in_a_year_losses_and_the_allowance_go_against_the_higher():
    short, long = {D(15): D(-25_000), D(20): D(160_000)}, {D(10): D(12_000), D("12.5"): D(270_000)}

    estimate = TaxableGains(short, long, Losses(), ALLOWANCE).estimate()

    assert (estimate.before_cess, estimate.cess, estimate.total) == (46_325, 1_853, 48_178)


@pytest.mark.parametrize(("sold_at", "gain"), [(1200, 200), (800, 0), (300, -100)])
def test_grandfathering_spares_a_gain_but_makes_no_loss(sold_at, gain):
    assert sold_at - grandfathered_cost(400, 1000, sold_at) == gain


@pytest.mark.parametrize(
    ("short", "long", "tax"), [(0, 0, 16_250), (-60_000, 0, 4_550), (0, -60_000, 10_400)]
)
def test_a_harvested_loss_is_set_off_before_the_allowance(short, long, tax):
    year = TaxableGains({D(20): D(50_000)}, {D("12.5"): D(200_000)}, Losses(0, 30_000), ALLOWANCE)

    assert year.plus(TODAY_S_RATES, short, long).estimate().total == tax


def test_a_long_term_loss_never_meets_a_short_term_gain():
    year = TaxableGains({D(20): D(1_000)}, {D("12.5"): D(-400)}, Losses(0, 300), ALLOWANCE)

    assert (year.estimate().total, year.estimate().carried_forward) == (208, (0, 700))


@pytest.mark.parametrize(
    ("day", "trades", "total"),
    [
        (date(2026, 5, 4), [("delivery", True, 300_000)], "356.22"),
        (date(2026, 9, 15), [("delivery", False, 330_000)], "342.34"),
        (date(2026, 6, 1), [("options", True, 65_000), ("options", False, 78_000)], "226.32"),
        (date(2026, 3, 2), [("options", True, 65_000), ("options", False, 78_000)], "187.32"),
    ],
)
def test_a_contract_note_has_the_rates_of_its_day(day, trades, total):
    note = ContractNote(day)
    for tariff, is_buy, value in trades:
        note.add((tariff, "NSE", is_buy), "one order", D(value))

    assert note.bill().total == D(total)


def test_long_term_starts_the_day_after_the_anniversary_across_a_leap_day():
    assert long_term_from(date(2023, 6, 10)) == date(2024, 6, 11)
    assert long_term_from(date(2024, 2, 29)) == date(2025, 3, 1)


def test_rows_that_share_a_symbol_or_an_isin_are_one_security_under_its_latest_name():
    names = join_securities(
        [("OLD-BE", "INE1"), ("OLD", ""), ("NEW", "INE1"), ("NEW", "INE2"), ("NEW-RE", "INE3")]
    )

    assert {names[it] for it in ("OLD", "INE1", "INE2")} == {"NEW"}
    assert names["INE3"] == "NEW-RE"


@pytest.mark.parametrize(
    ("symbol", "isin", "expected"),
    [
        ("GOLDIAM", "INE025B01025", True),
        ("MINDSPACE", "INE0CCU25019", True),
        ("NIFTYBEES", "INF204KB14I2", True),
        ("GOLDBEES", "INF204KB17I5", False),
        ("LIQUIDBEES", "", False),
        ("SGBFEB32IV", "IN0020230184", False),
        ("883IRFC29", "INE053F07736", False),
        ("NIFTY SDL INDEX FUND", "INF000000001", False),
    ],
)
def test_only_shares_and_plain_equity_funds_are_taxed_as_equity(symbol, isin, expected):
    assert is_equity(symbol, isin) is expected


def test_a_contracts_symbol_says_when_it_is_over():
    symbols = ("NIFTY2560524750PE", "BANKNIFTY22D0843400CE", "NIFTYNXT5026FEBFUT", "RELIANCE")

    assert list(map(expires_by, symbols)) == [
        date(2025, 6, 5),
        date(2022, 12, 8),
        date(2026, 2, 28),
        None,
    ]


TRADES = st.lists(
    st.tuples(st.integers(0, 6), st.integers(-20, 20).filter(bool), st.integers(1, 500)),
    max_size=25,
)


def as_fills(trades, symbol="ACME", segment="shares"):
    return [
        Fill(
            *(date(2026, 4, 1) + timedelta(day), time(10), segment, symbol, "", "NSE", "EQ"),
            *(quantity > 0, D(abs(quantity)), D(price), str(number), ""),
        )
        for number, (day, quantity, price) in enumerate(trades, 1)
    ]


def matched(*books):
    heading = Heading("tradebook", None, date(2026, 4, 1), date(2026, 4, 7), ("shares",), 0)
    return match([Statement(heading, fills=book) for book in books], [], [], date(2027, 1, 5))


@settings(max_examples=150)
@given(TRADES, st.sampled_from([("ACME", "shares"), ("ACME26APRFUT", "fno")]))
def test_no_rupee_and_no_share_is_made_or_lost(trades, security):
    trades = [(-1, 600, 100), *trades]
    result = matched(as_fills(trades, *security))

    lots = result.securities[security[0]].lots
    assert lots.quantity == sum(quantity for _, quantity, _ in trades)
    cash = -sum(quantity * price for _, quantity, price in trades)
    assert sum(gain.profit for gain in result.gains) == cash + lots.cost


@settings(max_examples=100)
@given(TRADES, st.randoms(use_true_random=False))
def test_how_the_fills_are_divided_between_files_changes_nothing(trades, dice):
    fills = as_fills(trades)
    shuffled = dice.sample(fills, len(fills))
    cut = dice.randint(0, len(fills))

    overlapping = matched(shuffled[cut // 2 :], shuffled[:cut])

    assert overlapping.gains == matched(fills).gains
