"""Search on a real instrument list, by what people type.

The queries are model-labelled. Ranking was tuned on tuning.csv; held_out.csv was written after.
"""

import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kite_desktop.catalog.companies import companies
from kite_desktop.catalog.securities import security_key, without_series


@pytest.fixture
def first(commodity_index):
    """A query's first match, and why that is only a guess."""

    def search(query):
        (record,) = commodity_index.best_matches(query, 1) or [{"id": None}]
        return record["id"], record.get("guess")

    return search


@pytest.mark.parametrize(("name", "size", "least"), [("tuning", 200, 200), ("held_out", 100, 97)])
def test_the_right_instrument_comes_first(first, name, size, least):
    with (Path(__file__).parent / "queries" / f"{name}.csv").open(encoding="utf-8") as file:
        meant = {row["query"]: row["meant"] for row in csv.DictReader(file)}
    found = {query: first(query) for query in meant}
    wrong = {query: found[query] for query in meant if found[query][0] != meant[query]}
    assert len(meant) == size
    assert size - len(wrong) >= least, wrong
    assert len([doubt for _, doubt in found.values() if doubt]) <= size * 0.03


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("gold fut", "MCX:GOLD25DECFUT"),
        ("gold mini fut", "MCX:GOLDM25DECFUT"),
        ("crude oil mini", "MCX:CRUDEOILM25DECFUT"),
        ("micro silver nov", "MCX:SILVERMIC25NOVFUT"),
        ("gold ten", "MCX:GOLDTEN25NOVFUT"),
        ("AISL", "NSE:AISL-SM"),
        ("aisl-st", "NSE:AISL-SM"),
        ("hul", "NSE:HINDUNILVR"),
        ("ril", "NSE:RELIANCE"),
        ("hdfc", "NSE:HDFCBANK"),
        ("Divi\N{RIGHT SINGLE QUOTATION MARK}s", "NSE:DIVISLAB"),
        ("gujarat narmada valley fertilizers and chemicals", "NSE:GNFC"),
        ("bse 3000 ce", "NFO:BSE26MAY3000CE"),
        ("nifty may 24000 ce", "NFO:NIFTY26MAY24000CE"),
        ("nifty 24000 ce may 19", "NFO:NIFTY2651924000CE"),
        ("nifty next week 24000 ce", "NFO:NIFTY2651924000CE"),
        ("nifty next month 24000 ce", "NFO:NIFTY26JUN24000CE"),
    ],
)
def test_a_query_that_is_wholly_understood_is_no_guess(first, query, meant):
    assert first(query) == (meant, None)


@pytest.mark.parametrize(
    ("query", "guess", "reason"),
    [
        ("copper mini", "MCX:COPPER25NOVFUT", 'Nothing here matches "mini"'),
        ("crude oil micro fut", "MCX:CRUDEOIL25DECFUT", 'Nothing here matches "micro"'),
        ("hdfc securities", "NSE:HDFCBANK", 'Nothing here matches "securities"'),
        ("nifty 24000 fut", "NFO:NIFTY26MAYFUT", 'Nothing here matches "24000"'),
        ("nifty may june fut", "NFO:NIFTY26MAYFUT", 'Nothing here matches "june"'),
        ("nifty 24000 ce pe", "NFO:NIFTY2651224000CE", 'Nothing here matches "pe"'),
        ("tcs वायदा", "NSE:TCS", 'Nothing here matches "वायदा"'),
        ("tcs" + " share" * 11 + " fut", "NSE:TCS", 'Nothing here matches "fut"'),
        ("nifty 26001 ce", "NFO:NIFTY2651226000CE", "the strike 26001"),
        ("nifty apr fut", "NFO:NIFTY26MAYFUT", "that expiry"),
        ("banknifty next week 55000 ce", "NFO:BANKNIFTY26MAY55000CE", "that expiry"),
        ("nifty ce", "NFO:NIFTY2651221200CE", "No strike"),
        ("tata", "NSE:TCS", "Several names"),
        ("bajaj fin fut", "NFO:BAJFINANCE26MAYFUT", "Several names"),
        ("relia", "NSE:RELIANCE", "only part of a name"),
        ("kmb", "NSE:KOTAKBANK", "initials"),
        ("wipra", "NSE:WIPRO", 'read as "wipro"'),
    ],
)
def test_a_weak_guess_says_why_it_is_one(first, query, guess, reason):
    found, doubt = first(query)
    assert found == guess
    assert reason in doubt


@settings(max_examples=150)
@given(
    st.sampled_from(["gold mini fut", "hul", "state bank of india", "nifty 19 may 24000 ce"]),
    st.integers(0, 5),
    st.text("jqxz", min_size=4, max_size=8),
)
def test_no_word_is_dropped_in_silence(commodity_index, query, place, stray):
    words = query.split()
    words.insert(place, stray)
    for record in commodity_index.best_matches(" ".join(words)):
        assert stray in record["guess"]


def test_every_known_name_finds_its_company(first):
    for company in set(companies().values()):
        for name in (*company.names, *company.former_symbols):
            id, doubt = first(name)
            assert (security_key(id.removeprefix("NSE:")), doubt) == (company.symbol, None), name


def test_every_symbol_is_found_without_its_series(first, commodity_index, real_rows):
    in_a_series = {
        bare: row["id"]
        for row in real_rows
        if (bare := without_series(row["tradingsymbol"])) != row["tradingsymbol"]
    }
    assert len(in_a_series) > 4000
    for symbol, id in in_a_series.items():
        assert first(symbol) == (id, None)
        assert commodity_index.quote_id(symbol) == id
        assert commodity_index.near_matches(f"NSE:{symbol}") == [id]


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("zomato", "NSE:ETERNAL"),
        ("NSE:JIOFIN-BE", "NSE:JIOFIN"),
        ("BSE:AISL", None),
        ("hul", None),
        ("NSE:BAJAJ", None),
    ],
)
def test_an_id_follows_a_security_but_no_nickname(commodity_index, text, id):
    assert commodity_index.quote_id(text) == id
