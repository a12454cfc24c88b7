async def test_a_chain_is_the_nearest_expirys_strikes_with_no_quote_asked(rig, market):
    result = await market("option_chain", exchange="NFO", underlying="NIFTY", limit=500)
    data, meta = result["data"], result["meta"]

    assert (data["exchange"], data["underlying_name"]) == ("NFO", "NIFTY 50")
    assert data["underlying"]["id"] == "NSE:NIFTY 50"
    assert data["expiry"] == data["expiries"][0] == "2027-01-05"
    assert data["expiries"] == sorted(data["expiries"])
    assert data["future"] is None  # a weekly expiry has none
    strikes = [row["strike"] for row in data["strikes"]]
    assert strikes == sorted(set(strikes))
    for row in data["strikes"]:
        assert (row["call"]["instrument_type"], row["put"]["instrument_type"]) == ("CE", "PE")
        assert row["call"]["strike"] == row["put"]["strike"] == row["strike"]
    assert result["pagination"]["total"] == meta["total_strikes"] == len(strikes)
    assert (meta["complete"], meta["truncated"], meta["live_quote_enriched"]) == (
        True,
        False,
        False,
    )
    assert data["loaded_at"] == meta["catalog_revision"]
    assert not rig.wire.requests


async def test_a_monthly_expiry_has_its_future(market):
    data = (await market("option_chain", underlying="INFY", verbosity="full"))["data"]
    assert data["future"]["instrument_type"] == "FUT"
    assert data["future"]["expiry_date"] == data["expiry"]
    later = await market("option_chain", underlying="INFY", expiry=data["expiries"][1])
    assert later["data"]["expiry"] == data["expiries"][1]


async def test_the_exchange_follows_from_the_underlying(market):
    for arguments, exchange in [
        ({"underlying": "nifty 50", "exchange": "nse"}, "NFO"),
        ({"underlying": "M&M"}, "NFO"),
        ({"underlying": "SENSEX"}, "BFO"),
        ({"underlying": "SENSEX", "exchange": "BSE"}, "BFO"),
        ({"underlying": "CRUDEOIL"}, "MCX"),
    ]:
        assert (await market("option_chain", **arguments, limit=1))["data"]["exchange"] == exchange


async def test_a_miss_says_what_there_is(market):
    refused = await market("option_chain", underlying="NIFTY", expiry="2027-01-06", fails=True)
    assert "2027-01-05, 2027-01-12" in refused["error"]
    refused = await market("option_chain", underlying="RELIANSE", fails=True)
    assert "NFO:RELIANCE" in refused["error"]


async def test_pages_of_two_catalogs_are_never_mixed(rig, market):
    page = {"underlying": "NIFTY", "limit": 10}
    first = await market("option_chain", **page)
    assert (first["meta"]["complete"], first["meta"]["truncated"]) == (False, True)
    following = page | {"from_": 10, "snapshot": first["meta"]["catalog_revision"]}
    second = await market("option_chain", **following)
    assert second["data"]["strikes"][0]["strike"] > first["data"]["strikes"][-1]["strike"]

    rig.clock.advance(60)
    await rig.account.catalog.refresh()
    refused = await market("option_chain", **following, fails=True)
    assert "The catalog has changed" in refused["error"]
