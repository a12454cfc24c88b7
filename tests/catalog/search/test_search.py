"""Search and lookups, against a plain scan of a real dump."""

from itertools import product
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kite_desktop.base.errors import InvalidInput
from kite_desktop.catalog.record import compact
from tests.support.instrument_feed import contract, listing
from tests.support.waiting import TIMEOUT

FIELDS = ["id", "name", "tradingsymbol"]

fields = st.sampled_from(FIELDS)
starts = st.sampled_from([0, 0, 1, 127, 128, 1000, 30_000, 2**31 - 1])
limits = st.sampled_from([1, 100, 500])


@pytest.fixture(scope="module")
def check_against_scan(real_index, real_rows):
    columns = {field: [row[field].lower() for row in real_rows] for field in FIELDS}

    def check(query, field, start, limit):
        wanted = query.lower()
        expected = [at for at, value in enumerate(columns[field]) if wanted in value]
        page, total = real_index.search(query, field, start, limit, compact=True)
        assert total == len(expected)
        assert [record["id"] for record in page] == [
            real_rows[at]["id"] for at in expected[start : start + limit]
        ]

    return check


@settings(max_examples=200)
@given(st.randoms(use_true_random=False), fields, starts, limits)
def test_any_part_of_a_row_finds_what_a_scan_does(
    check_against_scan, real_rows, random, field, start, limit
):
    value = random.choice(real_rows)[field] or "blank"
    at = random.randrange(len(value))
    query = value[at : at + random.randint(1, 12)].swapcase()
    check_against_scan(query, field, start, limit)


@given(st.text("aeinN05:&- %_\"'*\\\n\0é\ud800", min_size=1, max_size=6), fields, starts, limits)
@example("0000", "id", 0, 500)
@example("a", "name", 30_000, 500)
@example("00ce", "tradingsymbol", 1000, 500)
@example("mahindra", "name", 0, 500)
@example("nifty OR infy", "id", 0, 100)
@example("ce\nnfo", "id", 0, 100)
def test_any_text_is_just_text(check_against_scan, query, field, start, limit):
    check_against_scan(query, field, start, limit)


async def test_totals_are_exact_where_stems_endings_and_exchanges_share_letters(catalog, feed):
    chance, letters = Random(7), "NSEC0:É\0"

    def text(longest):
        return "".join(chance.choices(letters, k=chance.randint(0, longest)))

    rows = [
        {"exchange": exchange, "tradingsymbol": f"{stem}{chance.randrange(1200)}CE"}
        | {"name": f"{stem}\n{text(2)}", "instrument_token": token}
        for exchange in ("NSE", "NCO", "CDS")
        for stem in [text(5) for _ in range(30)]
        for token in range(chance.randint(1, 12))
    ]
    feed.publish(rows)
    index = await catalog.ready(TIMEOUT)
    for field in FIELDS:
        values = [record[field] for record in index.search(":", "id", 0, len(rows))[0]]
        assert len(values) == len(rows)
        for length in (1, 2, 3, 4):
            for query in map("".join, product(letters, repeat=length)):
                expected = sum(query in value for value in values)
                assert index.search(query, field, 0, 1, compact=True)[1] == expected, query


@pytest.mark.parametrize(
    ("query", "exchange", "name"),
    [("nifty", "NFO", "NIFTY"), (" bfo: Sensex ", "BFO", "SENSEX"), ("NIF", "NFO", "NIF")],
)
def test_underlying_takes_a_whole_name(real_index, real_rows, query, exchange, name):
    expected = [r["id"] for r in real_rows if (r["exchange"], r["name"]) == (exchange, name)]
    page, total = real_index.search(query, "underlying", 10, 50)
    assert ([record["id"] for record in page], total) == (expected[10:60], len(expected))


def test_a_compact_page_is_the_full_one_cut_down(real_index):
    full, _ = real_index.search("infy", "id", 0, 5)
    assert real_index.search("infy", "id", 0, 5, compact=True)[0] == list(map(compact, full))


def test_an_unknown_filter_is_refused(real_index):
    with pytest.raises(InvalidInput, match="underlying"):
        real_index.search("infy", "series", 0, 5)


@given(st.randoms(use_true_random=False))
def test_every_row_can_be_looked_up(real_index, real_rows, random):
    row = random.choice(real_rows)
    assert (
        real_index.find(row["exchange"].lower(), f" {row['tradingsymbol'].lower()} ").id
        == row["id"]
    )
    assert real_index.quote_id(row["id"].lower()) == row["id"]
    token = int(row["instrument_token"])
    assert real_index.by_token(token)["instrument_token"] == token


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("infy", "NSE:INFY"),
        (" nse : m&m ", "NSE:M&M"),
        ("nse:nifty", "NSE:NIFTY 50"),
        ("Bank Nifty", "NSE:NIFTY BANK"),
        ("INDICES:NIFTY 50", "NSE:NIFTY 50"),
        ("nifty26mayfut", "NFO:NIFTY26MAYFUT"),
        ("BSE:NIFTY", None),
        ("NFO:NIFTY", None),
        ("INDICES:INFY", None),
        ("NSE:INFOSYS", None),
        ("", None),
    ],
)
def test_quote_ids_forgive_spelling_but_never_guess(real_index, text, id):
    assert real_index.quote_id(text) == id


async def test_lookups_where_rows_compete(catalog, feed):
    isin = "INE009A01021"
    feed.publish(
        [
            listing("NSE:INFY", isin=isin, exchange_token=1001),
            listing("BSE:INFY", isin=isin),
            listing("NSE:NIFTY 50", segment="INDICES", exchange_token=1001, isin=""),
            listing("BSE:SNSX50", segment="INDICES"),
            contract("NFO:TCS", "2026-12-29", instrument_token=7, active=False),
            contract("NFO:TCS", "2027-01-28", instrument_token=7),
            contract("BFO:TCS", "2027-01-28"),
        ]
    )
    index = await catalog.ready(TIMEOUT)
    assert [record["id"] for record in index.by_isin(isin.lower())] == ["BSE:INFY", "NSE:INFY"]
    assert index.search("009a", "isin", 0, 10)[1] == 2
    assert index.by_isin("") == []
    assert index.by_token(7)["id"] == "NFO:TCS27JANFUT"
    assert index.by_token(2**70) is None
    assert index.by_exchange_token("nse", 1001)["id"] == "NSE:INFY"
    assert index.by_exchange_token("INDICES", 1001)["id"] == "NSE:NIFTY 50"
    assert index.find("INDICES", "nifty 50").is_index
    assert index.find("NSE", "NIFTY") is None
    assert index.quote_id("infy") == "NSE:INFY"
    assert index.quote_id("sensex 50") == "BSE:SNSX50"
    assert index.quote_id("TCS27JANFUT") is None
