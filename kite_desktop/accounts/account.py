"""One profile while the app runs: its login, its limits, and its line to Kite."""

import asyncio
import contextlib

from kite_desktop.accounts.credentials import Login
from kite_desktop.accounts.doubts import Doubts
from kite_desktop.accounts.policy_store import PolicyStore
from kite_desktop.accounts.session import Session
from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.accounts.vault import DamagedEntry, KeyringUnavailable, Vault
from kite_desktop.accounts.venues import Venue
from kite_desktop.base import advice
from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import LoginRequired
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.client import Kite
from kite_desktop.broker.parsed import ParsedKite
from kite_desktop.broker.quotes import Quotes
from kite_desktop.broker.rate_limiter import Limits
from kite_desktop.broker.route import Route
from kite_desktop.candles.backfill import Backfill
from kite_desktop.candles.daily import DailyCandles

_KEYRING_TIMEOUT = 5.0
_WAITING_FOR_KEYRING = "The OS keyring is waiting to be unlocked."


class NoKiteApp(LoginRequired):
    def __init__(self, profile: str) -> None:
        super().__init__(f"profile '{profile}' has no Kite app's keys")
        self.advice = advice.ADD_KEYS


class Account:
    """A running profile: its session, policy, Kite client, quotes, candles and catalog."""

    def __init__(self, name: str, venue: Venue, vault: Vault, clock: Clock, limits: Limits) -> None:
        self.name = name
        self.is_practice = name == PRACTICE
        self.venue = venue
        self.clock = clock
        self.catalog = venue.catalog
        self.kite = Kite(venue.api_root, clock, limits)
        self.parsed = ParsedKite(self.kite)
        self.quotes = Quotes(self.kite)
        self.candles = DailyCandles(venue.candle_store, self.kite, clock)
        self.backfill = Backfill(self.candles)
        self.session = Session(name, self.kite, vault, clock)
        self.policy_store = PolicyStore(name, vault, clock, venue.policy)
        self.keyring_fault: str | None = None
        self.doubts = Doubts()  # from the latest check against Kite
        self.changed: Signal[[]] = Signal()
        self.login_needed: Signal[[Account]] = Signal()  # once each time that the login is missed

        self._vault = vault
        self._route_entry = f"{name}/route"
        self._first_token = venue.first_token
        self._first_login = asyncio.Lock()
        self._has_prompted = False
        self._tasks = Tasks()
        self._restoring = self._tasks.start(self._restore())
        self._tasks.start(self.restored())  # so that the windows hear of an unanswered prompt
        self.session.changed.connect(self._on_session_changed)
        self.policy_store.changed.connect(self.changed.emit)

    @property
    def route(self) -> Route:
        return self.kite.transport.route

    @property
    def has_no_app(self) -> bool:
        """Whether it has no Kite app to log in with, and so works only from statements."""
        is_known = self._restoring.done() and not self.keyring_fault
        return is_known and not (self.session.keys or self.venue.keys)

    async def set_route(self, route: Route) -> None:
        await self._vault.write(self._route_entry, route)
        self.kite.transport.route = route
        self.changed.emit()

    async def restored(self) -> None:
        """Wait, but not for long, until what the keyring holds is in force."""
        if not (self._restoring.done() or self.keyring_fault):
            with contextlib.suppress(TimeoutError):
                async with self.clock.timeout(_KEYRING_TIMEOUT):
                    await asyncio.wait([self._restoring])
            if not self._restoring.done():
                self.keyring_fault = _WAITING_FOR_KEYRING
                self.changed.emit()

    async def unlock(self) -> None:
        """Read the keyring again if it was locked, which may prompt. Raises KeyringUnavailable."""
        if self._restoring.done() and self.keyring_fault:
            self._restoring = self._tasks.start(self._restore())
        await asyncio.shield(self._restoring)
        if self.keyring_fault:
            raise KeyringUnavailable(self.keyring_fault)

    async def current_login(self) -> Login | None:
        """The login, if any. A venue that needs no setting up logs itself in the first time."""
        await self.restored()
        if self._first_token and not self.keyring_fault:
            async with self._first_login:
                await self._log_in_by_itself()
        return self.session.login

    async def require_login(self) -> Login:
        if login := await self.current_login():
            return login
        if self.has_no_app:
            raise NoKiteApp(self.name)
        self.prompt_for_login()
        raise LoginRequired(self._why_logged_out())

    def prompt_for_login(self) -> None:
        if not self._has_prompted:
            self._has_prompted = True
            self.login_needed.emit(self)

    async def erase(self) -> None:
        await self.session.erase()
        await self.policy_store.erase()
        await self._vault.delete(self._route_entry)

    async def close(self) -> None:
        await self._tasks.cancel()
        await self.session.close()
        await self.quotes.close()
        await self.backfill.close()
        await self.kite.transport.close()

    async def _restore(self) -> None:
        # The login comes last, so that no order can go before its limits and route are known.
        try:
            await self.policy_store.restore()
            with contextlib.suppress(DamagedEntry):
                self.kite.transport.route = (
                    await self._vault.read(self._route_entry, Route) or Route()
                )
            await self.session.restore()
            self.keyring_fault = None
        except KeyringUnavailable as error:
            self.keyring_fault = str(error)
        self.changed.emit()

    async def _log_in_by_itself(self) -> None:
        if self._first_token and self.venue.keys and not self.session.keys:
            with contextlib.suppress(LoginRequired):
                token = await asyncio.to_thread(self._first_token)
                await self.session.adopt(self.venue.keys, token)
        self._first_token = None

    def _on_session_changed(self) -> None:
        if self.session.login:
            self._has_prompted = False
            self.catalog.start()
        self.changed.emit()

    def _why_logged_out(self) -> str:
        if self.keyring_fault:
            fault = self.keyring_fault.removesuffix(".")
            return f"the saved login of profile '{self.name}' can't be read. {fault}"
        if self.session.status == "expired":
            return f"the Kite session of profile '{self.name}' has ended (they all do at 06:00 IST)"
        return f"profile '{self.name}' is not logged in to Kite"
