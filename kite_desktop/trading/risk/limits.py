"""The policy's rules, applied to a proposal."""

from decimal import Decimal

from kite_desktop.accounts.policy import Policy
from kite_desktop.base import advice
from kite_desktop.base.advice import Advice
from kite_desktop.finance.rupees import rupees
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.proposals.base import Proposal
from kite_desktop.trading.proposals.orders.modify import CancelOrder
from kite_desktop.trading.risk.exposure import Exposure

_MAY_BE_AN_EXIT = Advice.joined(
    "No cap applies to an exit, but Kite did not list the positions, so this could not be "
    "recognised as one.",
    advice.RETRY_EXIT,
)


def check_open_for_trading(policy: Policy, proposal: Proposal) -> None:
    if policy.read_only:
        raise ApprovalFailed("paused", "This profile is read-only.", advice.ONLY_THE_USER)
    if policy.paused and not isinstance(proposal, CancelOrder):
        reason = "Trading is paused, so orders can only be cancelled."
        raise ApprovalFailed("paused", reason, advice.ONLY_THE_USER)


def check_caps(policy: Policy, exposure: Exposure, used: Decimal, pending: Decimal) -> None:
    """`used` has been approved today. `pending` is ahead of this one, waiting for approval."""
    if not (policy.has_cap and exposure.adds_exposure):
        return
    value, added = exposure.opening_value, exposure.added_exposure
    if value is None or added is None:
        raise _over(exposure, "Its value could not be found, and a cap is set.")
    if (cap := policy.max_order_value) is not None and value > cap:
        reason = f"Its value, {rupees(value)}, is above the cap of {rupees(cap)} an order."
        raise _over(exposure, reason)
    if (cap := policy.max_daily_value) is not None and used + pending + added > cap:
        waiting = f" and {rupees(pending)} waiting for approval" if pending else ""
        raise _over(
            exposure,
            f"It adds {rupees(added)} to {rupees(used)} used today{waiting}, "
            f"which is above the daily cap of {rupees(cap)}.",
        )


def is_large(policy: Policy, exposure: Exposure) -> bool:
    return exposure.value is None or exposure.value > policy.type_to_confirm_above


def needs_typing(policy: Policy, proposal: Proposal, exposure: Exposure) -> bool:
    # Closing a position can be urgent. Selling long-held shares is not, and can't be taken back.
    closes_positions = exposure.only_reduces and not any(it.is_delivery for it in proposal.orders)
    return is_large(policy, exposure) and not closes_positions


def _over(exposure: Exposure, reason: str) -> ApprovalFailed:
    doubt = "" if exposure.knows_exits else _MAY_BE_AN_EXIT
    return ApprovalFailed("limit_exceeded", reason, advice.ONLY_THE_USER, doubt)
