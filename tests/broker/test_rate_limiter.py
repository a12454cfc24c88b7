import asyncio

import pytest

from kite_desktop.broker.rate_limiter import KITE_LIMITS, Lane, RateLimiter
from tests.support.assistant import value_of
from tests.support.stillness import time_standing_still
from tests.support.waiting import eventually


@pytest.mark.usefixtures("hurried")
@pytest.mark.parametrize("lane", Lane)
async def test_no_window_ever_holds_more_than_kite_allows(clock, lane):
    rate_limiter, sent = RateLimiter(clock), []

    async def send(number):
        await rate_limiter.turn(lane)
        sent.append((clock.monotonic(), number))

    await asyncio.gather(*map(send, range(900)))

    assert [number for _, number in sent] == list(range(900))
    for count, span in KITE_LIMITS[lane]:
        pairs = zip(sent, sent[count:], strict=False)
        assert all(later - earlier >= span for (earlier, _), (later, _) in pairs)


async def test_a_full_lane_holds_up_no_other_and_a_cancelled_wait_frees_its_place(clock):
    rate_limiter = RateLimiter(clock, {Lane.QUOTES: [(1, 600)]})
    await rate_limiter.turn(Lane.QUOTES)
    second, third = (asyncio.ensure_future(rate_limiter.turn(Lane.QUOTES)) for _ in range(2))
    await asyncio.ensure_future(rate_limiter.turn(Lane.ORDERS))
    assert not second.done()

    second.cancel()
    clock.advance(601)
    await third


async def test_a_spare_turn_gives_way_to_those_who_came_later(clock):
    rate_limiter = RateLimiter(clock, {Lane.CANDLES: [(1, 600)]})
    await rate_limiter.turn(Lane.CANDLES)
    spare = asyncio.ensure_future(rate_limiter.spare_turn(Lane.CANDLES))
    later = asyncio.ensure_future(rate_limiter.turn(Lane.CANDLES))
    await asyncio.ensure_future(rate_limiter.turn(Lane.ORDERS))

    clock.advance(601)
    await later
    assert not spare.done()
    clock.advance(601)
    await spare


async def test_the_wait_counts_from_when_a_request_left_not_from_its_turn(kite, clock):
    kite.rate_limiter = RateLimiter(clock, {Lane.OTHER: [(1, 600)]})
    turn = await kite.rate_limiter.turn(Lane.OTHER)
    following = asyncio.ensure_future(kite.rate_limiter.turn(Lane.OTHER))
    clock.advance(500)  # connecting
    await kite.read("/user/profile", turn=turn)

    clock.advance(200)
    await asyncio.ensure_future(kite.rate_limiter.turn(Lane.QUOTES))
    assert not following.done()
    clock.advance(401)
    await following


async def test_a_burst_from_several_clients_never_trips_kites_limit(make_rig):
    rig = await make_rig(rate_limits=True)
    clients = [await rig.connect() for _ in range(2)]
    rig.clock.advance(2)  # past the requests that logged in
    with time_standing_still(rig.clock):
        calls = [each.begin("portfolio", mode="margins") for each in clients * 8]
        await eventually(lambda: sum(call.done() for call in calls) == 10)
    assert all(map(value_of, await asyncio.gather(*calls)))
    assert {seen.status for seen in rig.wire.requests} == {200}
