LIVE_FIELDS = [
    "last_price",
    "lower_circuit_limit",
    "upper_circuit_limit",
    "ohlc",
    "quote_timestamp",
]


def ids(rows):
    return [row["id"] for row in rows]


async def test_each_filter_matches_its_own_field_in_order_of_id(rig, market):
    for filter_on, query in [
        ("id", "se:inf"),
        ("name", "infosys"),
        ("isin", "ine009a"),
        ("tradingsymbol", "m&m"),
    ]:
        result = await market("search", query=query, filter_on=filter_on, verbosity="full")
        assert result["data"]
        assert all(query in row[filter_on].lower() for row in result["data"])
        assert ids(result["data"]) == sorted(ids(result["data"]))

    for query, expected in [("INFY", ("NFO", "INFY")), ("BFO:SENSEX", ("BFO", "SENSEX"))]:
        result = await market("search", query=query, filter_on="underlying")
        assert {(row["exchange"], row["name"]) for row in result["data"]} == {expected}
    assert not rig.wire.requests


async def test_each_lookup_finds_its_instrument_or_says_that_there_is_none(market):
    lookups = {
        "get_by_id": ({"id": " nse:infy"}, {"id": "NSE:INF"}),
        "get_by_tradingsymbol": ({"exchange": "nse", "tradingsymbol": "infy"}, {"exchange": "MCX"}),
        "get_by_inst_token": ({"inst_token": 408065}, {"inst_token": 3}),
        "get_by_exch_token": ({"exchange": "NSE", "exch_token": 1594}, {"exch_token": 99_999}),
        "get_by_isin": ({"isin": "INE009A01021"}, {"isin": "INE009A"}),
    }
    for search_mode, (hit, miss) in lookups.items():
        found = await market("search", search_mode=search_mode, **hit)
        twins = ["BSE:INFY"] if search_mode == "get_by_isin" else []
        assert ids(found["data"]) == [*twins, "NSE:INFY"]
        assert found["pagination"]["total"] == len(found["data"])
        missed = await market("search", search_mode=search_mode, **hit | miss, fails=True)
        assert missed["error"].startswith("Instrument not found")

    index = await market("search", search_mode="get_by_id", id="INDICES:NIFTY 50")
    assert ids(index["data"]) == ["NSE:NIFTY 50"]


async def test_rows_are_compact_and_from_the_mornings_list_by_default(market):
    compact = await market("search", query="NSE:INFY")
    assert (len(compact["data"][0]), compact["data"][0]["instrument_token"]) == (9, 408065)
    assert compact["meta"]["instrument_data_source"] == "bod_instruments"
    assert compact["meta"]["live_quote_enriched"] is False
    assert len((await market("search", query="NSE:INFY", verbosity="full"))["data"][0]) == 29
    chosen = await market("search", query="NSE:INFY", fields=["id", "tick_size"])
    assert chosen["data"] == [{"id": "NSE:INFY", "tick_size": 0.1}]


async def test_page_one_has_the_best_matches_for_what_people_type(rig, market):
    call = rig.kite.call(lambda kite: kite.contracts("NIFTY", "CE", 26000))[0]
    for query, meant in [
        ("bank nifty", "NSE:NIFTY BANK"),
        ("infosys", "NSE:INFY"),
        ("infosis", "NSE:INFY"),
        ("nifty 26000 ce", call),
    ]:
        best = (await market("search", query=query))["meta"]["best_matches"]
        assert best[0]["id"] == meant
        assert len(best) <= 5
    assert "best_matches" not in (await market("search", query="nifty", from_=1))["meta"]


async def test_a_weak_guess_is_not_offered_as_the_best_match(market):
    meta = (await market("search", query="infosys bpm"))["meta"]
    assert meta["best_matches"] == []
    assert meta["guesses"][0]["id"] == "NSE:INFY"
    assert meta["guess_reason"] == 'Nothing here matches "bpm".'
    assert "guesses" not in (await market("search", query="infosys"))["meta"]


async def test_an_exchange_beside_a_query_steers_only_the_best_matches(market):
    result = await market("search", query="INFY", exchange="BSE")
    assert result["data"] == (await market("search", query="INFY"))["data"]
    assert result["meta"]["not_applied_to_data"] == ["exchange"]
    assert result["meta"]["best_matches"][0]["id"] == "BSE:INFY"


async def test_live_quotes_are_fetched_for_the_returned_page_only(rig, market):
    rig.kite.call(lambda kite: kite.pin_price("NSE:INFY", 1512.5))
    result = await market("search", query="SE:INFY", from_=1, limit=1, include_live_quote=True)
    (row,) = result["data"]
    assert row["last_price"] == 1512.5
    assert row["quote_timestamp"].startswith("2027-01-05 10:3")
    assert row.keys() >= set(LIVE_FIELDS)
    meta = result["meta"]
    assert (meta["live_quote_enriched"], meta["missing_live_quotes"]) == (True, [])
    assert meta["live_quote_fields"] == LIVE_FIELDS
    assert [seen.query.getlist("i") for seen in rig.wire.requests] == [["NSE:INFY"]]


async def test_a_row_with_no_quote_keeps_the_mornings_values_and_gains_no_time(rig, market):
    search = {"query": "SE:INFY", "verbosity": "full"}
    morning = (await market("search", **search))["data"]

    rig.wire.reply("GET", "/quote", body={"data": {"NSE:INFY": {"last_price": 1.5}}})
    partly = await market("search", **search, include_live_quote=True)
    assert partly["data"] == [morning[0], morning[1] | {"last_price": 1.5}]
    assert partly["meta"]["missing_live_quotes"] == ["BSE:INFY"]

    rig.wire.reply("GET", "/quote", body={"data": {}})
    unquoted = await market("search", **search, include_live_quote=True)
    assert unquoted["data"] == morning
    meta = unquoted["meta"]
    assert (meta["live_quote_enriched"], meta["live_quote_fields"]) == (False, [])
