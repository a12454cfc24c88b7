"""Moving a position from one product to another."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import TypeAdapter

from kite_desktop.broker.models.order import Order
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.row import Listing
from kite_desktop.broker.writes import Write, as_fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.pending import most_that_can_fill
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.journal.entry import Attempt, Receipt
from kite_desktop.trading.proposals.action import Action, Finding
from kite_desktop.trading.proposals.kite_lists import KiteLists
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Review, Section


@dataclass(frozen=True)
class ConvertPosition(Action):
    operation = "convert_position"
    part = Part.POSITIONS

    opened: Order  # the part of the position that moves, as the order that would have opened it
    new_product: str
    position_type: Literal["day", "overnight"]
    instrument: Instrument | None

    @property
    def write(self) -> Write:
        fields = as_fields(
            exchange=self.opened.exchange,
            tradingsymbol=self.opened.tradingsymbol,
            transaction_type=self.opened.transaction_type,
            position_type=self.position_type,
            quantity=self.opened.quantity,
            old_product=self.opened.product,
            new_product=self.new_product,
        )
        return Write("PUT", "/portfolio/positions", fields)

    @property
    def transfers(self) -> tuple[Order, ...]:
        closing = replace(self.opened, transaction_type="SELL" if self.opened.is_buy else "BUY")
        return closing, replace(self.opened, product=self.new_product)

    @property
    def quantity(self) -> int:
        return self.opened.quantity

    def review(self) -> Review:
        order = self.opened
        what = f"{wording.position(order.signed_quantity)} {order.tradingsymbol}"
        return Review(
            headline=f"Convert {what} from {order.product} to {self.new_product}",
            subject=wording.contract(order, self.instrument),
            tone="change",
            terms=(" → ".join(map(wording.product, self.transfers)),),
            sections=(Section("", wording.field_lines(self.write.fields, self.instrument)),),
            warnings=tuple(filter(None, [_CONSEQUENCES.get(self.new_product)])),
        )

    @property
    def needs(self) -> frozenset[Part]:
        return frozenset({Part.POSITIONS, Part.ORDERS})

    def verify(self, snapshot: Snapshot) -> None:
        order, ledger = self.opened, snapshot.ledger
        held = _quantity_in(snapshot.positions or Listing(), self.write, order.product)
        if (held if order.is_buy else -held) < order.quantity:
            reason = f"The position is now {wording.position(held)}, too little to convert."
            raise ApprovalFailed("parameters_changed", reason)
        slot = ledger.slot_of(order)
        exits = most_that_can_fill(it for it in ledger.exits(slot) if it.source.kind == "order")
        if not slot.is_delivery and exits > abs(held) - order.quantity:
            reason = (
                f"Orders to exit {grouped(exits)} as {order.product} are open, and would open a "
                "position after the conversion."
            )
            raise ApprovalFailed("parameters_changed", reason)

    def existing_ids(self, snapshot: Snapshot) -> list[str]:
        # A conversion has no id. It is known by how far it moves both products' quantities.
        return _quantities(snapshot.positions or Listing(), self.write, 0)

    @classmethod
    def receipt(cls, attempt: Attempt, reply: Any) -> Receipt:
        return {"converted": TypeAdapter(Literal[True]).validate_python(reply)}

    @classmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        write = attempt.write
        moved = int(write.get("quantity") or 0) * (
            1 if write.get("transaction_type") == "BUY" else -1
        )
        was_done = _quantities(await lists.positions(), write, moved) == attempt.existing_ids
        return Finding(({"converted": True},) if was_done else ())


_CONSEQUENCES = {
    "MIS": "As MIS, it is squared off by Kite before today's close.",
    "MTF": "As MTF, it is partly on borrowed money, with interest for each day.",
}


def _quantities(positions: Listing[Position], write: Write, moved: int) -> list[str]:
    """What each product held before that much was moved between them."""
    changes = {write.get("old_product"): moved, write.get("new_product"): -moved}
    return [f"{it} {_quantity_in(positions, write, it) + back}" for it, back in changes.items()]


def _quantity_in(positions: Listing[Position], write: Write, product: str | None) -> int:
    wanted = write.get("exchange"), write.get("tradingsymbol"), product
    return sum(
        it.quantity for it in positions if (it.exchange, it.tradingsymbol, it.product) == wanted
    )
