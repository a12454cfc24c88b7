"""An order as Kite's order book, or its own history, shows it."""

from dataclasses import replace
from enum import Enum, auto
from functools import cached_property, lru_cache

from pydantic import AliasPath, Field

from kite_desktop.broker.models.order import STOP_TYPES, Order
from kite_desktop.broker.models.row import AveragePrice, InstrumentRow, Price, Timestamp


class Phase(Enum):
    """What a status means. Kite has many spellings, and adds more."""

    ON_ITS_WAY = auto()  # being checked or modified, or waiting for the market to open
    AWAITING_TRIGGER = auto()
    OPEN = auto()
    BEING_CANCELLED = auto()
    FILLED = auto()
    CANCELLED = auto()
    REJECTED = auto()
    UNRECOGNISED = auto()  # it may yet trade, but nothing may count on it

    @property
    def has_ended(self) -> bool:
        return self in (Phase.FILLED, Phase.CANCELLED, Phase.REJECTED)


@lru_cache(maxsize=64)
def phase_of(status: str) -> Phase:
    match [word for word in status.upper().replace("_", " ").split() if word != "AMO"]:
        case ["COMPLETE" | "COMPLETED"]:
            return Phase.FILLED
        case ["CANCELLED" | "CANCELED" | "LAPSED" | "EXPIRED", *_]:
            return Phase.CANCELLED
        case ["REJECTED", *_]:
            return Phase.REJECTED
        case ["OPEN"]:
            return Phase.OPEN
        case ["TRIGGER", "PENDING"]:
            return Phase.AWAITING_TRIGGER
        case ["CANCEL", *_, "PENDING" | "RECEIVED"]:
            return Phase.BEING_CANCELLED
        case [*_, "PENDING" | "RECEIVED" | "MODIFIED"]:
            return Phase.ON_ITS_WAY
    return Phase.UNRECOGNISED


class OrderStatus(InstrumentRow):
    order_id: str
    status: str = ""
    transaction_type: str
    quantity: int
    product: str
    order_type: str
    variety: str = "regular"
    parent_order_id: str = ""
    price: Price = None
    trigger_price: Price = None
    market_protection: Price = None
    validity: str | None = None
    validity_ttl: int = 0
    disclosed_quantity: int = 0
    filled_quantity: int | None = None
    average_price: AveragePrice = None
    status_message: str | None = None
    order_timestamp: Timestamp = None
    tag: str | None = None
    other_tags: tuple[str, ...] = Field((), validation_alias="tags")
    # An iceberg's row shows only its current leg. This much is still to come.
    in_later_legs: int = Field(
        0, validation_alias=AliasPath("meta", "iceberg", "remaining_quantity")
    )

    @property
    def phase(self) -> Phase:
        return phase_of(self.status)

    @property
    def is_live(self) -> bool:
        return not self.phase.has_ended

    @property
    def tags(self) -> list[str]:
        return [tag for tag in (self.tag, *self.other_tags) if tag]

    @property
    def is_cover_stop(self) -> bool:
        """A cover order's second leg. Cancelling it exits the position."""
        return self.variety == "co" and bool(self.parent_order_id)

    @property
    def is_awaiting_trigger(self) -> bool:
        """Once OPEN, a stop has fired and the price has gone past its limit."""
        waits = self.phase in (Phase.AWAITING_TRIGGER, Phase.ON_ITS_WAY)
        return waits and self.order_type in STOP_TYPES

    @cached_property
    def order(self) -> Order:
        return Order(
            self.exchange,
            self.tradingsymbol,
            self.transaction_type,
            self.quantity,
            self.product,
            self.order_type,
            self.variety,
            self.price,
            self.trigger_price,
            self.tag,
        )

    @property
    def unfilled(self) -> Order:
        """The part that can still trade."""
        left = self.quantity - (self.filled_quantity or 0) + self.in_later_legs
        return replace(self.order, quantity=left)
