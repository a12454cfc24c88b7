"""A proposal of many steps is measured over several turns, while its readings arrive."""

import asyncio
import gc
import weakref

import pytest

from kite_desktop.portfolio import reader
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.trading.risk import assessment
from tests.support.trader import code_of, market
from tests.support.waiting import eventually

PURCHASES = [market("NSE:TCS", 1)] * 12


@pytest.fixture(autouse=True)
def measurements(monkeypatch):
    """The snapshot of each that has begun. They outlast a reply from Kite, or from the disk."""
    begun, measure = [], assessment.measure_exposure_in_turns

    async def measure_slowly(proposal, snapshot, *more):
        begun.append(weakref.ref(snapshot))
        for _ in range(5000):
            await asyncio.sleep(0)
        return await measure(proposal, snapshot, *more)

    monkeypatch.setattr(assessment, "measure_exposure_in_turns", measure_slowly)
    return begun


@pytest.mark.parametrize("margins_come", [True, False])
async def test_it_settles_on_the_last_reading_that_arrived(trader, margins_come):
    trader.kite.pin_price("NSE:TCS", 3000)
    quotes = trader.wire.hang("GET", "/quote", times=None)
    if not margins_come:
        trader.wire.hang("POST", "/margins", times=None)
    call = trader.begin("orders basket", legs=PURCHASES)
    (question,) = await eventually(lambda: trader.person.questions)
    it = question.approval.assessment
    if not margins_come:  # so that it stops waiting just as the price is being measured
        it.reader.changed.connect(lambda: it.reader.snapshot.quotes and trader.clock.advance(8))

    quotes.release()
    await it.settled.wait()

    assert it.shown.snapshot is it.reader.snapshot
    assert it.shown.value == 36_000
    question.decline()
    await call


async def test_nobody_is_asked_past_the_loss_limit_about_exits_that_are_already_waiting(trader):
    trader.kite.pin_price("NSE:SBIN", 800)
    trader.kite.set_position("NSE:SBIN", "MIS", 120, 800)
    await trader.rig.set_policy(max_daily_loss=5000)
    waiting = await trader.ask("orders place", **market("NSE:SBIN", -120))
    trader.kite.pin_price("NSE:SBIN", 700)

    error = await trader.refusal("orders basket", legs=[market("NSE:SBIN", -10)] * 12)

    assert code_of(error) == "limit_exceeded"
    await waiting.decline()


def is_whole(snapshot):
    return snapshot and snapshot.read_at.keys() == set(Part)


async def test_a_cancelled_preview_frees_its_readings_without_the_garbage_collector(
    trader, measurements, request
):
    gc.disable()
    request.addfinalizer(gc.enable)
    margins = trader.wire.hang("POST", "/margins", times=None)
    call = trader.begin("orders preview", **market("NSE:TCS", 1))
    # A request that is cancelled half-way leaves a cycle of the HTTP library's own.
    await eventually(lambda: margins.hits and measurements and is_whole(measurements[-1]()))

    call.cancel()

    assert await eventually(lambda: not any(snapshot() for snapshot in measurements))


async def test_readings_are_freed_though_one_of_them_failed(trader, measurements, monkeypatch):
    monkeypatch.setattr(reader, "_MANY_HOLDINGS", 0)
    trader.kite.set_holding("NSE:TCS", 10, 3000)
    trader.wire.bad_gateway("GET", "/gtt", times=None)
    question = await trader.ask("orders place", **market("NSE:TCS", -1, product="CNC"))
    assert measurements[-1]().failures
    assert measurements[-1]().holdings

    await question.decline()
    del question
    trader.person.questions.clear()

    def are_freed():
        gc.collect()
        return not any(snapshot() for snapshot in measurements)

    assert await eventually(are_freed)
