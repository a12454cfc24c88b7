from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kite_desktop.base.errors import InvalidInput
from tests.support.instrument_feed import contract, listing
from tests.support.waiting import TIMEOUT

TODAY = date(2026, 5, 11)


def id_of(record):
    return record and record["id"]


@settings(max_examples=50)
@given(st.randoms(use_true_random=False), st.sampled_from([0, 0, 7, 500]), st.integers(1, 500))
def test_a_chain_is_what_a_scan_finds(real_index, real_rows, random, start, limit):
    option = random.choice([row for row in real_rows if row["segment"].endswith("-OPT")])
    exchange, name, expiry = option["exchange"], option["name"], option["expiry"]
    family = [row for row in real_rows if row["name"] == name and row["exchange"] == exchange]
    listed = {
        (float(row["strike"]), row["instrument_type"]): row["id"]
        for row in family
        if row["expiry"] == expiry
    }
    strikes = sorted({strike for strike, kind in listed if kind != "FUT"})

    chain = real_index.option_chain(name, exchange, date.fromisoformat(expiry), TODAY, start, limit)

    assert [(row.strike, id_of(row.call), id_of(row.put)) for row in chain.strikes] == [
        (strike, listed.get((strike, "CE")), listed.get((strike, "PE")))
        for strike in strikes[start : start + limit]
    ]
    assert chain.total_strikes == len(strikes)
    assert id_of(chain.future) == listed.get((0, "FUT"))
    assert list(map(str, chain.expiries)) == sorted(
        {row["expiry"] for row in family if row["instrument_type"] != "FUT"}
    )


@pytest.mark.parametrize(
    ("underlying", "exchange", "expected"),
    [
        ("NIFTY", None, ("NFO", "NSE", "NIFTY 50", "NSE:NIFTY 50")),
        ("nifty50", "nse", ("NFO", "NSE", "NIFTY 50", "NSE:NIFTY 50")),
        ("NSE:NIFTY BANK", "NFO", ("NFO", "NSE", "NIFTY BANK", "NSE:NIFTY BANK")),
        ("midcpnifty", None, ("NFO", "NSE", "NIFTY MID SELECT", "NSE:NIFTY MID SELECT")),
        (" m&m ", None, ("NFO", "NSE", "M&M", "NSE:M&M")),
        ("sensex", None, ("BFO", "BSE", "SENSEX", None)),
    ],
)
def test_an_underlying_goes_by_any_of_its_names(real_index, underlying, exchange, expected):
    chain = real_index.option_chain(underlying, exchange, None, TODAY, 0, 1)
    found = (chain.exchange, chain.underlying_exchange, chain.underlying_name, id_of(chain.spot))
    assert found == expected


@pytest.mark.parametrize(("today", "expiry"), [(12, 12), (13, 19)])
def test_the_nearest_expiry_includes_today(real_index, today, expiry):
    chain = real_index.option_chain("NIFTY", None, None, date(2026, 5, today), 0, 1)
    assert chain.expiry == chain.expiries[0] == date(2026, 5, expiry)


@pytest.mark.parametrize(
    ("underlying", "exchange", "expiry", "advice"),
    [
        ("infosis", None, None, "Did you mean NFO:INFY?"),
        ("SENSEX", "NFO", None, "Set exchange to BFO"),
        ("BSE:SENSEX", "NFO", None, "is not on NFO"),
        ("NIFTY", None, date(2026, 5, 13), "Available expiries: 2026-05-12, 2026-05-19"),
        ("CRUDEOIL", "MCX", None, "no active options on 'CRUDEOIL'"),
        ("", None, None, "no active options"),
    ],
)
def test_a_miss_says_what_would_work(real_index, underlying, exchange, expiry, advice):
    with pytest.raises(InvalidInput) as refusal:
        real_index.option_chain(underlying, exchange, expiry, TODAY, 0, 1)
    assert advice in str(refusal.value)


async def test_commodities_inactive_contracts_and_compact_records(catalog, feed, clock):
    feed.publish(
        [
            listing("NSE:GOLD", "A SHARE"),
            contract("MCX:GOLD", "2027-01-27", "CE", 1000, expiry_type="monthly", last_price=2.5),
            contract("MCX:GOLD", "2027-01-27", "PE", 1000, active=False),
            contract("MCX:GOLD", "2027-02-24", "PE", 1000, active=False),
            contract("MCX:GOLD", "2027-02-05"),
            contract("NCO:GOLD", "2027-01-20", "CE", 1000),
        ]
    )
    index = await catalog.ready(TIMEOUT)
    chain = index.option_chain("gold", None, None, clock.today(), 0, 10, compact=True)
    assert (chain.exchange, chain.spot, chain.future) == ("MCX", None, None)
    assert (chain.expiries, chain.expiry_type) == ([date(2027, 1, 27)], "monthly")
    (row,) = chain.strikes
    assert (row.call["strike"], row.call["last_price"], row.put) == (1000, 2.5, None)
    assert "isin" not in row.call
