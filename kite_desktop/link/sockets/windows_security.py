"""Who may use the named pipe on Windows, where pipes' names are shared by every user."""

import ctypes
import hashlib
import os
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_TOKEN_USER = 1
_CURRENT_PROCESS_TOKEN = wintypes.HANDLE(-4)
_LARGEST_TOKEN_USER = 128  # a pointer, some flags and a SID of at most 68 bytes
_KERNEL_OBJECT = 6
_OWNER_INFORMATION = 1
_SDDL_REVISION = 1

_advapi = ctypes.WinDLL("advapi32", use_last_error=True)
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)


class SecurityAttributes(ctypes.Structure):
    _fields_ = (
        ("length", wintypes.DWORD),
        ("descriptor", wintypes.LPVOID),
        ("inherit_handle", wintypes.BOOL),
    )


def pipe_name(folder: str) -> str:
    digest = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(folder)))).hexdigest()
    return rf"\\.\pipe\kite-desktop-{digest[:32]}"


def current_user() -> str:
    """Our SID, as text."""
    user = ctypes.create_string_buffer(_LARGEST_TOKEN_USER)
    length = wintypes.DWORD()
    _check(
        _advapi.GetTokenInformation(
            _CURRENT_PROCESS_TOKEN, _TOKEN_USER, user, len(user), ctypes.byref(length)
        )
    )
    return _sid_text(wintypes.LPVOID.from_buffer(user))


def owner_of(handle: int) -> str:
    owner, descriptor = wintypes.LPVOID(), wintypes.LPVOID()
    if error := _advapi.GetSecurityInfo(
        wintypes.HANDLE(handle),
        _KERNEL_OBJECT,
        _OWNER_INFORMATION,
        ctypes.byref(owner),
        None,
        None,
        None,
        ctypes.byref(descriptor),
    ):
        raise ctypes.WinError(error)
    try:
        return _sid_text(owner)
    finally:
        _kernel.LocalFree(descriptor)


def owner_only() -> SecurityAttributes:
    """Attributes that admit this user and nobody else. Their descriptor is never freed."""
    user = current_user()
    descriptor = wintypes.LPVOID()
    # The owner is named because an elevated process would otherwise name Administrators.
    _check(
        _advapi.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            f"O:{user}D:P(A;;GA;;;{user})", _SDDL_REVISION, ctypes.byref(descriptor), None
        )
    )
    return SecurityAttributes(ctypes.sizeof(SecurityAttributes), descriptor, False)


def _sid_text(sid: wintypes.LPVOID) -> str:
    text = wintypes.LPWSTR()
    _check(_advapi.ConvertSidToStringSidW(sid, ctypes.byref(text)))
    try:
        return str(text.value)
    finally:
        _kernel.LocalFree(text)


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
