"""Offering to reprice an exit that took its stop away and then did not fill."""

import contextlib

from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice, Offer
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.models.order import Order, new_tag
from kite_desktop.broker.writes import as_fields
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.approval.approval import DEADLINE, Approval, Caller
from kite_desktop.trading.gate import Gate
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.orders.modify import ModifyOrder
from kite_desktop.trading.proposals.orders.place import PlaceOrder
from kite_desktop.trading.proposals.orders.rules import AUTOMATIC_PROTECTION
from kite_desktop.trading.proposals.proposal import Proposal

_CALLER = Caller("Kite Desktop", connection="bare exits", is_self_reported=False)
_AT_MARKET = as_fields(order_type="MARKET", market_protection=AUTOMATIC_PROTECTION)


class BareExits:
    def __init__(self, gate: Gate, frontend: Frontend) -> None:
        self._gate = gate
        self._frontend = frontend
        self._tasks = Tasks()

    def offer_to_reprice(self, approval: Approval, position: int) -> None:
        self._tasks.start(self._offer(approval, position))

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _offer(self, approval: Approval, position: int) -> None:
        account, attempt = approval.account, approval.entry.attempts[position]
        order = approval.assessment.shown.steps[position].action.adds[0].order
        parts = [Part.ORDERS, Part.POSITIONS, Part.HOLDINGS]
        with contextlib.suppress(UserError, TimeoutError):
            snapshot = await read_snapshot(account, *parts)
            ledger = snapshot.ledger
            bare = ledger.unprotected(ledger.slot_of(order))
            if snapshot.has(*parts) and not bare:
                return
            news = f"{grouped(bare or order.quantity)} {order.tradingsymbol} is open with no stop."
            if not attempt.went_wrong:  # or the approval's own notification says so
                body = f"'{attempt.headline}' has not filled, so {news}"
                self._frontend.notify(Notice("Still open, with no stop", body))
            if attempt.status == "unknown":
                return
            offer = Offer("Exit at the price now?", f"The exit did not fill. {news}", "Review exit")
            async with account.clock.timeout(DEADLINE):
                if not await self._frontend.offer(offer):
                    return
            await self._propose(approval, order, attempt)

    async def _propose(self, approval: Approval, order: Order, attempt: Attempt) -> None:
        account = approval.account
        try:
            snapshot = await read_snapshot(account, Part.ORDERS, Part.POSITIONS, Part.HOLDINGS)
            if actions := _repriced(order, attempt, snapshot):
                proposal = Proposal.of(*actions, shape="plan" if actions[1:] else "single")
                await self._gate.propose(account, approval.login, proposal, _CALLER)
        except UserError as error:
            self._frontend.notify(Notice("The exit could not be proposed", str(error)))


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
    fields = as_fields(
        tradingsymbol=order.tradingsymbol,
        exchange=order.exchange,
        transaction_type=order.transaction_type,
        quantity=quantity,
        product=order.product,
        validity="DAY",
        variety="regular",
        autoslice=attempt.write.get("autoslice"),
        tag=new_tag(),
    )
    return [PlaceOrder(fields + _AT_MARKET, instrument)]
