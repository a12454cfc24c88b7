"""An action: one request that changes something at Kite. Its class holds all that differs by kind.

After a restart only the journal's `Attempt` exists, so whatever follows the sending is a class
method, found through `ACTIONS`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from kite_desktop.accounts.account import Account
from kite_desktop.broker.models.order import Order
from kite_desktop.broker.rate_limiter import Lane
from kite_desktop.broker.writes import Fields, Write
from kite_desktop.portfolio.pending import PendingOrder, Source
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.journal.entry import Attempt, Receipt
from kite_desktop.trading.proposals.kite_lists import KiteLists
from kite_desktop.trading.review.review import Review

KitePage = Literal["order page", "order book"]

ACTIONS: dict[str, type["Action"]] = {}  # by operation

NEW = ""  # the id of what an action has yet to create


@dataclass(frozen=True)
class Finding:
    """What Kite's lists say about a write whose answer never came. Only evidence settles it."""

    receipts: tuple[Receipt, ...] = ()  # one for each thing that it may have made or changed
    too_late: str | None = None  # why it can no longer have worked


class Action(ABC):
    """Subclasses are frozen dataclasses. One that sets `operation` is registered."""

    operation: ClassVar[str]  # stored in the journal
    part: ClassVar[Part]  # the list that shows its result
    lane: ClassVar[Lane] = Lane.OTHER
    allowed_while_paused: ClassVar[bool] = False
    kite_page: ClassVar[KitePage | None] = None  # where a person with no static IP can do it

    def __init_subclass__(cls) -> None:
        if "operation" in vars(cls):
            ACTIONS[cls.operation] = cls

    # The request, and what it means

    @property
    @abstractmethod
    def write(self) -> Write: ...

    @abstractmethod
    def review(self) -> Review: ...

    @property
    def adds(self) -> tuple[PendingOrder, ...]:
        """What it leaves at Kite that can trade."""
        return ()

    def fields_of(self, number: int) -> Fields:
        """The fields of one of `adds`, if it is written as an order is."""
        return self.write.fields if self.adds[number].source.kind == "order" else ()

    @property
    def replaces(self) -> tuple[PendingOrder, ...]:
        """What it changes or removes, as that stood when it was proposed."""
        return ()

    @property
    def transfers(self) -> tuple[Order, ...]:
        """What it moves between products with no trade, as the fills that would do the same."""
        return ()

    @property
    def targets(self) -> frozenset[Source]:
        return frozenset(each.source for each in self.replaces)

    @property
    def slots(self) -> list[tuple[str, str, str]]:
        """The exchange, symbol and product of each position that it bears on."""
        orders = (*(each.order for each in (*self.adds, *self.replaces)), *self.transfers)
        return list(dict.fromkeys((it.exchange, it.tradingsymbol, it.product) for it in orders))

    @property
    def quantity(self) -> int:
        """As its review gives it."""
        return max((each.order.quantity for each in self.adds), default=0)

    @property
    def instrument_ids(self) -> list[str]:
        """Those whose prices bear on it."""
        return [each.order.instrument_id for each in self.adds]

    @property
    def moves_money(self) -> bool:
        """False only for alerts that merely notify, which need nobody's approval."""
        return True

    @property
    def rearms(self) -> bool:
        """Whether its orders count in full, although they take the place of others."""
        return False

    def adds_at(self, snapshot: Snapshot) -> tuple[PendingOrder, ...]:
        """`adds`, if it were sent with the account and the prices standing so."""
        return self.adds

    def may_trade_at_once(self, snapshot: Snapshot) -> bool:
        """Whether it waits on a condition that, for all we can tell, holds already."""
        return False

    def shrunk_to(self, quantity: int) -> "Action | None":
        """The same, for no more than that quantity. None if it can't be cut down."""
        return None

    # Just before sending

    @property
    def needs(self) -> frozenset[Part]:
        """What `verify` and `existing_ids` look at."""
        return frozenset()

    async def reread(self, account: Account, attempt: Attempt) -> None:  # noqa: B027
        """Like `verify`, for what no snapshot holds."""

    def verify(self, snapshot: Snapshot) -> None:  # noqa: B027
        """Raise ApprovalFailed if what it acts on is no longer as it was shown."""

    def existing_ids(self, snapshot: Snapshot) -> list[str]:
        """What Kite already has that could be mistaken for its result."""
        return []

    # After sending

    @classmethod
    def identity(cls, write: Write) -> Write:
        """The write without what can differ between two askings of the same thing."""
        return write

    @classmethod
    @abstractmethod
    def receipt(cls, attempt: Attempt, reply: Any) -> Receipt:
        """Raises pydantic's ValidationError if Kite's reply doesn't say what was done."""

    @classmethod
    def created_id(cls, receipt: Receipt) -> str | None:
        """None for a write that creates nothing."""
        return None

    @classmethod
    def note(cls, attempt: Attempt) -> str | None:
        """What the caller should know about Kite's acceptance."""
        return None

    @classmethod
    @abstractmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        """Raises a UserError if Kite's list can't be had."""

    @classmethod
    def may_mistake(cls, attempt: Attempt, other: Attempt) -> bool:
        """Whether it could take for its own what `other`, of the same kind, created."""
        return True

    @classmethod
    def is_done(cls, attempt: Attempt) -> bool:
        """Whether Kite has carried it out. Whether its order has filled is for `Step` to say."""
        return attempt.state == "accepted"


class LocalAction(Action):
    """A change to this app's own settings. It is approved like any other, but never sent."""

    part = Part.POSITIONS  # no list shows it
    allowed_while_paused = True

    @abstractmethod
    async def apply(self, account: Account) -> Receipt:
        """Raises a UserError if nothing was changed."""

    @classmethod
    def receipt(cls, attempt: Attempt, reply: Any) -> Receipt:
        return attempt.receipt

    @classmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        return Finding()  # its outcome is never in doubt
