"""A profile's policy, the day's usage and its loss lock, kept where no file edit reaches them."""

import asyncio
from collections.abc import Iterable
from decimal import Decimal

from kite_desktop.accounts.policy import ExitsOnly, Policy, Usage, end_of_day
from kite_desktop.accounts.vault import DamagedEntry, M, Vault
from kite_desktop.base.clock import Clock
from kite_desktop.base.signals import Signal

_UNREADABLE = Policy(paused=True)


class PolicyStore:
    """A profile's policy and usage, read from the keyring once and written through to it."""

    def __init__(self, profile: str, vault: Vault, clock: Clock, fallback: Policy | None) -> None:
        """`fallback` applies when no policy is stored. Without one, the profile starts paused."""
        self.policy = fallback or _UNREADABLE
        self.changed: Signal[[]] = Signal()
        self.loss_reached: Signal[[ExitsOnly]] = Signal()  # follow with `store_loss_lock`
        self._policy_entry, self._usage_entry = f"{profile}/policy", f"{profile}/usage"
        self._lock_entry = f"{profile}/loss lock"
        self._vault = vault
        self._clock = clock
        self._usage = Usage()
        self._loss_lock: ExitsOnly | None = None
        self._restored = False
        self._pauses = 0
        self._changing = asyncio.Lock()

    async def restore(self) -> None:
        """Read them from the keyring.

        Raises KeyringUnavailable, in which case it can be called again.
        """
        if self._restored:
            return
        is_damaged = False

        async def read(entry: str, model: type[M]) -> M | None:
            nonlocal is_damaged
            try:
                return await self._vault.read(entry, model)
            except DamagedEntry:
                is_damaged = True
                return None

        policy, usage = await read(self._policy_entry, Policy), await read(self._usage_entry, Usage)
        self._loss_lock = await read(self._lock_entry, ExitsOnly) or self._loss_lock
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
        await self._change(changes, only_tighter=changes.keys() & {"exits_only_until"})

    async def tighten(self, **limits: object) -> None:
        """Like `change`, but it raises InvalidInput rather than loosen anything."""
        await self._change(limits, only_tighter=limits.keys())

    async def _change(self, changes: dict[str, object], only_tighter: Iterable[str]) -> None:
        pauses = self._pauses
        async with self._changing:
            await self.restore()  # or defaults would replace limits that were only locked away
            policy = Policy.model_validate(dict(self.policy) | changes)
            self.in_force.check_no_looser({name: getattr(policy, name) for name in only_tighter})
            await self._vault.write(self._policy_entry, policy)
            self.policy = policy if pauses == self._pauses else _paused(policy)
        self.changed.emit()

    @property
    def in_force(self) -> Policy:
        """The policy, without an `exits_only_until` that has passed."""
        until = self.policy.exits_only_until
        has_passed = until and until <= self._clock.now()
        return self.policy.model_copy(update={"exits_only_until": None} if has_passed else {})

    @property
    def exits_only(self) -> ExitsOnly | None:
        """Why only cancellations, exits and protection may pass now, if that is so."""
        now, chosen = self._clock.now(), self.policy.exits_only_until
        if self._loss_lock and now < self._loss_lock.until:
            return self._loss_lock
        return ExitsOnly(until=chosen) if chosen and now < chosen else None

    def note_pnl(self, pnl: Decimal) -> None:
        """Lock the rest of the day at once if today's P&L has reached the loss limit."""
        limit, state = self.policy.max_daily_loss, self.exits_only
        if limit and pnl <= -limit and not (state and state.loss):
            self._loss_lock = ExitsOnly(until=end_of_day(self._clock.now()), loss=limit)
            self.changed.emit()
            self.loss_reached.emit(self._loss_lock)

    async def store_loss_lock(self) -> None:
        if self._loss_lock:
            await self._vault.write(self._lock_entry, self._loss_lock)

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
        await self._vault.delete(self._lock_entry)


def _paused(policy: Policy) -> Policy:
    return policy.model_copy(update={"paused": True})
