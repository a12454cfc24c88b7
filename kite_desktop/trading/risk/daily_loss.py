"""The daily loss limit, and the exits-only state that reaching it, or choosing it, brings."""

from datetime import time
from decimal import Decimal

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.credentials import SESSIONS_END_AT
from kite_desktop.base import advice
from kite_desktop.base.advice import Advice
from kite_desktop.finance.rupees import rupees
from kite_desktop.portfolio.pnl import day_pnl_of_positions
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.portfolio.sums import Rupees
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.review.review import Line
from kite_desktop.trading.risk.effect import Effect, OrderEffect
from kite_desktop.trading.risk.exposure import Exposure
from kite_desktop.trading.risk.limits import MAY_BE_AN_EXIT
from kite_desktop.trading.risk.value import ZERO, Amount, total

_FIRST_TRADE_AT = time(9)
_FINAL = Advice(
    "Nobody can lift this sooner. Tell the user, and don't look for another way to trade.",
    "It can't be lifted sooner.",
)


def counted_pnl(account: Account, snapshot: Snapshot) -> Rupees:
    """What the limit is held against. None if it is unknown."""
    # Early in the morning Kite may still list yesterday's trades, which must not cost a second day.
    is_before_trading = SESSIONS_END_AT <= account.clock.now().time() < _FIRST_TRADE_AT
    if is_before_trading and not account.is_practice:
        return ZERO
    return day_pnl_of_positions(snapshot)


def observe(account: Account, snapshot: Snapshot) -> Rupees:
    """The P&L in a fresh reading. If that has reached the limit, the profile is now locked."""
    if (pnl := counted_pnl(account, snapshot)) is not None:
        account.policy_store.note_pnl(pnl)
    return pnl


def loss_left(account: Account, pnl: Rupees) -> Rupees:
    """Nothing, once the limit has been reached, whatever has been recovered since."""
    limit, state = account.policy_store.policy.max_daily_loss, account.policy_store.exits_only
    if state and state.loss:
        return ZERO
    return None if limit is None or pnl is None else max(limit + pnl, ZERO)


def is_in_force(account: Account) -> bool:
    store = account.policy_store
    return bool(store.exits_only or store.policy.max_daily_loss)


def applies_to(account: Account, effect: Effect | Exposure) -> bool:
    return not effect.gets_out and is_in_force(account)


def parts_for(account: Account, effect: Effect) -> set[Part]:
    """What `check` needs to have been read."""
    return {Part.POSITIONS} if applies_to(account, effect) else set()


def check(account: Account, effect: Effect | Exposure, snapshot: Snapshot | None) -> None:
    """Raise ApprovalFailed if it adds exposure that the day's loss rules out, or might."""
    if not applies_to(account, effect):
        return
    pnl = observe(account, snapshot) if snapshot else None
    check_exits_only(account, effect)
    if pnl is None:
        reason = "Today's P&L on positions could not be found, and a daily loss limit is set."
        raise _refusal(reason, advice.ONLY_THE_USER, effect)


def check_exits_only(account: Account, effect: Effect | Exposure) -> None:
    if not effect.gets_out and (state := account.policy_store.exits_only):
        raise _refusal(str(state), _FINAL, effect)


def review_lines(account: Account, exposure: Exposure) -> list[Line]:
    """For the dialog, if it could lose all that is left of the limit."""
    if not applies_to(account, exposure):
        return []
    left = loss_left(account, counted_pnl(account, exposure.snapshot))
    opening = [it for it in exposure.orders if not (it.gets_out or it.order.is_delivery)]
    at_stake = total(_at_stake(each, exposure) for each in opening)
    if left is None or not opening or (at_stake is not None and at_stake < left):
        return []
    return [Line("Loss limit", f"{rupees(left)} left today", note="this could use it up")]


def _at_stake(each: OrderEffect, exposure: Exposure) -> Amount:
    """The loss at its furthest stop or, with none, its whole value."""
    worth, after = each.worth, exposure.after
    triggers = [stop.trigger for stop in after.stops(each.slot) if stop.trigger]
    if not (triggers and worth.price and worth.gross) or after.unprotected(each.slot):
        return worth.value
    furthest: Decimal = max(abs(trigger - worth.price) for trigger in triggers)
    return worth.gross * furthest / worth.price


def _refusal(reason: str, next_step: Advice, effect: Effect | Exposure) -> ApprovalFailed:
    return ApprovalFailed(
        "limit_exceeded", reason, next_step, "" if effect.is_known else MAY_BE_AN_EXIT
    )
