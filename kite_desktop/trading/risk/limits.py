"""The policy's rules, applied to a proposal's exposure."""

from decimal import Decimal

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.policy import Policy
from kite_desktop.base import advice
from kite_desktop.base.advice import Advice
from kite_desktop.finance.rupees import rupees
from kite_desktop.trading.errors import ApprovalFailed, changed
from kite_desktop.trading.risk.effect import OrderEffect
from kite_desktop.trading.risk.exposure import Exposure
from kite_desktop.trading.risk.value import Amount, total

MAY_BE_AN_EXIT = Advice.joined(
    "No limit applies to an exit, but Kite did not list the positions, so this could not be "
    "recognised as one.",
    advice.RETRY_EXIT,
)

_MOST_OVER_BUDGET = Decimal("0.02")  # market orders can't be held to the rupee


def check_open_for_trading(policy: Policy, exposure: Exposure, *, is_exempt: bool) -> None:
    """`is_exempt` lets it through a pause, but not past a read-only profile."""
    if policy.read_only:
        raise ApprovalFailed("paused", "This profile is read-only.", advice.ONLY_THE_USER)
    is_allowed = all(step.action.allowed_while_paused for step in exposure.steps)
    if policy.paused and not (is_allowed or is_exempt):
        reason = "Trading is paused, so orders can only be cancelled."
        raise ApprovalFailed("paused", reason, advice.ONLY_THE_USER)


def check_caps(policy: Policy, exposure: Exposure, used: Decimal, pending: Decimal) -> None:
    """`used` has been approved today. `pending` is ahead of this one, waiting for approval."""
    try:
        check_amounts(policy, exposure.opening_value, exposure.added_value, used, pending)
    except ApprovalFailed as error:
        doubt = "" if exposure.is_known else MAY_BE_AN_EXIT
        raise ApprovalFailed("limit_exceeded", error.reason, *error.next_steps, doubt) from None


def check_amounts(
    policy: Policy, value: Amount, added: Amount, used: Decimal, pending: Decimal = Decimal(0)
) -> None:
    if not policy.has_cap or added == 0:
        return
    if value is None or added is None:
        raise _over("Its value could not be found, and a cap is set.")
    if (cap := policy.max_order_value) is not None and value > cap:
        raise _over(f"Its value, {rupees(value)}, is above the cap of {rupees(cap)} an order.")
    if (cap := policy.max_daily_value) is not None and used + pending + added > cap:
        waiting = f" and {rupees(pending)} waiting for approval" if pending else ""
        raise _over(
            f"It adds {rupees(added)} to {rupees(used)} used today{waiting}, "
            f"which is above the daily cap of {rupees(cap)}."
        )


def check_budget(budget: Decimal | None, cost: Amount) -> None:
    """Quantities that were worked out from an amount are no good once prices have risen."""
    if budget and cost and cost > budget * (1 + _MOST_OVER_BUDGET):
        raise changed(
            f"Prices have risen, so it would cost {rupees(cost)}, and the amount was "
            f"{rupees(budget)}."
        )


def policy_verdict(account: Account, exposure: Exposure) -> tuple[bool, bool]:
    """Whether it is past a cap, and whether it needs typing."""
    store = account.policy_store
    try:
        check_caps(store.policy, exposure, store.used_today, Decimal(0))
    except ApprovalFailed:
        return True, needs_typing(store.policy, value_to_confirm(exposure))
    return False, needs_typing(store.policy, value_to_confirm(exposure))


def value_to_confirm(exposure: Exposure) -> Amount:
    """What the typing threshold is measured against."""
    return total(
        effect.combined(each.worth.value for each in effect.orders if not _is_urgent(each))
        for effect in exposure.effects
    )


def needs_typing(policy: Policy, value: Amount) -> bool:
    return value is None or value > policy.type_to_confirm_above


def _is_urgent(effect: OrderEffect) -> bool:
    # Closing a position can be urgent. Selling long-held shares is not, and can't be taken back.
    return effect.gets_out and (effect.is_protection or not effect.order.is_delivery)


def _over(reason: str) -> ApprovalFailed:
    return ApprovalFailed("limit_exceeded", reason, advice.ONLY_THE_USER)
