import asyncio

import pytest

from tests.support.assistant import RESTING_BUY, error_of, value_of
from tests.support.stillness import time_standing_still
from tests.support.waiting import eventually


async def test_each_mode_gives_its_own_detail_and_says_whether_it_is_dated(market):
    quote, ohlc, ltp = [
        await market(mode, instruments=["NSE:INFY"]) for mode in ("quote", "ohlc", "ltp")
    ]
    assert ltp["data"] == {"NSE:INFY": {"instrument_token": 408065, "last_price": 1500}}
    assert ohlc["data"]["NSE:INFY"].keys() == {"instrument_token", "last_price", "ohlc"}
    assert quote["data"]["NSE:INFY"].keys() > {"timestamp", "last_trade_time", "depth", "oi"}
    assert quote["meta"] == {
        "requested_count": 1,
        "returned_count": 1,
        "missing_instruments": [],
        "partial": False,
    }
    for undated in (ltp, ohlc):
        assert undated["meta"]["as_of_available"] is False
        assert "timestamp" in undated["meta"]["timestamp_note"]


async def test_a_miss_is_named_and_suggested_but_never_priced_or_replaced(market):
    result = await market("ltp", instruments=["NSE:TCS", "NSE:INFU", "NSE:TCS"])
    assert list(result["data"]) == ["NSE:TCS"]
    meta = result["meta"]
    assert (meta["requested_count"], meta["returned_count"], meta["partial"]) == (2, 1, True)
    assert meta["missing_instruments"] == ["NSE:INFU"]
    assert meta["suggestions"]["NSE:INFU"][0] == "NSE:INFY"


async def test_nothing_found_is_an_error_that_keeps_the_envelope(market):
    result = await market("quote", instruments=["NSE:UNKNOWN"], fails=True)
    assert (result["data"], result["meta"]["missing_instruments"]) == ({}, ["NSE:UNKNOWN"])
    assert "Correct the exchange or symbols" in result["error"]


async def test_every_kind_of_error_fits_the_output_schema(rig, market):
    assert (await market("ltp", fails=True))["error"].startswith("Invalid arguments")
    rig.wire.reply("GET", "/quote", body={"status": "success", "data": ["odd"]})
    refused = await market("ltp", instruments=["INFY"], fails=True)
    assert refused["error"].startswith("Kite API error [DataException]")
    await rig.account.session.log_out()
    refused = await market("ltp", instruments=["INFY"], fails=True)
    assert refused["error"].startswith("Login required")


async def test_any_unambiguous_spelling_gives_the_canonical_id(rig, market):
    spelled = [" nse:infy ", "INFY", "NSE:NIFTY", "NSE:NIFTY 50", "m&m", "bse:sensex"]
    result = await market("ltp", instruments=spelled)
    canonical = ["NSE:INFY", "NSE:NIFTY 50", "NSE:M&M", "BSE:SENSEX"]
    assert list(result["data"]) == canonical
    assert result["meta"]["requested_count"] == 4
    assert [seen.query.getlist("i") for seen in rig.wire.requests] == [canonical]


async def test_only_what_was_asked_for_is_returned(rig, market):
    data = {"NSE:INFY": {"last_price": 1}, "NSE:TCS": {"last_price": 2}, "NSE:ITC": None}
    rig.wire.reply("GET", "/quote", body={"status": "success", "data": data})
    result = await market("ltp", instruments=["NSE:INFY", "NSE:ITC"])
    assert list(result["data"]) == ["NSE:INFY"]


async def test_sixty_calls_from_three_clients_take_two_requests_and_no_refusal(make_rig):
    rig = await make_rig(rate_limits=True)
    clients = [await rig.connect() for _ in range(3)]
    found = await clients[0].call("market", mode="search", query="NFO:NIFTY", limit=60)
    ids = [row["id"] for row in found["data"]]

    with time_standing_still(rig.clock):
        calls = [
            clients[number % 3].begin("market", mode="ltp", instruments=[each])
            for number, each in enumerate(ids)
        ]
        await eventually(lambda: any(call.done() for call in calls))
        # A client's calls are taken in order, so after this they are all waiting.
        await asyncio.gather(*(each.call("portfolio", mode="profile") for each in clients))
    results = map(value_of, await asyncio.gather(*calls))

    assert [list(result["data"]) for result in results] == [[each] for each in ids]
    assert [seen.status for seen in rig.wire.sent("GET", "/quote")] in ([200], [200, 200])


async def test_the_free_plan_is_named_and_the_login_and_orders_still_work(make_rig):
    rig = await make_rig(free_plan=True)
    assistant = await rig.connect()
    day = {"interval": "day", "from_date": "2027-01-04", "to_date": "2027-01-04"}
    for arguments in (
        {"mode": "ltp", "instruments": ["INFY"]},
        {"mode": "historical", "id": "INFY", **day},
    ):
        error = await assistant.error("market", **arguments)
        assert error.startswith("Kite API error [PermissionException]")
        assert "paid Connect plan" in error
    assert not rig.person.notices

    found = await assistant.call("market", mode="search", query="NSE:INFY", include_live_quote=True)
    assert found["meta"]["live_quote_fields"] == []
    assert "paid Connect plan" in found["meta"]["live_quote_error"]

    rig.person.always = "approve"
    placed = await assistant.call("orders", mode="place", **RESTING_BUY)
    assert [order["order_id"] for order in rig.orders()] == [placed["order_id"]]


@pytest.mark.parametrize(
    ("path", "tool", "arguments"),
    [
        ("/quote", "market", {"mode": "ltp", "instruments": ["INFY"]}),
        ("/portfolio/holdings", "portfolio", {"mode": "holdings"}),
    ],
)
async def test_a_read_that_kite_never_answers_fails_in_time_and_blocks_no_other(
    rig, assistant, clock, path, tool, arguments
):
    silence = rig.wire.hang("GET", path, times=None)
    reading = assistant.begin(tool, **arguments)
    await eventually(lambda: silence.hits)
    assert value_of(await assistant.raw("portfolio", mode="profile"))["user_id"]
    assert not reading.done()

    clock.advance(14)
    assert "Kite did not answer in time" in error_of(await reading)
