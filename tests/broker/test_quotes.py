"""Waiting calls share requests, fairly and within Kite's limits."""

import asyncio

import pytest

from kite_desktop.base.errors import LoginRequired
from kite_desktop.broker.errors import NotInPlan
from kite_desktop.broker.quotes import Detail, Quotes
from kite_desktop.broker.rate_limiter import Lane, RateLimiter
from tests.support.waiting import eventually

TURN = 600  # long enough that only the test moves the queue on


@pytest.fixture
async def quotes(kite):
    quotes = Quotes(kite)
    yield quotes
    await quotes.close()


@pytest.fixture
def slow(kite, clock):
    kite.rate_limiter = RateLimiter(clock, {Lane.QUOTES: [(1, TURN)]})


def made_up(count, pattern="N:{}"):
    return [pattern.format(number) for number in range(count)]


async def test_one_request_serves_everyone_each_with_what_they_asked_for(quotes, wire):
    ltp, ohlc, full = await asyncio.gather(
        quotes.get(["NSE:TCS", "NSE:INFY", "NSE:NONE"], Detail.LTP, "first"),
        quotes.get(["NSE:INFY"], Detail.OHLC, "second"),
        quotes.get(["NSE:INFY"], Detail.FULL, "third"),
    )
    (seen,) = wire.requests
    assert seen.path == "/quote"
    assert sorted(seen.query.getlist("i")) == ["NSE:INFY", "NSE:NONE", "NSE:TCS"]
    assert list(ltp) == ["NSE:TCS", "NSE:INFY"]
    assert ltp["NSE:INFY"].keys() == {"instrument_token", "last_price"}
    assert ohlc["NSE:INFY"].keys() == {"instrument_token", "last_price", "ohlc"}
    assert "depth" in full["NSE:INFY"]


@pytest.mark.parametrize(
    ("detail", "ids", "requests"),
    [
        (Detail.FULL, made_up(500), 2),
        (Detail.LTP, made_up(999), 1),
        (Detail.LTP, made_up(1000), 2),
        (Detail.LTP, made_up(499, "NFO:M&M 27 JAN {:05} CE"), 2),
    ],
    ids=["too many quotes", "just fits", "too many prices", "too long"],
)
async def test_requests_are_split_to_fit_the_count_and_the_url(quotes, wire, detail, ids, requests):
    found = await quotes.get([*ids, "NSE:INFY"], detail)
    assert list(found) == ["NSE:INFY"]
    assert [seen.status for seen in wire.requests] == [200] * requests
    assert all(len(str(seen.query)) <= 12_000 for seen in wire.requests)
    asked = [each for seen in wire.requests for each in seen.query.getlist("i")]
    assert sorted(asked) == sorted([*ids, "NSE:INFY"])


@pytest.mark.usefixtures("slow")
async def test_one_clients_long_list_does_not_starve_another(quotes, wire):
    greedy = asyncio.ensure_future(quotes.get(made_up(2000), Detail.FULL, "greedy"))
    modest = asyncio.ensure_future(quotes.get(["NSE:INFY"], Detail.FULL, "modest"))
    assert list(await modest) == ["NSE:INFY"]
    assert (len(wire.requests), greedy.done()) == (1, False)

    await quotes.close()
    with pytest.raises(LoginRequired):
        await greedy


@pytest.mark.usefixtures("slow")
async def test_a_call_never_gets_a_price_from_before_it_was_made(quotes, server, wire, clock):
    delay = wire.hang(after=True)
    early = asyncio.ensure_future(quotes.get(["NSE:INFY"], Detail.LTP))
    await eventually(lambda: delay.hits and delay.hits[0].acted)
    server.call(lambda kite: kite.pin_price("NSE:INFY", 1234))
    late = asyncio.ensure_future(quotes.get(["NSE:INFY"], Detail.LTP))
    abandoned = asyncio.ensure_future(quotes.get(["NSE:TCS"], Detail.LTP))
    delay.release()
    assert (await early)["NSE:INFY"]["last_price"] != 1234

    abandoned.cancel()
    clock.advance(TURN + 1)
    assert (await late)["NSE:INFY"]["last_price"] == 1234
    assert wire.requests[-1].query.getlist("i") == ["NSE:INFY"]


async def test_a_refusal_reaches_everyone_in_the_request_and_is_not_remembered(quotes, wire):
    wire.refuse(status=403, error_type="PermissionException", message="Insufficient permission")
    calls = [quotes.get([each], Detail.LTP, each) for each in ("NSE:INFY", "NSE:TCS")]
    results = await asyncio.gather(*calls, return_exceptions=True)
    assert [type(each) for each in results] == [NotInPlan, NotInPlan]
    assert quotes.in_plan is False

    assert await quotes.get(["NSE:INFY"], Detail.LTP)
    assert quotes.in_plan is True
