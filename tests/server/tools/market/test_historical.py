from datetime import datetime, timedelta
from itertools import pairwise

import pytest

INFY = {"instrument_token": 408065}
MONDAY = {"from_date": "2027-01-04", "to_date": "2027-01-04"}


def spans_asked(rig):
    return [(seen.query["from"], seen.query["to"]) for seen in rig.wire.requests]


async def test_a_bare_date_means_the_whole_day_in_india(rig, market):
    result = await market("historical", **INFY, **MONDAY, interval="15minute")
    assert result["meta"] == {"timezone": "Asia/Kolkata"}
    assert spans_asked(rig) == [("2027-01-04 00:00:00", "2027-01-04 23:59:59")]
    first = result["data"][0]
    assert list(first) == ["date", "open", "high", "low", "close", "volume", "oi"]
    assert first["date"].endswith("+0530")
    assert first["oi"] is None
    assert await market("historical", id=" infy", **MONDAY, interval="15MINUTE") == result


async def test_a_time_is_indian_unless_it_names_its_zone(rig, market):
    times = {"from_date": "2027-01-04 10:00:00", "to_date": "2027-01-04T05:30:00Z"}
    await market("historical", **INFY, **times, interval="minute")
    assert spans_asked(rig) == [("2027-01-04 10:00:00", "2027-01-04 11:00:00")]


async def test_a_future_can_be_continuous_and_carry_open_interest(rig, market):
    future = rig.kite.call(lambda kite: kite.contracts("NIFTY", "FUT"))[0]
    result = await market(
        "historical", id=future, **MONDAY, interval="day", continuous=True, oi=True
    )
    assert result["data"][0]["oi"] > 0
    (seen,) = rig.wire.requests
    assert (seen.query["continuous"], seen.query["oi"]) == ("1", "1")


@pytest.mark.parametrize(
    ("interval", "start", "requests"),
    [("day", "2020-01-01", 2), ("60minute", "2025-11-01 10:20:00", 2), ("minute", "2026-11-06", 1)],
)
async def test_a_long_range_is_split_and_joined_without_gap_or_repeat(
    rig, market, interval, start, requests
):
    rig.wire.reply("GET", "/instruments/historical", times=None, body={"data": {"candles": []}})
    await market("historical", **INFY, interval=interval, from_date=start, to_date="2027-01-04")
    spans = [tuple(map(datetime.fromisoformat, span)) for span in spans_asked(rig)]
    assert len(spans) == requests
    assert spans[0][0] == datetime.fromisoformat(start)
    assert str(spans[-1][1]) == "2027-01-04 23:59:59"
    for (_, end), (following, _) in pairwise(spans):
        assert (following - end, following.hour) == (timedelta(seconds=1), 0)


async def test_kite_accepts_each_part_of_a_split_range(rig):
    assistant = await rig.connect("--max-reply", "0")
    result = await assistant.call(
        "market",
        mode="historical",
        **INFY,
        interval="day",
        from_date="2020-01-01",
        to_date="2199-01-01",
    )
    dates = [candle["date"] for candle in result["data"]]
    assert dates == sorted(set(dates))
    assert (dates[0][:7], dates[-1][:7]) == ("2020-01", "2027-01")
    assert [seen.status for seen in rig.wire.requests] == [200, 200]


async def test_more_than_twenty_thousand_candles_are_refused(rig, market):
    year = {"from_date": "2026-01-01", "to_date": "2026-12-31"}
    refused = await market("historical", **INFY, **year, interval="minute", fails=True)
    assert "more than 20,000 'minute' candles" in refused["error"]
    assert not rig.wire.requests

    # A commodity's day is longer than the estimate allows for.
    candles = [[str(minute), 1, 1, 1, 1, 1] for minute in range(20_001)]
    rig.wire.reply("GET", "/instruments/historical", body={"data": {"candles": candles}})
    december = year | {"from_date": "2026-12-01"}
    refused = await market("historical", **INFY, **december, interval="minute", fails=True)
    assert "more than 20,000" in refused["error"]


async def test_the_instrument_must_be_given_and_known(market):
    refused = await market("historical", **MONDAY, interval="day", fails=True)
    assert "give an id, such as NSE:INFY, or an instrument_token" in refused["error"]
    refused = await market("historical", id="NSE:INFU", **MONDAY, interval="day", fails=True)
    assert "Did you mean NSE:INFY" in refused["error"]
