"""Notifications of alerts that fire, and the requests that it takes to know."""

import pytest

from kite_desktop.core.alert_watch import POLL_INTERVAL
from tests.support.insights import answer_with, idle
from tests.support.trader import PRICE_ALERT, Trader
from tests.support.waiting import eventually


@pytest.fixture
async def trader(rig, assistant):
    rig.person.always = "approve"
    return Trader(rig, assistant)


async def set_alert(trader):
    return (await trader.call("alerts create", **PRICE_ALERT))["alert"]["uuid"]


def add_alert_in_kite(trader):
    form = {name.removeprefix("alert_"): str(value) for name, value in PRICE_ALERT.items()}
    return trader.kite.add_alert(**form)


def fired(rig):
    return [it.body for it in rig.person.notices if it.title == "An alert fired"]


async def after_polling(rig, condition):
    await eventually(lambda: condition() or rig.clock.advance(POLL_INTERVAL / 10))


async def makes_no_requests(rig):
    await rig.core.trading.journal.left_open()  # behind whatever else is reading the journal
    rig.wire.forget()
    for _ in range(4):
        rig.clock.advance(POLL_INTERVAL)
        await idle()
    await rig.account.kite.profile()  # behind any request that was on its way
    return not rig.wire.sent("GET", "/alerts")


async def test_one_set_here_is_announced_once_even_across_restarts(rig, trader, home):
    await set_alert(trader)
    await rig.restart()
    trader.kite.pin_price("NSE:INFY", 1399)

    await after_polling(rig, lambda: fired(rig))
    await eventually((home / "alerts.json").exists)
    assert await makes_no_requests(rig)
    await rig.restart()

    assert await makes_no_requests(rig)
    assert fired(rig) == ["Dip: the price of NSE:INFY is at or below 1,400."]


async def test_one_changed_here_is_announced_but_its_earlier_firing_is_not(rig, trader, home):
    uuid = add_alert_in_kite(trader)
    await trader.call("alerts modify", uuids=[uuid], rhs_constant=1380)
    trader.kite.pin_price("NSE:INFY", 1379)
    await after_polling(rig, lambda: fired(rig))

    renamed = await trader.call("alerts modify", uuids=[uuid], name="Old dip")
    await after_polling(rig, lambda: (home / "alerts.json").read_text().count(uuid) == 2)

    assert renamed["alert"]["alert_count"] == 1
    assert fired(rig) == ["Dip: the price of NSE:INFY is at or below 1,380."]


async def test_a_failed_or_null_reading_does_not_end_the_watch(rig, trader):
    await set_alert(trader)
    rig.wire.forget()
    rig.wire.error_in_200("GET", "/alerts")
    answer_with(rig, "/alerts", None)
    await after_polling(rig, lambda: len(rig.wire.sent("GET", "/alerts")) > 2)

    rig.wire.heal()
    trader.kite.pin_price("NSE:INFY", 1399)

    await after_polling(rig, lambda: fired(rig))


async def test_one_set_in_kite_costs_no_requests(rig, trader):
    add_alert_in_kite(trader)

    assert await makes_no_requests(rig)


async def test_the_watch_ends_with_the_alert(rig, trader, home):
    uuid = await set_alert(trader)
    rig.kite.call(lambda kite: kite.alert_desk.delete([uuid]))

    await after_polling(rig, (home / "alerts.json").exists)

    assert await makes_no_requests(rig)
    assert not fired(rig)


async def test_the_watch_ends_with_the_day(rig, trader):
    await set_alert(trader)

    rig.clock.shift_wall_clock(14 * 3600)

    assert await makes_no_requests(rig)
