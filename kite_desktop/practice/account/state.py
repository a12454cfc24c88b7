"""Everything that the practice account remembers."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from pydantic import Field

from kite_desktop.practice.protocol import Fields, Row

FINAL_STATUSES = ("COMPLETE", "CANCELLED", "CANCELLED AMO", "REJECTED")


class Ticket(Fields):
    """An order's terms, as they were asked for."""

    variety: Literal["regular", "amo", "co", "iceberg", "auction"] = "regular"
    exchange: str
    tradingsymbol: str
    transaction_type: Literal["BUY", "SELL"]
    order_type: Literal["MARKET", "LIMIT", "SL", "SL-M"]
    product: Literal["CNC", "MIS", "MTF", "NRML"]
    quantity: int = Field(gt=0, lt=10**9)
    price: float = Field(0.0, ge=0, lt=1e9)
    trigger_price: float = Field(0.0, ge=0, lt=1e9)
    validity: Literal["DAY", "IOC", "TTL"] = "DAY"
    validity_ttl: int = 0
    disclosed_quantity: int = Field(0, ge=0)
    market_protection: float = Field(0.0, ge=-1, le=100)
    iceberg_legs: int = 0
    iceberg_quantity: int = 0
    auction_number: str = ""
    autoslice: bool = False
    tag: str = Field("", max_length=20)

    @property
    def instrument_id(self) -> str:
        return f"{self.exchange}:{self.tradingsymbol}"

    @property
    def sign(self) -> int:
        return 1 if self.transaction_type == "BUY" else -1

    def changed(self, **fields: object) -> "Ticket":
        return self.model_copy(update=fields)


@dataclass(frozen=True)
class Step:
    """One entry in an order's history."""

    status: str
    at: datetime
    ticket: Ticket
    filled: int = 0
    average_price: float = 0.0
    message: str | None = None


@dataclass
class Order:
    """An order in the day's book, with every state that it has passed through."""

    id: str
    history: list[Step]
    tags: list[str] = field(default_factory=list)
    parent_id: str | None = None
    meta: Row = field(default_factory=dict)
    margin: float = 0.0
    """Blocked for each unit that is still to be filled."""
    modifications: int = 0
    held: bool = False
    """The market leaves it unfilled, whatever the price."""

    @property
    def latest(self) -> Step:
        return self.history[-1]

    @property
    def ticket(self) -> Ticket:
        return self.latest.ticket

    @property
    def pending(self) -> int:
        return self.ticket.quantity - self.latest.filled

    @property
    def outstanding(self) -> int:
        """What is pending, and the legs of an iceberg that are still to come."""
        hidden: int = self.meta["iceberg"]["remaining_quantity"] if "iceberg" in self.meta else 0
        return self.pending + hidden

    @property
    def is_live(self) -> bool:
        return self.latest.status not in FINAL_STATUSES


@dataclass
class Holding:
    """The shares of one security in the demat account, by their standing."""

    quantity: int
    average_price: float
    t1: int = 0
    pledged: int = 0
    mtf: int = 0
    mtf_price: float = 0.0
    sold: int = 0
    mtf_sold: int = 0
    authorised: int = 0
    discrepancy: bool = False


@dataclass
class Position:
    """One instrument's trades under one product. Amounts leave out the contract's multiplier."""

    instrument_id: str
    product: str
    overnight: int = 0
    overnight_price: float = 0.0
    bought: int = 0
    bought_for: float = 0.0
    sold: int = 0
    sold_for: float = 0.0

    @property
    def quantity(self) -> int:
        return self.overnight + self.bought - self.sold

    def side(self, sign: int) -> tuple[int, float]:
        """The quantity and amount of all buys (1) or all sells (-1), overnight ones included."""
        quantity, amount = (
            (self.bought, self.bought_for) if sign > 0 else (self.sold, self.sold_for)
        )
        carried = max(sign * self.overnight, 0)
        return quantity + carried, amount + carried * self.overnight_price

    def price(self, sign: int) -> float:
        quantity, amount = self.side(sign)
        return amount / quantity if quantity else 0.0

    @property
    def average_price(self) -> float:
        return self.price(self.quantity // abs(self.quantity)) if self.quantity else 0.0

    @property
    def realised(self) -> float:
        closed = min(self.side(1)[0], self.side(-1)[0])
        return closed * (self.price(-1) - self.price(1)) if closed else 0.0

    def trade(self, quantity: int, price: float) -> None:
        """Buy, or with a negative quantity sell."""
        if quantity > 0:
            self.bought += quantity
            self.bought_for += quantity * price
        else:
            self.sold -= quantity
            self.sold_for -= quantity * price


@dataclass
class Account:
    """The whole saved state: money, holdings, and the day's orders and triggers."""

    day: date
    cash: float
    holdings: dict[str, Holding]
    """By the id of the listing that the share's price follows, which for most is NSE's."""
    catalog_size: tuple[int, int]
    """The rows and shares that the account's catalog is padded to."""
    positions: list[Position] = field(default_factory=list)
    orders: dict[str, Order] = field(default_factory=dict)
    trades: list[Row] = field(default_factory=list)
    gtts: dict[int, Row] = field(default_factory=dict)
    alerts: dict[str, Row] = field(default_factory=dict)
    alert_history: dict[str, list[Row]] = field(default_factory=dict)
    tokens: dict[str, datetime] = field(default_factory=dict)
    """When each access token ends, by its hash."""
    serial: int = 0

    def next_serial(self) -> int:
        self.serial += 1
        return self.serial

    def live_orders(self) -> list[Order]:
        return [order for order in self.orders.values() if order.is_live]

    def position(self, instrument_id: str, product: str) -> Position:
        """The position, opened empty if there was none."""
        for position in self.positions:
            if (position.instrument_id, position.product) == (instrument_id, product):
                return position
        self.positions.append(Position(instrument_id, product))
        return self.positions[-1]
