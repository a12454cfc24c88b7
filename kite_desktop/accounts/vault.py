"""Versioned entries in the OS keyring, or in memory where there is none. Never in a file."""

import asyncio
import json
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

from kite_desktop.base.errors import UserError

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

_FORMAT = 2  # it added keys that have defaults, so format 1 reads as it is


class KeyringUnavailable(UserError):
    """The keyring is locked or refused us. What it holds is unknown, so don't overwrite it."""


class DamagedEntry(UserError):
    """A keyring entry that can't be understood."""


class Keyring(Protocol):
    """The part of a `keyring` backend that the vault uses."""

    def get_password(self, service: str, username: str) -> str | None: ...
    def set_password(self, service: str, username: str, password: str) -> None: ...
    def delete_password(self, service: str, username: str) -> None: ...


class MemoryKeyring:
    """The stand-in where the OS has no keyring. Its entries end with the process."""

    def __init__(self) -> None:
        self.entries: dict[tuple[str, str], str] = {}

    def get_password(self, service: str, username: str) -> str | None:
        return self.entries.get((service, username))

    def set_password(self, service: str, username: str, password: str) -> None:
        self.entries[service, username] = password

    def delete_password(self, service: str, username: str) -> None:
        del self.entries[service, username]


def system_keyring() -> Keyring | None:
    """This OS's own keyring. `keyring`'s discovery is skipped: a config file can redirect it."""
    if sys.platform == "win32":
        from kite_desktop.accounts.windows_keyring import WindowsKeyring as Backend
    elif sys.platform == "darwin":
        from keyring.backends.macOS import Keyring as Backend
    else:
        from keyring.backends.SecretService import Keyring as Backend
    return Backend() if Backend.viable else None  # type: ignore[no-untyped-call]


class Vault:
    """The store of secrets and limits, as models in the keyring.

    Calls run in order on one thread. Any of them may wait on the OS's unlock prompt.
    """

    def __init__(self, namespace: str, open_keyring: Callable[[], Keyring | None]) -> None:
        self.in_keyring = True  # until we have looked
        self._namespace = namespace
        self._open_keyring = open_keyring
        self._keyring: Keyring | None = None
        self._jobs: SimpleQueue[tuple[Callable[[Keyring], Any], Future[Any]] | None] = SimpleQueue()
        # A daemon, so that an unanswered unlock prompt can't keep the app from quitting.
        threading.Thread(target=self._work, name="keyring", daemon=True).start()

    async def read(self, name: str, model: type[M]) -> M | None:
        text = await self._call(lambda keyring: keyring.get_password(*self._address(name)))
        if text is None:
            return None
        try:
            entry = json.loads(text)
            if entry["format"] > _FORMAT:
                raise KeyringUnavailable(f"A newer Kite Desktop saved '{name}'. Upgrade this one.")
            return model.model_validate(entry["value"])
        except (ValueError, KeyError, TypeError):
            # Not chained: a validation error quotes the value.
            raise DamagedEntry(f"The keyring entry '{name}' is damaged.") from None

    async def write(self, name: str, value: BaseModel) -> None:
        text = json.dumps({"format": _FORMAT, "value": value.model_dump(mode="json")})
        await self._call(lambda keyring: keyring.set_password(*self._address(name), text))

    async def delete(self, name: str) -> None:
        def delete_if_present(keyring: Keyring) -> None:
            if keyring.get_password(*self._address(name)) is not None:
                keyring.delete_password(*self._address(name))

        await self._call(delete_if_present)

    def close(self) -> None:
        self._jobs.put(None)

    def _address(self, name: str) -> tuple[str, str]:
        # Windows keeps one credential to a service, so each entry is a service of its own.
        return f"Kite Desktop {name} ({self._namespace})", "kite-desktop"

    async def _call(self, job: Callable[[Keyring], T]) -> T:
        result: Future[T] = Future()
        self._jobs.put((job, result))
        return await asyncio.shield(asyncio.wrap_future(result))

    def _work(self) -> None:
        for job, result in iter(self._jobs.get, None):
            try:
                if self._keyring is None:
                    found = self._open_keyring()
                    self.in_keyring = found is not None
                    self._keyring = found or MemoryKeyring()
                result.set_result(job(self._keyring))
            except Exception as error:  # each OS's keyring has errors of its own
                cause = f"The OS keyring is locked or refused access ({type(error).__name__})."
                result.set_exception(KeyringUnavailable(f"{cause} Unlock it and try again."))
