"""`plan cancel`: cancelling several orders and deleting several GTTs."""

import asyncio
from typing import Annotated, Self

from pydantic import Field, model_validator

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import Identifier
from kite_desktop.base.text import counted, plain
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.portfolio.gaps import unreadable_symbols
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.plans.arguments import PlanRequest
from kite_desktop.trading.plans.closing import cancel, live_orders
from kite_desktop.trading.plans.draft import Draft
from kite_desktop.trading.plans.reading import read_for_plan, require
from kite_desktop.trading.proposals.gtts.actions import DeleteGtt
from kite_desktop.trading.proposals.gtts.requests import TriggerId
from kite_desktop.trading.proposals.orders.cancel import CancelOrder
from kite_desktop.trading.proposals.proposal import MOST_STEPS, Proposal
from kite_desktop.trading.review.wording import capitalised
from kite_desktop.trading.risk.effect import cannot_be_told

_SOME = Field(min_length=1, max_length=MOST_STEPS)


class CancelManyRequest(PlanRequest):
    order_ids: Annotated[list[Identifier], _SOME] | None = None
    trigger_ids: Annotated[list[TriggerId], _SOME] | None = None
    all: bool = False

    @model_validator(mode="after")
    def _says_what_to_cancel(self) -> Self:
        self.require_one_of("order_ids or trigger_ids", "all")
        return self


async def propose_cancel(account: Account, request: CancelManyRequest) -> Proposal:
    snapshot = await read_for_plan(account, [Part.ORDERS] * request.all)
    return await asyncio.to_thread(plan_cancel, request, snapshot)


def plan_cancel(request: CancelManyRequest, snapshot: Snapshot) -> Proposal:
    draft = Draft(snapshot)
    if request.all:
        _cancel_all(draft)
    for order_id in dict.fromkeys(request.order_ids or ()):
        with draft.item(f"Order {order_id}"):
            _cancel_order(draft, order_id)
    for trigger_id in dict.fromkeys(request.trigger_ids or ()):
        with draft.item(f"GTT {trigger_id}"):
            _delete_gtt(draft, trigger_id)
    return draft.finish(_headline(draft), if_empty="There is nothing to cancel")


def _cancel_all(draft: Draft) -> None:
    snapshot = draft.snapshot
    require(snapshot, Part.ORDERS)
    for row in live_orders(snapshot):
        name = f"{row.tradingsymbol} order {row.order_id}"
        entry = snapshot.order(row.parent_order_id) if row.is_cover_stop else None
        if entry and entry.is_live and not entry.filled_quantity:
            continue  # it goes with its entry
        if _may_protect(row, snapshot):
            draft.leave_out(name, "a stop that protects something is cancelled only by its id")
            continue
        with draft.item(name):
            cancel(draft, row)
    for symbol in unreadable_symbols(snapshot.orders):
        draft.leave_out(symbol, "Kite's row for its order could not be read, so look in Kite")


def _may_protect(row: OrderStatus, snapshot: Snapshot) -> bool:
    if row.is_cover_stop or not row.is_awaiting_trigger:
        return row.is_cover_stop
    held = snapshot.ledger.held(snapshot.ledger.slot_of(row.order))
    return held * row.order.signed_quantity < 0 or cannot_be_told(row.order, snapshot)


def _cancel_order(draft: Draft, order_id: str) -> None:
    orders, row = draft.snapshot.orders, draft.snapshot.order(order_id)
    if row and row.is_live:
        cancel(draft, row)
    elif row:
        draft.leave_out(f"Order {order_id}", f"already {plain(row.status)}")
    elif orders and orders.proves_absent("order_id", order_id):
        draft.validator.faults.append(f"order_ids: {order_id} is not in today's order book")
    else:  # a list that fails must not stop a cancellation
        draft.add(CancelOrder(order_id, "regular"))


def _delete_gtt(draft: Draft, trigger_id: int) -> None:
    gtts, row = draft.snapshot.gtts, draft.snapshot.gtt(trigger_id)
    if row and row.status != "deleted":
        draft.add(DeleteGtt.of(row, draft.snapshot.lookup))
    elif row or (gtts and gtts.proves_absent("id", trigger_id)):
        draft.leave_out(f"GTT {trigger_id}", "deleted already, or never there")
    else:
        draft.add(DeleteGtt(trigger_id))


def _headline(draft: Draft) -> str:
    orders = [it.action for it in draft.steps if isinstance(it.action, CancelOrder)]
    exits = sum(bool(it.latest and it.latest.is_cover_stop) for it in orders)
    every = "all " if 1 < len(orders) == len(live_orders(draft.snapshot)) and not exits else ""
    counts = (
        (f"cancel {every}", len(orders) - exits, "open order"),
        ("exit ", exits, "cover order"),
        ("delete ", len(draft.steps) - len(orders), "GTT"),
    )
    return capitalised(" and ".join(verb + counted(n, noun) for verb, n, noun in counts if n))
