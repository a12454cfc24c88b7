import asyncio
import contextlib
import json
import stat
import subprocess
import sys

import pytest

from kite_desktop.base.errors import UserError
from kite_desktop.link.connection import MOST_UNREAD_OUTPUT
from kite_desktop.link.dial import Link, NotRunning, TrayRefused, ask_running_tray
from kite_desktop.link.framing import LONGEST_LINE, encode
from kite_desktop.link.listener import GREETING_DEADLINE, Listener
from tests.support.waiting import TIMEOUT, eventually


class Tray:
    def __init__(self, home, clock):
        self.listener = Listener(home, self.serve, clock)
        self.ended, self.echoed = [], []

    async def serve(self, greeting, connection):
        await connection.answer(heard=greeting)
        match greeting["ask"]:
            case "crash":
                raise RuntimeError("a bug")
            case "wait":
                await connection.wait_closed()
            case "flood":
                for _ in range(MOST_UNREAD_OUTPUT // 2**20 + 8):
                    connection.send(b"x" * 2**20 + b"\n")
                await connection.wait_closed()
            case "echo":
                while (message := await connection.read_message()) is not None:
                    self.echoed.append(message)
                    connection.send(encode(message))
        self.ended.append(greeting["ask"])


@pytest.fixture
async def tray(home, clock):
    tray = Tray(home, clock)
    await tray.listener.start()
    yield tray
    await tray.listener.close()


@contextlib.asynccontextmanager
async def linked(home, ask=None):
    with await asyncio.to_thread(Link, home) as link:
        if ask:
            await asyncio.to_thread(link.greet, ask)
        yield link


async def exchange(link, data):
    await asyncio.to_thread(link.send, data)
    return json.loads(await asyncio.to_thread(link.read_line, TIMEOUT))


async def ask(home, what, **fields):
    return await asyncio.to_thread(ask_running_tray, home, what, **fields)


async def test_a_greeting_reaches_the_tray_and_is_answered(tray, home):
    answer = await ask(home, "show", practice=True)
    assert answer["heard"] == {"link": 1, "ask": "show", "profile": None, "practice": True}


@pytest.mark.skipif(sys.platform == "win32", reason="a pipe has no mode")
async def test_only_the_owner_can_reach_the_socket(tray, home):
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert stat.S_IMODE((home / "tray.sock").stat().st_mode) == 0o600


async def test_a_second_listener_cannot_take_over(tray, home):
    with pytest.raises(UserError, match="can't listen"):
        await Listener(home, tray.serve).start()
    assert await ask(home, "status")


async def test_another_version_is_told_what_to_do(tray, home):
    with pytest.raises(TrayRefused, match=r"different versions\. Quit Kite Desktop"):
        await ask(home, "status", link=2)


@pytest.mark.parametrize(
    "line", [b"GET / HTTP/1.1", b"[1]", b"\xff", b"x" * 2 * LONGEST_LINE], ids=range(4)
)
async def test_anything_but_a_greeting_is_refused_and_hung_up_on(tray, home, line):
    async with linked(home) as link:
        assert "not a greeting" in (await exchange(link, line + b"\n"))["error"]
        assert await asyncio.to_thread(link.read_line, TIMEOUT) is None


async def test_a_silent_connection_is_not_kept(tray, home, clock):
    async with linked(home) as link:
        await ask(home, "status")  # accepted after the silent one
        clock.advance(GREETING_DEADLINE)
        with pytest.raises(TrayRefused, match="No greeting"):
            await asyncio.to_thread(link.answer)


async def test_the_tray_keeps_the_limits_without_a_relay(tray, home):
    async with linked(home, "echo") as link:
        for params, cause in [
            (b'"%s"' % (b"x" * 2 * LONGEST_LINE), "1 MiB"),
            (b"[" * 64 + b"]" * 64, "64 levels"),
            (b'"\xff"', "UTF-8"),
        ]:
            reply = await exchange(link, b'{"id":7,"params":%s}\n' % params)
            assert reply["id"] == 7
            assert cause in reply["error"]["message"]
        assert await exchange(link, '{"price":"₹5"}\n'.encode()) == {"price": "₹5"}


async def test_a_client_that_stops_reading_is_dropped_and_stalls_nobody(tray, home):
    async with linked(home, "echo") as other, linked(home, "flood"):
        await eventually(lambda: "flood" in tray.ended)
        assert await exchange(other, b"{}\n") == {}


async def test_the_tray_learns_when_a_waiting_command_leaves(tray, home):
    async with linked(home, "wait"):
        assert not tray.ended
    await eventually(lambda: tray.ended == ["wait"])


async def test_a_bug_in_serving_ends_only_that_connection(tray, home, caplog):
    async with linked(home, "crash") as link:
        assert await asyncio.to_thread(link.read_line, TIMEOUT) is None
    assert "a bug" in caplog.text
    assert await ask(home, "status")


async def test_closing_hangs_up_and_stops_listening(tray, home):
    async with linked(home, "wait") as link:
        await tray.listener.close()
        assert await asyncio.to_thread(link.read_line, TIMEOUT) is None
    with pytest.raises(NotRunning):
        await ask(home, "status")


UNDER_QT = """
import asyncio, sys
from PySide6.QtCore import QCoreApplication
from kite_desktop.link.dial import ask_running_tray
from kite_desktop.link.listener import Listener
from kite_desktop.ui.event_loop import EventLoop

async def serve(greeting, connection):
    await connection.answer(ask=greeting["ask"] * 2)

async def main():
    listener = Listener(sys.argv[1], serve)
    await listener.start()
    answer = await asyncio.to_thread(ask_running_tray, sys.argv[1], "x" * 500_000)
    await listener.close()
    print(len(answer["ask"]))

app = QCoreApplication()
with asyncio.Runner(loop_factory=lambda: EventLoop(app)) as runner:
    runner.run(main())
"""


def test_it_serves_on_qts_event_loop(home):
    command = [sys.executable, "-c", UNDER_QT, home]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
    assert (done.stdout, done.stderr) == ("1000000\n", "")


async def test_a_backlog_on_one_connection_does_not_hold_up_another(tray, home):
    async with linked(home, "echo") as one, linked(home, "echo") as other:
        one.send(b'{"n":1}\n' * 200)
        other.send(b'{"n":2}\n' * 200)
        await eventually(lambda: len(tray.echoed) == 400)
    assert {message["n"] for message in tray.echoed[:200]} == {1, 2}
