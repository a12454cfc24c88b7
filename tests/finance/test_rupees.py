from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kite_desktop.base.errors import InvalidInput
from kite_desktop.finance.rupees import (
    digits,
    exact,
    grouped,
    parse_rupees,
    parse_whole,
    price,
    rupees,
    signed_rupees,
)


@pytest.mark.parametrize(
    ("write", "number", "written"),
    [
        (digits, 65.0, "65"),
        (digits, 1500, "1500"),
        (digits, 1e-05, "0.00001"),
        (digits, 1e21, "1000000000000000000000"),
        (digits, Decimal("1.5E+3"), "1500"),
        (digits, Decimal("100.50"), "100.5"),
        (digits, 0.0, "0"),
        (grouped, 999, "999"),
        (grouped, 1000, "1,000"),
        (grouped, -100000, "-1,00,000"),
        (grouped, 12345678.5, "1,23,45,678.5"),
        (grouped, 0.12345, "0.12345"),
        (price, 1500, "₹1,500.00"),
        (price, 83.1225, "₹83.1225"),
        (price, -0.5, "−₹0.50"),
        (rupees, 123456.789, "₹1,23,456.79"),
        (rupees, 2.675, "₹2.68"),
        (rupees, 0.1 + 0.2, "₹0.30"),
        (rupees, -0.001, "₹0.00"),
        (signed_rupees, 120, "+₹120.00"),
        (signed_rupees, -45.5, "−₹45.50"),
        (signed_rupees, 0, "₹0.00"),
    ],
)
def test_writing(write, number, written):
    assert write(number) == written


def test_a_float_is_the_decimal_that_was_written():
    assert exact(0.1) == Decimal("0.1")


@given(st.floats(-1e15, 1e15))
def test_digits_read_back_as_the_same_number(number):
    assert "e" not in digits(number).lower()
    assert float(digits(number)) == number


@given(st.integers(1000, 10**15))
def test_groups_are_pairs_and_then_a_final_three(number):
    first, *middle, last = grouped(number).split(",")
    assert "".join([first, *middle, last]) == str(number)
    assert len(first) in (1, 2)
    assert all(len(group) == 2 for group in middle)
    assert len(last) == 3


@given(st.decimals(0, 10**12, places=4))
def test_a_price_as_shown_reads_back_the_same(number):
    assert parse_rupees(price(number), "The price", is_price=True) == number


@given(st.integers(0, 10**12))
def test_a_whole_number_is_read_in_either_grouping(number):
    assert [parse_whole(it) for it in (str(number), f"{number:,}", grouped(number))] == [number] * 3


@pytest.mark.parametrize("typed", ["1500,50", "0,500", "1,0", "123,45,678", "1,000,00,000", ",100"])
def test_a_misplaced_separator_is_refused(typed):
    with pytest.raises(InvalidInput):
        parse_rupees(typed, "The price", is_price=True)
