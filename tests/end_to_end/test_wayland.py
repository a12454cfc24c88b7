"""The main job under sway, where a new window takes the keyboard and can't come out on top."""

import asyncio

import pytest

from installers.tour_screen import wait_for
from tests.end_to_end.test_main_job import read_and_trade
from tests.support.assistant import RESTING_BUY, error_of
from tests.support.wayland import WaylandDesktop

STRAY_KEYS = (
    *("and so on", "-k", "Return", "-k", "Escape", "-k", "Tab", "-k", "space"),
    *("-M", "ctrl", "-M", "shift", "-k", "Return"),
)


@pytest.mark.parametrize("shell", ["xdg_shell", "xwayland"])
async def test_under_sway(home, shell):
    with WaylandDesktop(home, is_native=shell == "xdg_shell") as desktop:
        desktop.start_tray("--practice", "--background")
        wait_for(lambda: desktop.status()["authenticated"], "the login")
        desktop.start("foot", "--title=Chat", "cat")
        desktop.window("Chat")

        async with desktop.assistant() as assistant:
            await type_on_as_a_dialog_opens(desktop, assistant, shell)
            await stay_in_a_full_screen_window(desktop, assistant)
        await read_and_trade(desktop)
        wait_for(lambda: not waiting(desktop), "every dialog's notification to go")


async def type_on_as_a_dialog_opens(desktop, assistant, shell):
    call = assistant.begin("orders", mode="place", **RESTING_BUY | {"quantity": 3})
    dialog = await asyncio.to_thread(desktop.window, "Approve")
    assert dialog["shell"] == shell
    wait_for(lambda: desktop.window("Approve")["focused"], "the dialog to take the keyboard")

    for _ in range(3):  # on past the moment that it arms
        desktop.type(*STRAY_KEYS)

    assert [it["id"] for it in desktop.windows("Approve")] == [dialog["id"]]
    assert (await assistant.call("orders", mode="list"))["data"] == []
    desktop.escape()
    assert "[not_accepted]" in error_of(await call)


async def stay_in_a_full_screen_window(desktop, assistant):
    desktop.command('[title="Chat"] fullscreen enable')
    call = assistant.begin("orders", mode="place", **RESTING_BUY | {"quantity": 4})
    await asyncio.to_thread(desktop.window, "Approve")

    wait_for(lambda: waiting(desktop) == ["Buy 4 INFY"], "one notification")

    desktop.command('[title="Chat"] fullscreen disable')
    desktop.escape()
    assert "[not_accepted]" in error_of(await call)
    wait_for(lambda: not waiting(desktop), "it to be withdrawn")


def waiting(desktop):
    return [body for title, body in desktop.notifications() if title == "An approval is waiting"]
