"""Who can use the named pipe on Windows."""

import asyncio
import contextlib
import ctypes
import sys

import pytest

if sys.platform != "win32":
    pytest.skip("named pipes are Windows'", allow_module_level=True)

import win32file
import win32pipe
import win32security

from kite_desktop.base.errors import UserError
from kite_desktop.link.dial import Link, NotRunning, ask_running_tray
from kite_desktop.link.listener import Listener
from kite_desktop.link.sockets import pipe_client
from kite_desktop.link.sockets.windows_security import current_user, pipe_name
from tests.support.waiting import eventually

GUESTS = "S-1-5-32-546"
IS_WINE = hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


@pytest.fixture
async def greetings(home):
    heard = []

    async def echo(greeting, connection):
        heard.append(greeting)
        await connection.answer(**greeting)

    listener = Listener(home, echo)
    await listener.start()
    yield heard
    await listener.close()


async def test_many_commands_at_once_get_their_own_long_answers(home, greetings):
    texts = [str(number) * 200_000 for number in range(8)]
    asking = (asyncio.to_thread(ask_running_tray, home, "status", text=text) for text in texts)
    assert [answer["text"] for answer in await asyncio.gather(*asking)] == texts


async def test_only_its_owner_is_admitted(home, greetings):
    access, mode = win32file.GENERIC_READ, win32file.OPEN_EXISTING
    wanted = win32security.OWNER_SECURITY_INFORMATION | win32security.DACL_SECURITY_INFORMATION
    pipe = win32file.CreateFile(pipe_name(str(home)), access, 0, None, mode, 0, None)
    with contextlib.closing(pipe):
        descriptor = win32security.GetSecurityInfo(pipe, win32security.SE_KERNEL_OBJECT, wanted)

    text = win32security.ConvertSidToStringSid
    rules = descriptor.GetSecurityDescriptorDacl()
    admitted = [text(rules.GetAce(number)[2]) for number in range(rules.GetAceCount())]
    assert admitted == [text(descriptor.GetSecurityDescriptorOwner())] == [current_user()]


async def test_another_users_pipe_is_told_nothing(home, greetings, monkeypatch):
    monkeypatch.setattr(pipe_client, "current_user", lambda: GUESTS)
    with pytest.raises(UserError, match="belongs to another user"):
        await asyncio.to_thread(ask_running_tray, home, "status")
    assert not greetings


@pytest.mark.skipif(not IS_WINE, reason="Windows lets nobody make a pipe in another's name")
def test_a_pipe_that_another_user_made_first_is_refused(home):
    security = win32security.SECURITY_ATTRIBUTES()
    security.SECURITY_DESCRIPTOR = (
        win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            f"O:{GUESTS}D:(A;;GA;;;WD)", win32security.SDDL_REVISION_1
        )
    )
    name, duplex = pipe_name(str(home)), win32pipe.PIPE_ACCESS_DUPLEX
    with (
        contextlib.closing(win32pipe.CreateNamedPipe(name, duplex, 0, 1, 0, 0, 0, security)),
        pytest.raises(UserError, match="belongs to another user"),
    ):
        Link(home)


@pytest.mark.skipif(IS_WINE, reason="Wine 8 ignores FILE_FLAG_FIRST_PIPE_INSTANCE")
async def test_a_tray_never_joins_a_pipe_that_exists(home, greetings):
    with pytest.raises(UserError, match="can't listen"):
        await Listener(home, None).start()


async def test_the_name_is_given_up_on_closing(home):
    listener = Listener(home, None)
    await listener.start()
    await listener.close()

    def is_gone():
        try:
            Link(home).close()
        except NotRunning:
            return True

    await eventually(is_gone)
