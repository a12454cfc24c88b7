"""The profiles: opening, adding and removing them, and choosing the default."""

import asyncio
import itertools

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.credentials import AppKeys
from kite_desktop.accounts.policy import Policy
from kite_desktop.accounts.settings import PRACTICE, PROFILE_NAME, Settings, choose_profile
from kite_desktop.accounts.vault import Vault
from kite_desktop.accounts.venues import Venues
from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.signals import Signal
from kite_desktop.broker.rate_limiter import Limits

LOCAL_PROFILE = "default"


class Profiles:
    """Every profile by name, each opened as an `Account` when it is first wanted."""

    def __init__(
        self,
        settings: Settings,
        venues: Venues,
        vault: Vault,
        clock: Clock,
        limits: Limits,
        *,
        is_fixed: bool,
    ) -> None:
        self.is_fixed = is_fixed  # one in-memory profile, against a Kite on this machine
        self.accounts: dict[str, Account] = {}  # those opened so far; `practice` opens on first use
        self.opened: Signal[[Account]] = Signal()
        self.changed: Signal[[]] = Signal()  # the list, the default, or anything in an account
        self._settings = settings
        self._venues = venues
        self._vault = vault
        self._clock = clock
        self._limits = limits
        self._opening = asyncio.Lock()
        self._adding = asyncio.Lock()

    @property
    def names(self) -> list[str]:
        return [LOCAL_PROFILE] if self.is_fixed else self._settings.profile_names

    @property
    def default(self) -> str:
        return LOCAL_PROFILE if self.is_fixed else self._settings.resolve_profile(None)

    @property
    def is_first_run(self) -> bool:
        """Whether the person has yet to be welcomed, and has set nothing up."""
        return not (self._settings.welcomed or self._settings.profiles or self.is_fixed)

    @property
    def unused_name(self) -> str:
        names = itertools.chain(["personal"], (f"account-{n}" for n in itertools.count(2)))
        return next(name for name in names if name not in self.names)

    async def open(self, name: str | None = None) -> Account:
        """The named profile, or the default. Raises InvalidInput, listing the known ones."""
        name = self.default if name is None else choose_profile(name, self.names)
        if name not in self.accounts:
            async with self._opening:
                if name not in self.accounts:
                    self._adopt(await self._build(name))
        return self.accounts[name]

    async def add(self, name: str, api_key: str, api_secret: str) -> Account:
        """Add a profile from values as they were typed. Raises UserError, with nothing added."""
        async with self._adding:  # a second click must find the first one's profile
            return await self._add(
                self._check_new_name(name), AppKeys.from_typed(api_key, api_secret)
            )

    async def add_without_keys(self, name: str) -> Account:
        """Add a profile that works from imported statements. Keys can be set later."""
        async with self._adding:
            return await self._add(self._check_new_name(name), None)

    async def remove(self, name: str) -> None:
        """Log it out and erase its keys and limits. Its journal entries and its history stay."""
        name = choose_profile(name, self.names)
        if self.is_fixed or name == PRACTICE:
            raise InvalidInput(f"The profile '{name}' can't be removed.")
        account = await self.open(name)
        await account.erase()
        self._settings.forget_profile(name)
        del self.accounts[name]
        await account.close()
        await self._save()

    async def set_default(self, name: str) -> None:
        if (name := choose_profile(name, self.names)) not in self._settings.profiles:
            raise InvalidInput("Only a profile with its own Kite app can be made the default.")
        self._settings.default_profile = name
        await self._save()

    async def close(self) -> None:
        for account in self.accounts.values():
            await account.close()

    async def _add(self, name: str, keys: AppKeys | None) -> Account:
        account = await self._build(name)
        try:
            await account.unlock()
            # Limits left in the keyring by a lost settings file still hold.
            if account.session.keys is None:
                await account.policy_store.change(**dict(Policy()))
            if keys:
                await account.session.set_keys(keys)
            self._settings.profiles = [*self._settings.profiles, name]
            await self._save()
        except BaseException:
            self._settings.forget_profile(name)
            await account.close()
            raise
        self._adopt(account)
        return account

    def _check_new_name(self, typed: str) -> str:
        name = typed.strip().lower()
        if self.is_fixed:
            raise InvalidInput("Profiles can't be added while KITE_API_ROOT is set.")
        if not PROFILE_NAME.fullmatch(name):
            raise InvalidInput(
                "A profile's name is up to 32 letters, digits, hyphens or underscores, "
                "such as 'personal' or 'huf'."
            )
        if name in self.names:
            raise InvalidInput(f"There is already a profile named '{name}'.")
        return name

    async def _build(self, name: str) -> Account:
        return Account(name, await self._venues.open(name), self._vault, self._clock, self._limits)

    def _adopt(self, account: Account) -> None:
        self.accounts[account.name] = account
        account.changed.connect(self.changed.emit)
        self.opened.emit(account)
        self.changed.emit()

    async def _save(self) -> None:
        await asyncio.to_thread(self._settings.save)
        self.changed.emit()
