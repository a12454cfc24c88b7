"""Counting an approval against the caps: taken before it is sent, given back if it never went."""

import contextlib
from decimal import Decimal

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.vault import KeyringUnavailable
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.risk import limits

_KEYRING_TIMEOUT = 5.0


def check(approval: Approval, others: list[Approval]) -> None:
    """Raise ApprovalFailed unless it fits beside those `others` that were put to a person."""
    policy_store = approval.account.policy_store
    waiting = [it.assessment.exposure for it in others if it.approver and not it.is_counted]
    reserved = sum(filter(None, (each.added_value for each in waiting)), Decimal(0))
    exposure = approval.assessment.exposure
    limits.check_caps(policy_store.policy, exposure, policy_store.used_today, reserved)


async def reserve(approval: Approval) -> None:
    # No await from the check to the count, so two approvals can't both take the last rupee.
    check(approval, others=[])
    for position, effect in enumerate(approval.assessment.shown.effects):
        count(approval, position, effect.added_value)
    if approval.is_counted and approval.account.policy_store.policy.max_daily_value is not None:
        try:
            await _store(approval.account)
        except KeyringUnavailable as error:
            reason = f"The daily cap can't be kept. {error}"
            raise ApprovalFailed("storage_failed", reason) from None


def count(approval: Approval, position: int, amount: Decimal | None) -> None:
    if amount:
        approval.account.policy_store.use(amount)
        approval.entry.attempts[position].counted += amount


def give_back(account: Account, entry: Entry) -> bool:
    """What was counted today for each step that put nothing on the market. Follow with `store`."""
    is_todays = entry.created_at.date() == account.clock.today()
    unused = [
        attempt
        for attempt in entry.attempts
        if attempt.status in ("unsent", "refused", "rejected") and not attempt.filled_quantity
        if attempt.counted and is_todays and not attempt.is_waiting
    ]
    for attempt in unused:
        account.policy_store.use(-attempt.counted)
        attempt.counted = Decimal(0)
    return bool(unused)


async def store(account: Account) -> None:
    with contextlib.suppress(KeyringUnavailable):
        await _store(account)


async def _store(account: Account) -> None:
    # An unlock prompt can sit for hours, and an order must not go whenever it is answered.
    try:
        async with account.clock.timeout(_KEYRING_TIMEOUT):
            await account.policy_store.store_usage()
    except TimeoutError:
        raise KeyringUnavailable("The OS keyring did not answer; it may be locked.") from None
