"""A proposal: the one frozen value from which both the review and the requests are made."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Self

from kite_desktop.broker.writes import Write
from kite_desktop.portfolio.pending import Source
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.journal.entry import Attempt, Shape
from kite_desktop.trading.proposals.action import Action

MOST_STEPS = 100
FILL_TIMEOUT = 30  # seconds that a step waits for those that it depends on


@dataclass(frozen=True)
class Step:
    action: Action
    leg: int | None = None  # its number among those asked for; None for a stop that was added
    after: frozenset[int] = frozenset()  # the steps that it depends on, by position
    at_market: bool = False  # meant to fill at once, so an exit takes its stops with it
    follows: bool = False  # it waits until those steps end, however long that takes
    refits: bool = False  # it cuts an exit's stop down, to whatever is really left when it is sent
    behind: frozenset[int] = frozenset()  # the steps that it must not overtake, however they end

    @property
    def trades(self) -> bool:
        """Whether it is for a fill: a new order on the market, or one repriced to fill at once."""
        is_on_the_market = any(each.is_on_the_market for each in self.action.adds)
        return is_on_the_market and (self.at_market or not self.action.replaces)

    @property
    def clears_the_way(self) -> bool:
        """Whether it was added to cut down a stop order just before an exit."""
        return not (self.leg or self.follows)

    def is_done(self, attempt: Attempt) -> bool:
        """An order on the market is done by quantity: one cut down in Kite also reads COMPLETE."""
        if self.trades and attempt.orders:
            return attempt.filled_quantity >= int(
                attempt.write.get("quantity") or self.action.quantity
            )
        return self.action.is_done(attempt)

    @property
    def is_after_market(self) -> bool:
        return any(each.order.variety == "amo" for each in self.action.adds)


@dataclass(frozen=True)
class ExtraCash:
    """What a conversion takes beyond the margin that is already held. None is unknown."""

    needed: Decimal | None
    available: Decimal | None


@dataclass(frozen=True)
class Proposal:
    """The gate has `planning` put the steps in order, and add what else must go with them."""

    steps: tuple[Step, ...]
    shape: Shape = "single"
    warnings: tuple[str, ...] = ()
    keep_stops: bool = False
    headline: str = ""  # a plan's own, such as "Put stops on 15 holdings"
    left_out: tuple[str, ...] = ()  # what a plan did not cover, and why
    extra_cash: ExtraCash | None = None
    budget: Decimal | None = None  # the amount that its purchases were sized to
    snapshot: Snapshot | None = field(default=None, compare=False)  # any that it was made from

    @classmethod
    def of(cls, *actions: Action, **more: Any) -> Self:
        return cls(tuple(Step(action, leg) for leg, action in enumerate(actions, 1)), **more)

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(step.action for step in self.steps)

    @property
    def asked_for(self) -> list[int]:
        """The positions of the steps that the caller asked for."""
        return [position for position, step in enumerate(self.steps) if step.leg]

    @property
    def targets(self) -> frozenset[Source]:
        return frozenset(target for action in self.actions for target in action.targets)

    @property
    def moves_money(self) -> bool:
        return any(action.moves_money for action in self.actions)

    @property
    def sells_holdings_later(self) -> bool:
        """Whether it sets a GTT or an alert that the depository must then allow to sell."""
        adds = (each for at in self.asked_for for each in self.steps[at].action.adds)
        return any(
            it.source.kind != "order" and it.order.is_delivery and not it.order.is_buy
            for it in adds
        )

    @property
    def instrument_ids(self) -> list[str]:
        return list(dict.fromkeys(id for action in self.actions for id in action.instrument_ids))

    @property
    def identity(self) -> Counter[Write]:
        """Equal for two proposals that ask for the same thing."""
        asked = (self.steps[position].action for position in self.asked_for)
        return Counter(action.identity(action.write) for action in asked)
