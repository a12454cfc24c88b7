"""Whether the screen is locked, asked of the system at the moment that it matters."""

import asyncio
import ctypes
import sys


async def is_locked(timeout: float = 1.0) -> bool:
    """Whether the screen is locked: False with no lock to ask about, True with no answer in time.

    Wrongly hiding an amount costs less than wrongly showing one.
    """
    try:
        async with asyncio.timeout(timeout):
            return await _ask()
    except TimeoutError:
        return True


if sys.platform == "win32":

    class _SessionInfo(ctypes.Structure):
        """The start of WTSINFOEXW, whose union is aligned to eight bytes."""

        _fields_ = (
            ("level", ctypes.c_uint32),
            ("padding", ctypes.c_uint32),
            ("session_id", ctypes.c_uint32),
            ("state", ctypes.c_int32),
            ("flags", ctypes.c_int32),
        )

    async def _ask() -> bool:
        return await asyncio.to_thread(_session_is_locked)

    def _session_is_locked() -> bool:
        this_server, this_session, extended_info, locked = None, -1, 25, 0
        sessions = ctypes.WinDLL("wtsapi32")
        info, size = ctypes.POINTER(_SessionInfo)(), ctypes.c_uint32()
        if not sessions.WTSQuerySessionInformationW(
            this_server, this_session, extended_info, ctypes.byref(info), ctypes.byref(size)
        ):
            return False
        try:
            return bool(info.contents.flags == locked)
        finally:
            sessions.WTSFreeMemory(info)

elif sys.platform == "darwin":

    async def _ask() -> bool:
        return await asyncio.to_thread(_session_is_locked)

    def _session_is_locked() -> bool:
        graphics, core = (
            ctypes.CDLL(f"/System/Library/Frameworks/{name}.framework/{name}")
            for name in ("CoreGraphics", "CoreFoundation")
        )
        pointer, utf8 = ctypes.c_void_p, 0x08000100
        graphics.CGSessionCopyCurrentDictionary.restype = pointer
        core.CFStringCreateWithCString.restype = pointer
        core.CFDictionaryGetValue.restype = pointer
        core.CFBooleanGetValue.restype = ctypes.c_bool

        if not (session := pointer(graphics.CGSessionCopyCurrentDictionary())):
            return False
        key = pointer(core.CFStringCreateWithCString(None, b"CGSSessionScreenIsLocked", utf8))
        try:
            # An unlocked session has no such key.
            value = pointer(core.CFDictionaryGetValue(session, key))
            return bool(value and core.CFBooleanGetValue(value))
        finally:
            core.CFRelease(key)
            core.CFRelease(session)

else:
    from jeepney import DBusAddress, Message, MessageFlag, Properties, new_method_call
    from jeepney.io.asyncio import open_dbus_router
    from jeepney.io.common import RouterClosed

    _LOGIND_SESSION = DBusAddress(
        "/org/freedesktop/login1/session/auto",
        "org.freedesktop.login1",
        "org.freedesktop.login1.Session",
    )
    _SCREENSAVERS = [
        DBusAddress(f"/org/{desktop}/ScreenSaver", name := f"org.{desktop}.ScreenSaver", name)
        for desktop in ("freedesktop", "gnome", "cinnamon", "mate", "xfce")
    ]

    async def _ask() -> bool:
        locked_hint = [Properties(_LOGIND_SESSION).get("LockedHint")]
        active = [new_method_call(screensaver, "GetActive") for screensaver in _SCREENSAVERS]
        return await _any_true("SYSTEM", locked_hint) or await _any_true("SESSION", active)

    async def _any_true(bus: str, questions: list[Message]) -> bool:
        """Whether any of these D-Bus calls answers true. A missing bus or service says no."""
        try:
            async with open_dbus_router(bus) as router:
                for question in questions:
                    question.header.flags |= MessageFlag.no_auto_start
                    reply = await router.send_and_get_reply(question)
                    if reply.body in [(True,), (("b", True),)]:
                        return True
        # Between them: no address, an address of an unknown kind, a refusal and a hang-up.
        except (KeyError, RuntimeError, OSError, ValueError, EOFError, RouterClosed):
            pass
        return False
