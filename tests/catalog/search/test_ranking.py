import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kite_desktop.practice.http.server import PracticeServer
from tests.support.instrument_feed import contract, listing
from tests.support.waiting import TIMEOUT


def ids(records):
    return [record["id"] for record in records]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("infy", "NSE:INFY"),
        ("infosys", "NSE:INFY"),
        ("infosis", "NSE:INFY"),
        ("infy nse", "NSE:INFY"),
        ("m&m", "NSE:M&M"),
        ("mahindra and mahindra", "NSE:M&M"),
        ("l&t", "NSE:LT"),
        ("tata motors", "NSE:TATAMOTORS"),
        ("Tata Consultancy Services Limited", "NSE:TCS"),
        ("hdfc bnk", "NSE:HDFCBANK"),
        ("hindusthan unilver", "NSE:HINDUNILVR"),
        ("airtel", "NSE:BHARTIARTL"),
        ("mcx", "NSE:MCX"),
        ("nifty", "NSE:NIFTY 50"),
        ("nifty 500", "NSE:NIFTY 500"),
        ("bank nifty", "NSE:NIFTY BANK"),
        ("reliance fut", "NFO:RELIANCE26MAYFUT"),
        ("infosis june futures", "NFO:INFY26JUNFUT"),
        ("nfo:infy", "NFO:INFY26MAYFUT"),
        ("sensex 50 fut", "BFO:SENSEX5026MAYFUT"),
        ("nifty 26000 ce", "NFO:NIFTY2651226000CE"),
        ("nifty 26001 ce", "NFO:NIFTY2651226000CE"),
        ("nifty 19th may 24,000 put", "NFO:NIFTY2651924000PE"),
        ("nifty may 19 24000 pe", "NFO:NIFTY2651924000PE"),
        ("bank nifty 55000ce", "NFO:BANKNIFTY26MAY55000CE"),
        ("idea jun 10 ce", "NFO:IDEA26JUN10CE"),
        ("NIFTY26MAY24", "NFO:NIFTY26MAY24000CE"),
    ],
)
def test_the_best_match_is_what_was_meant(real_index, query, best):
    assert ids(real_index.best_matches(query))[0] == best


@pytest.mark.parametrize(
    ("miss", "suggestion"),
    [
        ("NSE:INFI", "NSE:INFY"),
        ("NSE:RELAINCE", "NSE:RELIANCE"),
        ("NSE:INFOSYS", "NSE:INFY"),
        ("BSE:INFY", "NSE:INFY"),
        ("NSE:RCOM", "NSE:RCOM-BE"),
        ("NSE:NIFTY26MAYFUT", "NFO:NIFTY26MAYFUT"),
        ("NFO:NIFTY26APRFUT", "NFO:NIFTY26MAYFUT"),
        ("NFO:NIFTY2650524000CE", "NFO:NIFTY2651224000CE"),
    ],
)
def test_a_miss_has_a_suggestion(real_index, miss, suggestion):
    assert real_index.near_matches(miss)[0] == suggestion


@pytest.mark.parametrize("query", ["zzzzqq", "", "***", "MCX:GOLD25DECFUT", "crudeoil"])
def test_nonsense_and_expired_contracts_match_nothing(real_index, query):
    assert real_index.best_matches(query) == []


VOCABULARY = 'nifty bank a 50 26 0 24000.5 may ce put fut nse mcx and AND NOT * " : - & \ud800 ٣'


@settings(max_examples=300)
@given(
    st.text() | st.lists(st.sampled_from(VOCABULARY.split())).map(" ".join),
    st.sampled_from([1, 5, 100]),
    st.sampled_from([None, "NSE", "nfo", "BFO", "MCX"]),
    st.sampled_from([None, "EQ", "fut", "PE"]),
)
def test_any_query_keeps_to_its_filters(real_index, query, limit, exchange, kind):
    matches = real_index.best_matches(query, limit, exchange, kind)
    assert len(set(ids(matches))) == len(matches) <= limit
    for record in matches:
        assert not exchange or record["exchange"] == exchange.upper()
        assert not kind or record["instrument_type"] == kind.upper()
        assert (record["expiry_date"] or "9999") >= "2026-05-11"
    assert len(real_index.near_matches(query)) <= 3


async def test_nse_then_bse_then_contracts_by_expiry(catalog, feed, clock):
    isin = "INE009A01021"
    feed.publish(
        [
            listing("BSE:INFY", "INFOSYS", isin=isin),
            listing("NSE:INFY", "INFOSYS", isin=isin),
            listing("NSE:GOLDBEES"),
            contract("NFO:INFY", "2027-02-23"),
            contract("NFO:INFY", "2027-01-05"),
            contract("NFO:INFY", "2027-03-30", active=False),
            contract("NFO:INFY", "2027-02-23", "PE", 1500),
            contract("MCX:GOLD", "2027-02-05"),
        ]
    )
    index = await catalog.ready(TIMEOUT)
    futures = ["NFO:INFY27JANFUT", "NFO:INFY27FEBFUT"]
    assert ids(index.best_matches("infosys")) == ["NSE:INFY", "BSE:INFY", *futures]
    assert ids(index.best_matches(isin.lower())) == ["NSE:INFY", "BSE:INFY"]
    assert ids(index.best_matches("infy", exchange="BSE")) == ["BSE:INFY"]
    assert ids(index.best_matches("infy", instrument_type="PE")) == ["NFO:INFY27FEB1500PE"]
    assert ids(index.best_matches("gold")) == ["MCX:GOLD27FEBFUT", "NSE:GOLDBEES"]
    clock.advance(14 * 3600)
    assert ids(index.best_matches("infy fut")) == futures[1:]


def test_the_practice_accounts_catalog(download_index, clock):
    with PracticeServer(clock=clock) as server:
        index = download_index(server.root, clock)
    assert ids(index.best_matches("infosis", 2)) == ["NSE:INFY", "BSE:INFY"]
    chain = index.option_chain("nifty", None, None, clock.today(), 0, 10)
    assert (chain.spot["id"], chain.expiry_type) == ("NSE:NIFTY 50", "weekly")
