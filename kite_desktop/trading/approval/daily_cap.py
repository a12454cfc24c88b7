"""Counting an approval against the caps: taken before it is sent, given back if it never went."""

import contextlib
from decimal import Decimal

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.vault import KeyringUnavailable
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.risk import limits

_KEYRING_TIMEOUT = 5.0


def check(approval: Approval, others: list[Approval]) -> None:
    """Raise ApprovalFailed unless it fits beside those `others` that were put to a person."""
    policy_store = approval.account.policy_store
    waiting = [it.assessment.exposure for it in others if it.approver and not it.counted]
    reserved = sum(filter(None, (each.added_exposure for each in waiting)), Decimal(0))
    limits.check_caps(
        policy_store.policy, approval.assessment.exposure, policy_store.used_today, reserved
    )


async def take(approval: Approval) -> None:
    # No await from the check to the count, so two approvals can't both take the last rupee.
    check(approval, others=[])
    if not (amount := approval.assessment.exposure.added_exposure):
        return
    policy_store = approval.account.policy_store
    policy_store.use(amount)
    approval.counted = amount
    if policy_store.policy.max_daily_value is not None:
        try:
            await _store(approval.account)
        except KeyringUnavailable as error:
            reason = f"The daily cap can't be kept. {error}"
            raise ApprovalFailed("storage_failed", reason) from None


async def settle(approval: Approval) -> None:
    if all(attempt.state in ("unsent", "refused") for attempt in approval.entry.attempts):
        approval.account.policy_store.use(-approval.counted)
    with contextlib.suppress(KeyringUnavailable):
        await _store(approval.account)


async def _store(account: Account) -> None:
    # An unlock prompt can sit for hours, and an order must not go whenever it is answered.
    try:
        async with account.clock.timeout(_KEYRING_TIMEOUT):
            await account.policy_store.store_usage()
    except TimeoutError:
        raise KeyringUnavailable("The OS keyring did not answer; it may be locked.") from None
