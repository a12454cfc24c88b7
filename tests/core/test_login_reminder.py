import asyncio
import contextlib
from datetime import datetime

import pytest

from kite_desktop.base.clock import IST
from kite_desktop.core.login_reminder import remind_each_morning
from tests.support.clock import MovableClock
from tests.support.logging_in import add_profile, log_in
from tests.support.waiting import eventually

HOUR = 3600


class WatchedClock(MovableClock):
    def __init__(self):
        super().__init__(datetime(2027, 1, 7, 7, 0, tzinfo=IST))  # a Thursday
        self.alarms = {}

    async def sleep_until(self, moment):
        self.alarms[asyncio.current_task()] = moment
        await super().sleep_until(moment)


@pytest.fixture
def clock():
    return WatchedClock()


@pytest.fixture
async def rig(make_rig):
    return await make_rig(logged_in=False)


@contextlib.asynccontextmanager
async def reminding(rig):
    """Yields a function that lets the computer sleep, and returns every reminder so far."""
    task, clock = asyncio.ensure_future(remind_each_morning(rig.core)), rig.clock

    async def after(hours):
        clock.shift_wall_clock(hours * HOUR)
        await eventually(lambda: task in clock.alarms and clock.alarms[task] > clock.now())
        return [notice.log_in_to for notice in rig.person.notices]

    try:
        await after(0)
        yield after
    finally:
        task.cancel()


async def test_once_on_each_weekday_before_the_open(rig):
    await add_profile(rig)
    async with reminding(rig) as after:
        assert await after(1.5) == []
        assert await after(0.5) == ["personal"]
        assert len(await after(3)) == 1
        assert [len(await after(24)) for _ in "FSSM"] == [2, 2, 2, 3]


async def test_not_again_after_a_restart(rig):
    await add_profile(rig)
    async with reminding(rig) as after:
        await after(2)
    await rig.restart()
    async with reminding(rig) as after:
        assert await after(1) == ["personal"]


@pytest.mark.parametrize(("hours_asleep", "expected"), [(7, ["personal"]), (9, [])])
async def test_waking_late_is_reminded_until_the_close(rig, hours_asleep, expected):
    await add_profile(rig)
    async with reminding(rig) as after:
        assert await after(hours_asleep) == expected


async def test_one_notice_covers_the_profiles_that_are_logged_out(rig):
    await log_in(rig, await add_profile(rig))
    for name in ("huf", "spouse"):
        await add_profile(rig, name)
    async with reminding(rig) as after:
        assert await after(2) == ["huf"]
    assert "spouse" in rig.person.notices[0].body
    assert "personal" not in rig.person.notices[0].body


async def test_never_for_the_practice_account(rig):
    await rig.core.profiles.open("practice")
    async with reminding(rig) as after:
        assert await after(2) == []


async def test_it_can_be_turned_off_while_running(rig):
    await add_profile(rig)
    async with reminding(rig) as after:
        rig.core.settings.morning_reminder = False
        assert await after(2) == []


async def test_a_damaged_record_is_replaced(rig, home):
    await add_profile(rig)
    (home / "reminder.json").write_bytes(b"\xff{")
    async with reminding(rig) as after:
        assert await after(2) == ["personal"]
