"""A profile's keys and its daily login: starting it, keeping it across restarts, and ending it."""

import asyncio
import contextlib
import secrets
from typing import Literal

from kite_desktop.accounts.credentials import SESSIONS_END_AT, AppKeys, Login
from kite_desktop.accounts.vault import DamagedEntry, KeyringUnavailable, Vault
from kite_desktop.base.clock import Clock, next_occurrence
from kite_desktop.base.errors import UserError
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.base.text import plain
from kite_desktop.broker.client import Kite
from kite_desktop.broker.errors import KiteError, Refused, TokenRefused
from kite_desktop.broker.models.row import Row

Status = Literal["authenticated", "expired", "terminated", "not_authenticated"]


class LoginFailed(UserError):
    pass


class KeysNeeded(LoginFailed):
    """The app's key and secret are missing or wrong."""


class Session:
    """A profile's app keys and its current login."""

    def __init__(self, profile: str, kite: Kite, vault: Vault, clock: Clock) -> None:
        self.keys: AppKeys | None = None
        self.latest: Login | None = None  # kept after it ends, to say what became of it
        self.changed: Signal[[]] = Signal()
        self._profile = profile
        self._keys_entry, self._login_entry = f"{profile}/keys", f"{profile}/login"
        self._kite = kite
        self._vault = vault
        self._clock = clock
        self._ended: Status | None = "not_authenticated"
        self._tasks = Tasks()
        self._expiry: asyncio.Task[None] | None = None
        kite.token_refused.connect(self._expire)

    @property
    def status(self) -> Status:
        # After a sleep, a call can arrive before the expiry timer fires.
        if not self._ended and self.latest and self._clock.now() >= self.latest.expires_at:
            self._expire()
        return self._ended or "authenticated"

    @property
    def login(self) -> Login | None:
        return self.latest if self.status == "authenticated" else None

    async def restore(self) -> None:
        """Read the keys and the login from the keyring.

        Raises KeyringUnavailable, in which case it can be called again.
        """
        with contextlib.suppress(DamagedEntry):  # the person is asked for the keys, or to log in
            self.keys = await self._vault.read(self._keys_entry, AppKeys)
            if self.keys and (login := await self._vault.read(self._login_entry, Login)):
                self._begin(self.keys, login)

    async def set_keys(self, keys: AppKeys) -> None:
        """Store new app keys.

        The profile stays tied to its user. Another app's key ends the login.
        """
        if self.keys:
            keys = keys.model_copy(update={"user_id": self.keys.user_id})
            if keys.api_key != self.keys.api_key:
                await self.log_out()
        await self._vault.write(self._keys_entry, keys)
        self.keys = keys
        self.changed.emit()

    async def complete_login(self, request_token: str) -> Login:
        """Exchange the redirect's request token for a login.

        Raises LoginFailed or KeyringUnavailable.
        """
        keys = self.require_keys()
        try:
            reply = await self._kite.create_session(keys.api_key, keys.api_secret, request_token)
        except KiteError as error:
            raise _login_failure(error) from None
        return await self._accept(keys, reply["access_token"], reply)

    async def adopt(self, keys: AppKeys, access_token: str) -> Login:
        """Log in with a token that was issued elsewhere, once Kite has said whose it is."""
        self._kite.use_token(keys.api_key, access_token)
        return await self._accept(keys, access_token, await self._kite.profile())

    async def log_out(self) -> bool:
        """End the login, and say whether there was one. It ends even if Kite can't be told."""
        login, keys = self.login, self.keys
        if not (login and keys):
            return False
        self._end("terminated")
        forgetting = self._tasks.start(self._forget_stored_login())
        with contextlib.suppress(KiteError):
            await self._kite.end_session(keys.api_key, login.access_token)
        await asyncio.shield(forgetting)
        return True

    def require_keys(self) -> AppKeys:
        if not (self.keys and self.keys.api_secret):
            raise KeysNeeded(
                f"Profile '{self._profile}' has no API key and secret. "
                "Enter them in the Kite Desktop window."
            )
        return self.keys

    async def erase(self) -> None:
        await self.log_out()
        await self._vault.delete(self._login_entry)
        await self._vault.delete(self._keys_entry)
        self.keys = None  # or a login page that is still open would store them again

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _accept(self, keys: AppKeys, access_token: str, user: Row) -> Login:
        user_id = plain(user.get("user_id") or "", 40)
        if not user_id:
            raise LoginFailed("Kite did not say whose login this is. Try again.")
        if keys.user_id not in (None, user_id):
            raise LoginFailed(
                f"Profile '{self._profile}' belongs to Kite user {keys.user_id}, but you logged in "
                f"as {user_id}. Log in as {keys.user_id}, or add a profile for {user_id}."
            )
        now = self._clock.now()
        login = Login(
            id=secrets.token_hex(8),
            access_token=access_token,
            user_id=user_id,
            user_name=plain(user.get("user_name") or user_id, 80),
            created_at=now.replace(microsecond=0),
            expires_at=next_occurrence(SESSIONS_END_AT, now),
        )
        keys = keys.model_copy(update={"user_id": user_id})
        await self._vault.write(self._keys_entry, keys)
        await self._vault.write(self._login_entry, login)
        self.keys = keys
        self._begin(keys, login)
        return login

    def _begin(self, keys: AppKeys, login: Login) -> None:
        self._kite.use_token(keys.api_key, login.access_token)
        self.latest, self._ended = login, None
        if self._expiry:
            self._expiry.cancel()
        self._expiry = self._tasks.start(self._expire_on_time(login))
        self.changed.emit()

    async def _expire_on_time(self, login: Login) -> None:
        await self._clock.sleep_until(login.expires_at)
        self._expire()

    def _expire(self) -> None:
        if not self._ended:
            self._end("expired")
            self._tasks.start(self._forget_stored_login())

    def _end(self, status: Status) -> None:
        self._ended = status
        self._kite.forget_token()
        self.changed.emit()

    async def _forget_stored_login(self) -> None:
        with contextlib.suppress(KeyringUnavailable):  # Kite will refuse the token anyway
            await self._vault.delete(self._login_entry)


def _login_failure(error: KiteError) -> LoginFailed:
    if isinstance(error, Refused) and "checksum" in error.reason.lower():
        return KeysNeeded(
            "Kite says that the API secret is wrong. Copy it again from developers.kite.trade "
            "into the Kite Desktop window, then log in."
        )
    if isinstance(error, TokenRefused):
        return LoginFailed(f"Kite did not accept the login: {error.reason} Log in again.")
    return LoginFailed(str(error))
