"""The Kite that a profile talks to: Zerodha's, the practice one, or another on this machine."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from pydantic import ValidationError

from kite_desktop import practice
from kite_desktop.accounts.credentials import AppKeys
from kite_desktop.accounts.policy import Policy
from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.arguments.types import describe_faults
from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import UserError
from kite_desktop.base.local_server_guard import local_kite_variables
from kite_desktop.candles.store import CandleStore
from kite_desktop.catalog.catalog import Catalog

if TYPE_CHECKING:
    from kite_desktop.practice.http.server import PracticeServer


class Roots(NamedTuple):
    """The base URLs of a Kite's API and website."""

    api: str
    web: str


ZERODHA = Roots("https://api.kite.trade", "https://kite.zerodha.com")


@dataclass(frozen=True)
class Venue:
    """One Kite that a profile can talk to, with its instrument catalog and its stored candles."""

    api_root: str
    web_root: str
    order_book_url: str
    catalog: Catalog
    candle_store: CandleStore
    # The next three are for venues that need no setting up.
    keys: AppKeys | None = None
    first_token: Callable[[], str] | None = None
    policy: Policy | None = None


@dataclass(frozen=True)
class LocalKite:
    """A Kite-compatible server on loopback that stands in for every other venue."""

    root: str
    api_key: str
    access_token: str = field(repr=False)
    policy: Policy = field(default_factory=Policy)

    @classmethod
    def from_environment(cls) -> Self | None:
        """The server that KITE_API_ROOT names, or None in ordinary use.

        Raises UserError if the variables are unsafe or malformed.
        """
        if not (found := local_kite_variables()):
            return None
        try:
            policy = Policy.model_validate_json(found.get("KITE_POLICY", "{}"))
        except ValidationError as error:
            raise UserError(
                f"KITE_POLICY can't be used: {'; '.join(describe_faults(error))}."
            ) from None
        root = found["KITE_API_ROOT"].rstrip("/")
        return cls(root, found["KITE_API_KEY"], found["KITE_ACCESS_TOKEN"], policy)


class Venues:
    """The venue for each profile. It owns the catalogs, candle stores and practice server."""

    def __init__(
        self,
        folder: Path,
        clock: Clock,
        redirect_url: Callable[[], str],
        local: LocalKite | None,
        zerodha: Roots,
    ) -> None:
        self._folder = folder
        self._clock = clock
        self._redirect_url = redirect_url
        self._local = local
        self._zerodha = zerodha
        self._catalogs: dict[str, Catalog] = {}
        self._candle_stores: dict[str, CandleStore] = {}
        self._practice: asyncio.Task[PracticeServer] | None = None

    async def open(self, profile: str) -> Venue:
        if local := self._local:
            keys = AppKeys(api_key=local.api_key, api_secret="")
            return self._local_venue(
                "local", local.root, keys, lambda: local.access_token, local.policy
            )
        if profile == PRACTICE:
            server = await self._practice_server()
            keys = AppKeys(api_key=practice.API_KEY, api_secret=practice.API_SECRET)
            return self._local_venue(PRACTICE, server.root, keys, server.issue_token, Policy())
        api, web = self._zerodha
        return Venue(api, web, f"{web}/orders", self._catalog("kite", api), self._candles("kite"))

    async def close(self) -> None:
        for catalog in self._catalogs.values():
            await catalog.close()
        for store in self._candle_stores.values():
            await store.close()
        if self._practice:
            await asyncio.to_thread((await self._practice_server()).stop)

    async def _practice_server(self) -> "PracticeServer":
        """The practice server, started on first use.

        Its thread starts even if the caller is cancelled, and there must be only one.
        """
        if not self._practice:
            self._practice = asyncio.create_task(asyncio.to_thread(self._start_practice))
        try:
            return await asyncio.shield(self._practice)
        except Exception:
            self._practice = None
            raise

    def _local_venue(
        self, name: str, root: str, keys: AppKeys, first_token: Callable[[], str], policy: Policy
    ) -> Venue:
        catalog, candles = self._catalog(name, root), self._candles(name)
        return Venue(root, root, f"{root}/web/orders", catalog, candles, keys, first_token, policy)

    def _catalog(self, name: str, root: str) -> Catalog:
        if name not in self._catalogs:
            self._catalogs[name] = Catalog(self._folder / "catalogs" / name, root, self._clock)
        return self._catalogs[name]

    def _candles(self, name: str) -> CandleStore:
        if name not in self._candle_stores:
            self._candle_stores[name] = CandleStore(self._folder / f"candles-{name}.sqlite3")
        return self._candle_stores[name]

    def _start_practice(self) -> "PracticeServer":
        # Most people never need it.
        from kite_desktop.practice.http.server import Options, PracticeServer

        options = Options(state_file=self._folder / "practice.json")
        server = PracticeServer(options, clock=self._clock, redirect_url=self._redirect_url)
        server.start()
        return server
