"""Offers for a position whose stop order made way for something that then did not happen.

An exit can be repriced. After a conversion, the stop can be put back.
"""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice, Offer
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.models.order import Order
from kite_desktop.broker.writes import as_fields
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.pending import PendingOrder
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.approval.approval import DEADLINE, Approval, Caller
from kite_desktop.trading.gate import Gate
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.orders.modify import ModifyOrder
from kite_desktop.trading.proposals.orders.place import PlaceOrder, day_order_fields
from kite_desktop.trading.proposals.orders.rules import AUTOMATIC_PROTECTION
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.proposals.resizing import placed_again

_CALLER = Caller("Kite Desktop", connection="bare exits", is_self_reported=False)
_PARTS = (Part.ORDERS, Part.POSITIONS, Part.HOLDINGS)
_AT_MARKET = as_fields(order_type="MARKET", market_protection=AUTOMATIC_PROTECTION)


class BareExits:
    def __init__(self, gate: Gate, frontend: Frontend) -> None:
        self._gate = gate
        self._frontend = frontend
        self._tasks = Tasks()

    def offer(self, approval: Approval, position: int) -> None:
        is_conversion = approval.assessment.shown.steps[position].action.transfers
        offering = self._offer_the_stop if is_conversion else self._offer_to_reprice
        self._tasks.start(offering(approval, position))

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _offer_to_reprice(self, approval: Approval, position: int) -> None:
        account, attempt = approval.account, approval.entry.attempts[position]
        order = approval.assessment.shown.steps[position].action.adds[0].order
        with contextlib.suppress(UserError, TimeoutError):
            snapshot = await read_snapshot(account, *_PARTS)
            ledger = snapshot.ledger
            bare = ledger.unprotected(ledger.slot_of(order))
            if snapshot.has(*_PARTS) and not bare:
                return
            news = f"{grouped(bare or order.quantity)} {order.tradingsymbol} is open with no stop."
            if not attempt.went_wrong:  # or the approval's own notification says so
                body = f"'{attempt.headline}' has not filled, so {news}"
                self._frontend.notify(Notice("Still open, with no stop", body))
            if attempt.status == "unknown":
                return
            offer = Offer("Exit at the price now?", f"The exit did not fill. {news}", "Review exit")
            await self._propose(approval, offer, "exit", partial(_repriced, order, attempt))

    async def _offer_the_stop(self, approval: Approval, position: int) -> None:
        steps, attempts = approval.assessment.shown.steps, approval.entry.attempts
        if attempts[position].status == "unknown":
            return
        taken = (steps[at].action for at in steps[position].after)
        stops = partial(_put_back, [it for action in taken for it in action.replaces if it.is_stop])
        with contextlib.suppress(UserError, TimeoutError):
            if stops(await read_snapshot(approval.account, *_PARTS)):
                body = f"'{attempts[position].headline}' did not happen, and its stop has gone."
                offer = Offer("Put the stop back?", body, "Review stop")
                await self._propose(approval, offer, "stop", stops)

    async def _propose(
        self, approval: Approval, offer: Offer, noun: str, make: Callable[[Snapshot], list[Action]]
    ) -> None:
        """If the person takes the offer. Raises TimeoutError if they don't answer."""
        account = approval.account
        async with account.clock.timeout(DEADLINE):
            if not await self._frontend.offer(offer):
                return
        try:
            if actions := make(await read_snapshot(account, *_PARTS)):
                proposal = Proposal.of(*actions, shape="plan" if actions[1:] else "single")
                await self._gate.propose(account, approval.login, proposal, _CALLER)
        except UserError as error:
            self._frontend.notify(Notice(f"The {noun} could not be proposed", str(error)))


def _put_back(stops: list[PendingOrder], snapshot: Snapshot) -> list[Action]:
    """As much of each as the position now has room for."""
    ledger, actions = snapshot.ledger.copy(), list[Action]()
    for stop in stops:
        slot = ledger.slot_of(stop.order)
        if ledger.held(slot) * stop.order.signed_quantity < 0:
            quantity = min(stop.order.quantity, ledger.free_to_exit(slot))
            actions += (again := placed_again(stop.order, quantity, snapshot))
            ledger.add(each for action in again for each in action.adds)
    return actions


def _repriced(order: Order, attempt: Attempt, snapshot: Snapshot) -> list[Action]:
    """What still rests is moved to the market. If nothing does, the rest is ordered again."""
    instrument = snapshot.lookup.find(order.exchange, order.tradingsymbol)
    rows = (snapshot.order(order_id) for order_id in attempt.orders)
    if resting := [row for row in rows if row and row.is_live]:
        return [
            ModifyOrder(
                row, instrument, _AT_MARKET + as_fields(order_id=row.order_id, variety=row.variety)
            )
            for row in resting
        ]
    ledger = snapshot.ledger
    slot = ledger.slot_of(order)
    is_still_held = ledger.held(slot) * order.signed_quantity < 0
    quantity = min(order.quantity - attempt.filled_quantity, ledger.free_to_exit(slot))
    if not (is_still_held and quantity > 0):
        return []
    rest = replace(order, quantity=quantity, order_type="MARKET", price=None, variety="regular")
    fields = day_order_fields(rest) + as_fields(autoslice=attempt.write.get("autoslice"))
    return [PlaceOrder(fields, instrument)]
