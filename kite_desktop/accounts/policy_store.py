"""A profile's policy and the day's usage, kept in the keyring where no file edit reaches them."""

import asyncio
from decimal import Decimal

from kite_desktop.accounts.policy import Policy, Usage
from kite_desktop.accounts.vault import DamagedEntry, Vault
from kite_desktop.base.clock import Clock
from kite_desktop.base.signals import Signal

_UNREADABLE = Policy(paused=True)


class PolicyStore:
    """A profile's policy and usage, read from the keyring once and written through to it."""

    def __init__(self, profile: str, vault: Vault, clock: Clock, fallback: Policy | None) -> None:
        """`fallback` applies when no policy is stored. Without one, the profile starts paused."""
        self.policy = fallback or _UNREADABLE
        self.changed: Signal[[]] = Signal()
        self._policy_entry, self._usage_entry = f"{profile}/policy", f"{profile}/usage"
        self._vault = vault
        self._clock = clock
        self._usage = Usage()
        self._restored = False
        self._pauses = 0
        self._changing = asyncio.Lock()

    async def restore(self) -> None:
        """Read both from the keyring.

        Raises KeyringUnavailable, in which case it can be called again.
        """
        if self._restored:
            return
        is_damaged = False
        policy, usage = None, None
        try:
            policy = await self._vault.read(self._policy_entry, Policy)
        except DamagedEntry:
            is_damaged = True
        try:
            usage = await self._vault.read(self._usage_entry, Usage)
        except DamagedEntry:
            is_damaged = True
        self.policy, self._usage = policy or self.policy, usage or self._usage
        if is_damaged or self._pauses:
            self.policy = _paused(self.policy)
        self._restored = True
        self.changed.emit()

    async def pause(self) -> None:
        """Pause trading at once, even if the keyring then fails to store that."""
        self._pauses += 1
        self.policy = _paused(self.policy)
        self.changed.emit()
        await self.change(paused=True)

    async def change(self, **changes: object) -> None:
        """Change the policy, from when it is stored. Only the person's windows may call this."""
        pauses = self._pauses
        async with self._changing:
            await self.restore()  # or defaults would replace limits that were only locked away
            policy = Policy.model_validate(dict(self.policy) | changes)
            await self._vault.write(self._policy_entry, policy)
            self.policy = policy if pauses == self._pauses else _paused(policy)
        self.changed.emit()

    @property
    def used_today(self) -> Decimal:
        return self._usage.on(self._clock.today())

    def use(self, amount: Decimal) -> None:
        """Count against today's cap, or give back if negative. Follow with `store_usage`."""
        self._usage = self._usage.plus(amount, self._clock.today())

    async def store_usage(self) -> None:
        await self._vault.write(self._usage_entry, self._usage)

    async def erase(self) -> None:
        await self._vault.delete(self._policy_entry)
        await self._vault.delete(self._usage_entry)


def _paused(policy: Policy) -> Policy:
    return policy.model_copy(update={"paused": True})
