"""A new desktop session on a full disk, for which a limit on the size of files stands in."""

import asyncio

from installers.tour_screen import wait_for
from kite_desktop import practice
from kite_desktop.practice.http.server import Options, PracticeServer


async def test_the_tray_starts_reads_work_and_doctor_names_the_cause(desktop):
    state = desktop.user_home / "state"
    with PracticeServer(Options(moving_prices=False)) as kite:
        local = {
            "KITE_DESKTOP_HOME": str(state),
            "KITE_API_ROOT": kite.root,
            "KITE_API_KEY": practice.API_KEY,
            "KITE_ACCESS_TOKEN": kite.issue_token(),
        }
        desktop.environment |= local
        command = ("sh", "-c", 'ulimit -f 0 && exec "$0"', desktop.programs / "kite-desktop")
        tray = desktop.start(*command)
        wait_for(lambda: tray.poll() or desktop.status()["running"], "the tray to start")
        assert tray.poll() is None

        async with desktop.assistant(env=local) as assistant:
            holdings = await assistant.call("portfolio", mode="holdings")
            brief = await assistant.call("insights", mode="brief")
        doctor = await asyncio.to_thread(desktop.kite, "doctor")

    assert brief["holdings"]["count"] == len(holdings["data"]) > 0
    assert f"FAILED   Journal        Nothing can be saved in {state}: " in doctor.stdout
    assert "Free some disk space" in doctor.stdout
