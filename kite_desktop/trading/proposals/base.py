"""A proposal: the one frozen value from which both the review and the request are made."""

import hashlib
from abc import ABC, abstractmethod
from typing import ClassVar, Literal

from kite_desktop.accounts.account import Account
from kite_desktop.broker.models.order import Order
from kite_desktop.broker.writes import Write
from kite_desktop.trading.review.review import Review

Operation = Literal[
    "place_order",
    "modify_order",
    "cancel_order",
    "place_gtt",
    "modify_gtt",
    "delete_gtt",
    "create_alert",
    "modify_alert",
    "delete_alerts",
]


class Proposal(ABC):
    """Subclasses are frozen dataclasses."""

    @abstractmethod
    def review(self) -> Review: ...

    @property
    @abstractmethod
    def actions(self) -> tuple["Action", ...]:
        """Each request that approving it allows, once."""

    @property
    def orders(self) -> tuple[Order, ...]:
        """What it can put on the market."""
        return ()

    @property
    def replaces(self) -> tuple[Order, ...]:
        """What those orders take the place of."""
        return ()

    @property
    def targets(self) -> set[str]:
        """The ids of the orders, GTTs or alerts that it changes or removes."""
        return {it.write.target for it in self.actions if it.write.method != "POST"}

    @property
    def only_one_fires(self) -> bool:
        return False

    @property
    def waits_on_trigger(self) -> bool:
        return False

    @property
    def moves_money(self) -> bool:
        """False only for alerts that merely notify, which need nobody's approval."""
        return True

    @property
    def confirmation(self) -> tuple[str, int]:
        """What the person types when a click is not enough, as its name and its value."""
        return "quantity", max((order.quantity for order in self.orders), default=0)

    @property
    def fingerprint(self) -> str:
        """Equal for two proposals that ask for the same thing."""
        identitys = sorted(repr(action.identity) for action in self.actions)
        return hashlib.sha256(repr(identitys).encode()).hexdigest()


class Action(Proposal):
    """A proposal that is one request."""

    operation: ClassVar[Operation]

    @property
    @abstractmethod
    def write(self) -> Write: ...

    @property
    def actions(self) -> tuple["Action", ...]:
        return (self,)

    @property
    def identity(self) -> Write:
        """The write without what differs between two askings: a generated tag, a last price."""
        return self.write

    async def recheck(self, account: Account) -> list[str]:
        """Just before sending, raise ApprovalFailed if what was shown no longer holds.

        Returns the ids of what Kite already has that could be mistaken for this write's effect.
        """
        return []
