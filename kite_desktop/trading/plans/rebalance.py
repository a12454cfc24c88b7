"""`plan rebalance`: trading holdings to reach their weights, and resizing their stops."""

import asyncio
from collections.abc import Sequence
from decimal import Decimal

from pydantic import Field

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import Number
from kite_desktop.base.text import counted
from kite_desktop.broker.models.order import DELIVERY_PRODUCTS
from kite_desktop.finance.rupees import grouped, rupees
from kite_desktop.portfolio.gaps import all_known_about
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import most_that_can_fill
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.plans.allocation import Target, rebalanced, value_of
from kite_desktop.trading.plans.closing import sellable, why_not_all
from kite_desktop.trading.plans.draft import Draft, invalid, whole_rupees
from kite_desktop.trading.plans.reading import LISTS, read_for_plan, require
from kite_desktop.trading.plans.weights import WeightedRequest, priced_targets
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.proposals.resizing import resize

# Of the purchases: for charges, and for prices that move between the sales and the purchases.
_CUSHION = Decimal("0.01")


class RebalanceRequest(WeightedRequest):
    amount: Number | None = Field(
        None, description="Rupees. rebalance: to add, or below 0 to raise"
    )


async def propose_rebalance(account: Account, request: RebalanceRequest) -> Proposal:
    needed = [*LISTS, Part.FUNDS, Part.QUOTES]
    snapshot = await read_for_plan(account, needed, request.instrument_ids)
    return await asyncio.to_thread(plan_rebalance, request, snapshot)


def plan_rebalance(request: RebalanceRequest, snapshot: Snapshot) -> Proposal:
    require(snapshot, Part.HOLDINGS, Part.POSITIONS, Part.ORDERS, Part.GTTS)
    draft, amount = Draft(snapshot), request.amount or Decimal(0)
    priced = priced_targets(draft, request)
    for slot in list(priced):
        if not all_known_about(slot.tradingsymbol, (snapshot.holdings, snapshot.positions)):
            draft.leave_out(slot.tradingsymbol, "Kite's row for it could not be read")
            del priced[slot]
    held = [_owned(slot, snapshot) for slot in priced]
    locks = [_locked(slot, snapshot) for slot in priced]
    targets = [
        target._replace(least=min(sum(locked.values()), quantity))
        for target, quantity, locked in zip(priced.values(), held, locks, strict=True)
    ]
    wanted = _quantities(held, amount, targets, snapshot) if targets else []
    whole, weight = value_of(wanted, targets), sum(it.weight for it in targets)
    changes = {}
    for slot, target, old, new, locked in zip(priced, targets, held, wanted, locks, strict=True):
        is_stuck = new == target.least and (new - 1) * target.price > whole * target.weight / weight
        for reason, quantity in locked.items() if is_stuck else ():
            draft.leave_out(f"{grouped(quantity)} {slot.tradingsymbol}", reason)
        if new != old:
            changes[slot] = new - old
    sales: list[int] = []
    for slot, change in sorted(changes.items(), key=lambda item: item[1] > 0):
        with draft.item(slot.tradingsymbol, is_required=True):
            if change < 0:
                sales += draft.trade(slot, change)
            else:  # after the sales even with cash at hand, which was not meant to be spent
                _extend_stop(draft, slot, change, draft.trade(slot, change, after=sales))
    headline = _headline(len(targets), whole - value_of(held, targets) if amount else amount)
    return draft.finish(headline, if_empty="There is no trade that comes nearer the weights")


def _owned(slot: Slot, snapshot: Snapshot) -> int:
    """MTF shares count towards a weight too."""
    share = snapshot.shares.find(slot.exchange, slot.tradingsymbol)
    return sum(map(share.surely_owned, DELIVERY_PRODUCTS)) if share else 0


def _locked(slot: Slot, snapshot: Snapshot) -> dict[str, int]:
    """The quantities that a rebalance does not sell, by the reason."""
    if not (share := snapshot.shares.find(slot.exchange, slot.tradingsymbol)):
        return {}
    slot = snapshot.ledger.canonical(slot)
    on_sale = (it for it in snapshot.ledger.exits(slot) if it.is_on_the_market)
    unsettled = share.holding.t1_quantity if share.holding else 0
    locked = {
        why_not_all(snapshot, slot) or "": share.surely_owned("CNC") - sellable(snapshot, slot),
        "money from selling T1 shares can't be spent today": unsettled,
        "a rebalance does not sell MTF shares": share.surely_owned("MTF"),
        "an open order is selling them already": most_that_can_fill(on_sale),
    }
    return {reason: quantity for reason, quantity in locked.items() if quantity}


def _quantities(
    held: Sequence[int], amount: Decimal, targets: Sequence[Target], snapshot: Snapshot
) -> list[int]:
    value = value_of(held, targets)
    free = value - value_of([it.least for it in targets], targets)
    if -amount > free:
        raise invalid(f"amount: at most {rupees(free)} can be raised from these shares today")
    if not value and amount < min(it.price * it.lot for it in targets):
        raise invalid("amount: none of these is held, so give one that buys at least one share")
    wanted = rebalanced(held, amount, targets)
    purchases = value_of(
        [max(new - old, 0) for new, old in zip(wanted, held, strict=True)], targets
    )
    funds = snapshot.funds.available_on() if snapshot.funds else None
    spare = max((funds or 0) - amount, Decimal(0))
    if (lacking := min(purchases * _CUSHION - spare, free + amount)) > 0:
        return rebalanced(held, amount - lacking, targets)
    return wanted


def _extend_stop(draft: Draft, slot: Slot, bought: int, after: Sequence[int]) -> None:
    """A holding that was covered in full stays so. The gate cuts the stops of what is sold."""
    snapshot = draft.snapshot
    slot = snapshot.ledger.canonical(slot)
    stops = sorted(snapshot.ledger.stops(slot), key=lambda it: it.trigger or 0)
    covered, held = most_that_can_fill(stops), sellable(snapshot, slot)
    if not stops or (more := min(held + bought - covered, bought)) <= 0:
        return
    name = f"A stop for the {grouped(more)} new {slot.tradingsymbol}"
    if covered < held:
        draft.leave_out(name, "the one that it has is for only part of the holding")
        return
    for stop in stops:
        if action := resize(stop.source, stop.order.quantity + more, snapshot):
            draft.add(action, after)
            return
    draft.leave_out(name, "the one that it has can't be resized here")


def _headline(count: int, added: Decimal) -> str:
    money = f", {'adding' if added > 0 else 'raising'} {whole_rupees(abs(added))}" if added else ""
    return f"Rebalance {counted(count, 'holding')}{money}"
