from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kite_desktop.base.clock import IST
from kite_desktop.broker.market_hours import close_of, hours_note
from kite_desktop.broker.models.order import Order


def note(exchange, moment, product="CNC", variety="regular"):
    order = Order(exchange, "ANY", "BUY", 1, product, "MARKET", variety)
    return hours_note(order, datetime.fromisoformat(moment).replace(tzinfo=IST))


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (("NSE", "2027-01-02 11:00"), "NSE is closed until 09:15 on Monday; Kite will refuse"),
        (("NSE", "2027-01-05 08:00"), "closed until 09:15 today;"),
        (("BSE", "2027-01-05 16:00"), "closed until 09:15 tomorrow;"),
        (("NSE", "2027-01-05 16:30", "CNC", "amo"), "when this after-market order goes to it"),
        (("NSE", "2027-01-05 11:00", "CNC", "amo"), "refuse an after-market order before 16:00"),
        (("NSE", "2027-01-05 09:05"), "pre-open"),
        (("NSE", "2027-01-05 15:35"), "closing auction is on, until 15:40"),
        (("NSE", "2027-01-05 15:52"), "post-close session"),
        (("NSE", "2027-01-05 15:00", "MIS"), "about 15:25 (15:12 for shares that have F&O)"),
        (("NFO", "2027-01-05 15:45"), "NFO is closed"),
        (("CDS", "2027-01-05 16:30", "MIS"), "about 16:45"),
        (("MCX", "2027-07-06 23:40"), "MCX is closed until 09:00 tomorrow"),
        (("NSE", "2026-12-24 18:00"), "until 09:15 on Monday;"),
        (("NSE", "2026-12-25 11:00"), "until 09:15 on Monday;"),
        (("MCX", "2026-11-10 18:00"), "may be closed for a holiday"),
        (("NSE", "2027-01-26 11:00"), "may be closed for a holiday"),
        (("NSE", "2027-01-25 18:00"), "tomorrow, or later if that is a holiday"),
    ],
)
def test_the_hour_is_explained(asked, words):
    assert words in note(*asked)


@pytest.mark.parametrize(
    "asked",
    [
        ("NSE", "2027-01-05 09:15"),
        ("NSE", "2027-01-05 14:00", "MIS"),
        ("NSE", "2027-01-05 15:29"),
        ("NFO", "2027-01-05 15:44", "NRML"),
        ("MCX", "2027-01-05 23:40", "NRML"),
        ("NSEIX", "2027-01-02 03:00"),
    ],
)
def test_an_ordinary_hour_or_an_unknown_exchange_needs_no_note(asked):
    assert note(*asked) is None


def test_commodities_close_later_while_new_york_is_on_standard_time():
    closes = [f"{close_of('MCX', date(2027, 3, day)):%H:%M}" for day in (12, 15)]
    assert closes == ["23:55", "23:30"]


@given(
    st.sampled_from(["NSE", "BFO", "CDS", "MCX"]),
    st.sampled_from(["regular", "amo"]),
    st.datetimes(datetime(2026, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
)
def test_the_note_is_the_same_in_any_time_zone(exchange, variety, moment):
    order = Order(exchange, "ANY", "BUY", 1, "MIS", "MARKET", variety)
    assert hours_note(order, moment) == hours_note(order, moment.astimezone(IST))
