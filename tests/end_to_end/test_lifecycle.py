"""How the real tray starts, stops and comes back."""

import asyncio
import signal
import stat
import subprocess

from installers.tour_screen import TIMEOUT, wait_for
from kite_desktop import practice
from kite_desktop.practice.http.server import PracticeServer
from tests.support.assistant import RESTING_BUY, error_of, value_of
from tests.support.faults import Wire


async def test_five_clients_at_once_share_one_tray_and_one_rate_limit(desktop):
    wire = Wire()
    with PracticeServer(wrap=wire) as kite:
        local = {
            "KITE_API_ROOT": kite.root,
            "KITE_API_KEY": practice.API_KEY,
            "KITE_ACCESS_TOKEN": kite.issue_token(),
            "KITE_DESKTOP_HOME": str(desktop.user_home / "other"),
        }

        async def ask_for_a_price():
            async with desktop.assistant(env=local) as assistant:
                return await assistant.call("market", mode="ltp", instruments=["NSE:INFY"])

        answers = await asyncio.gather(*(ask_for_a_price() for _ in range(5)))

    assert all(answer["data"]["NSE:INFY"]["last_price"] for answer in answers)
    assert len(desktop.trays()) == 1
    assert 429 not in [request.status for request in wire.requests]


def test_a_relay_answers_and_then_exits_at_the_end_of_its_input(desktop):
    hello = (
        '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",'
        '"capabilities":{},"clientInfo":{"name":"shell","version":"1"}}}\n'
    )
    bare = {"HOME": str(desktop.user_home), "PATH": "/usr/bin:/bin"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    relay = desktop.start(desktop.programs / "kite", "mcp", env=bare, **pipes)

    (line,) = relay.communicate(hello, TIMEOUT)[0].splitlines()

    assert '"kite-desktop"' in line
    assert relay.returncode == 0
    assert stat.S_IMODE(desktop.state.stat().st_mode) == 0o700
    (socket,) = (path for path in desktop.state.iterdir() if path.is_socket())
    assert socket.stat().st_mode & 0o077 == 0


async def test_a_client_outlives_a_killed_tray_and_brings_it_back_on_the_same_desktop(desktop):
    tray = desktop.start_tray("--practice")
    async with desktop.assistant(mode="legacy") as assistant:
        lost = assistant.begin("orders", mode="place", **RESTING_BUY)
        await asyncio.to_thread(desktop.screen.window, "^Approve")
        tray.kill()
        assert error_of(await lost).startswith("Order outcome unknown")

        assert (await assistant.call("orders", mode="list"))["data"] == []
        placing = assistant.begin("orders", mode="place", **RESTING_BUY)
        await asyncio.to_thread(desktop.approve)
        assert value_of(await placing)["order_id"]


async def test_sigterm_withdraws_an_open_dialog_and_exits_cleanly(desktop):
    tray = desktop.start_tray("--practice")
    async with desktop.assistant() as assistant:
        call = assistant.begin("orders", mode="place", **RESTING_BUY)
        await asyncio.to_thread(desktop.screen.window, "^Approve")

        tray.send_signal(signal.SIGTERM)

        assert error_of(await call).startswith("Trade approval failed [cancelled]")
    assert tray.wait(TIMEOUT) == 0
    assert desktop.kite("status").returncode == 3


async def test_without_a_display_it_only_reads_until_a_launch_with_one_takes_over(desktop):
    async with desktop.assistant() as assistant:
        assert (await assistant.call("portfolio", mode="holdings"))["data"]
        assert "[no_display]" in await assistant.error("orders", mode="place", **RESTING_BUY)
        assert desktop.status()["secrets"] == "memory"

        tray = desktop.start(desktop.programs / "kite-desktop", "--practice")
        desktop.screen.window("^Kite Desktop")
        assert [process.pid for process in desktop.trays()] == [tray.pid]

        placing = assistant.begin("orders", mode="place", **RESTING_BUY)
        await asyncio.to_thread(desktop.approve)
        assert value_of(await placing)["order_id"]


def test_a_second_launch_shows_the_first_ones_window(desktop):
    first = desktop.start_tray("--practice")
    desktop.screen.window("^Kite Desktop").focus()
    desktop.screen.press("alt+F4")
    wait_for(lambda: not desktop.screen.windows("^Kite Desktop"), "the window to close")

    assert desktop.start(desktop.programs / "kite-desktop").wait(TIMEOUT) == 0

    assert desktop.screen.window("Kite Desktop")
    assert [process.pid for process in desktop.trays()] == [first.pid]


def test_a_locked_keyring_is_named_as_the_cause(desktop):
    tray = desktop.start_tray("--practice")
    wait_for(lambda: desktop.status()["authenticated"], "the login")
    tray.terminate()
    tray.wait(TIMEOUT)
    send = ["dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets"]
    secrets = "/org/freedesktop/secrets"
    lock = ["org.freedesktop.Secret.Service.Lock", f"array:objpath:{secrets}/collection/login"]
    assert desktop.start(*send, secrets, *lock, stdout=subprocess.DEVNULL).wait(TIMEOUT) == 0

    desktop.start_tray("--background")
    login = desktop.kite("login")

    assert login.returncode == 1
    assert "keyring is locked" in login.stderr
