"""Naming a set of options."""

import itertools
from datetime import date
from decimal import Decimal

import pytest

from kite_desktop.finance.strategies import Option, strategy_of


def options(legs):
    """Such as "+1 100 CE", with "later" for the next expiry."""
    words = (leg.split() for leg in legs.split(","))
    return [
        Option(Decimal(strike), kind, date(2027, 1, 19 if later else 12), 65 * int(lots))
        for lots, strike, kind, *later in words
    ]


@pytest.mark.parametrize(
    ("legs", "expected"),
    [
        ("+1 100 CE, -1 110 CE", ("bull call spread", True)),
        ("-1 100 CE, +1 110 CE", ("bear call spread", False)),
        ("+1 100 PE, -1 110 PE", ("bull put spread", False)),
        ("-1 100 PE, +1 110 PE", ("bear put spread", True)),
        ("-2 100 PE, -2 100 CE", ("straddle", False)),
        ("+1 90 PE, +1 110 CE", ("strangle", True)),
        ("+1 90 CE, -2 100 CE, +1 110 CE", ("call butterfly", True)),
        ("+1 80 PE, -1 90 PE, -1 100 PE, +1 110 PE", ("put condor", True)),
        ("+1 80 PE, -1 90 PE, -1 110 CE, +1 120 CE", ("iron condor", False)),
        ("+1 90 PE, -1 100 PE, -1 100 CE, +1 110 CE", ("iron butterfly", False)),
        ("-1 100 CE, +1 100 CE later", ("call calendar spread", True)),
        ("+1 100 PE, -1 90 PE later", ("put diagonal spread", False)),
        ("+1 100 CE, -2 110 CE", None),
        ("+1 80 PE, -2 90 PE, -2 110 CE, +1 120 CE", None),
        ("+1 80 PE, -1 90 PE, -1 110 CE later, +1 120 CE", None),
        ("+1 100 CE, -1 100 CE", None),
        ("+1 100 CE", None),
    ],
)
def test_it_is_named_whatever_the_order_of_its_legs(legs, expected):
    assert {strategy_of(each) for each in itertools.permutations(options(legs))} == {expected}
