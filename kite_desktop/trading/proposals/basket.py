"""Several orders under one approval, arranged so that no short is ever left without its hedge."""

import asyncio
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby
from typing import Annotated

from pydantic import Field

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import Arguments
from kite_desktop.base.text import counted
from kite_desktop.broker.models.order import CASH_EXCHANGES, Order
from kite_desktop.portfolio.exits import Book
from kite_desktop.trading.errors import reading_rows
from kite_desktop.trading.proposals.base import Action, Proposal
from kite_desktop.trading.proposals.orders.place import OrderRequest, PlaceOrder, normalise_order
from kite_desktop.trading.proposals.validation import Validator
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Review, Section

FILL_TIMEOUT = 30  # seconds that a step may take to fill before later ones are abandoned

Legs = Annotated[list[OrderRequest], Field(min_length=1, max_length=20)]


class BasketRequest(Arguments):
    legs: Legs = Field(description="Orders with the arguments of 'place'")


class Stage(IntEnum):
    CLOSE_SHORTS = 1
    OPEN_LONGS = 2
    CLOSE_LONGS = 3
    OPEN_SHORTS = 4

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Step:
    underlying: str
    stage: Stage
    legs: tuple[int, ...]  # positions in the basket


@dataclass(frozen=True)
class Basket(Proposal):
    legs: tuple[PlaceOrder, ...]  # as the caller listed them
    steps: tuple[Step, ...]  # as they are sent
    warnings: tuple[str, ...]

    @property
    def actions(self) -> tuple[Action, ...]:
        return self.legs

    @property
    def orders(self) -> tuple[Order, ...]:
        """In the order of sending."""
        return tuple(self.legs[position].order for step in self.steps for position in step.legs)

    @property
    def confirmation(self) -> tuple[str, int]:
        return "number of legs", len(self.legs)

    @property
    def chains(self) -> list[list[Step]]:
        """Each underlying's steps. Chains don't wait for one another."""
        return [list(steps) for _, steps in groupby(self.steps, lambda step: step.underlying)]

    def review(self) -> Review:
        underlyings = [chain[0].underlying for chain in self.chains]
        named = (
            " and ".join(underlyings) if len(underlyings) < 3 else f"{len(underlyings)} underlyings"
        )
        if len(self.steps) > len(self.chains):
            subject = (
                f"Each step waits up to {FILL_TIMEOUT} s to fill before the next goes. If it "
                "doesn't, that underlying's later steps are not sent, and nothing is undone."
            )
        else:
            subject = "The orders go one after another, without waiting for fills."
        shared = self._shared_terms()
        in_common = [Section("", (Line("Every leg", _in_a_row(shared)),))] if shared else []
        steps = [
            Section(
                f"{step.underlying}, step {number}: {step.stage}",
                tuple(self._leg_line(position, shared) for position in step.legs),
            )
            for chain in self.chains
            for number, step in enumerate(chain, 1)
        ]
        return Review(
            headline=f"{counted(len(self.legs), 'order')} on {named}",
            subject=subject,
            tone="change",
            sections=(*in_common, *steps),
            warnings=self.warnings,
        )

    def _shared_terms(self) -> list[Line]:
        """Said once, so that more legs fit on the screen."""
        first, *others = map(_terms, self.legs)
        own = ("Quantity", "Tag")
        return [it for it in first if it.label not in own and all(it in each for each in others)]

    def _leg_line(self, position: int, shared: list[Line]) -> Line:
        leg = self.legs[position]
        rest = _in_a_row([it for it in _terms(leg) if it not in shared])
        action = wording.capitalised(wording.action_with_price(leg.order))
        return Line(f"Leg {position + 1}", action, note=f"{leg.review().subject}; {rest}")


async def propose_basket(account: Account, request: BasketRequest) -> Basket:
    validator = Validator(await account.catalog.lookup_when_ready())
    legs: list[PlaceOrder] = []
    for number, each in enumerate(request.legs, 1):
        with validator.part(f"leg {number}") as part:
            legs.append(normalise_order(each, part))
    warnings = validator.finish()
    positions, holdings = await asyncio.gather(account.kite.positions(), account.kite.holdings())
    with reading_rows():
        book = Book(positions["net"], holdings, validator.listings)
    return Basket(tuple(legs), _plan(legs, book), warnings)


def _terms(leg: PlaceOrder) -> list[Line]:
    (section,) = leg.review().sections
    in_headline = ("Exchange", "Side", "Price")
    return [it for it in section.lines if it.label not in in_headline]


def _in_a_row(terms: list[Line]) -> str:
    return ", ".join(f"{it.label.lower()} {it}" for it in terms)


def _plan(legs: list[PlaceOrder], book: Book) -> tuple[Step, ...]:
    underlyings = [_underlying(leg) for leg in legs]
    # A leg that we can't identify may be any other's hedge, so then all wait for each other.
    names = [name or "" for name in underlyings] if all(underlyings) else ["All legs"] * len(legs)
    groups: dict[tuple[str, Stage], list[int]] = {}
    for position, (leg, name) in enumerate(zip(legs, names, strict=True)):
        if book.reduces(leg.order):
            book.promise(leg.order)
            stage = Stage.CLOSE_SHORTS if leg.order.is_buy else Stage.CLOSE_LONGS
        else:
            stage = Stage.OPEN_LONGS if leg.order.is_buy else Stage.OPEN_SHORTS
        groups.setdefault((name, stage), []).append(position)
    in_order = sorted(groups, key=lambda key: (names.index(key[0]), key[1]))
    return tuple(Step(name, stage, tuple(groups[name, stage])) for name, stage in in_order)


def _underlying(leg: PlaceOrder) -> str | None:
    if leg.order.exchange in CASH_EXCHANGES:
        return leg.order.tradingsymbol
    return leg.instrument.name if leg.instrument else None
