"""The margin and charges that Kite works out for a proposal's orders."""

import asyncio
import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.broker.models.funds import BasketMargin
from kite_desktop.broker.models.order import Order
from kite_desktop.trading.proposals.orders.rules import largest_slice
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.risk.value import Amount, total

Place = tuple[int, int]  # a step's position, and an order's among that step's


class Cost(NamedTuple):
    margin: Amount = None
    charges: Amount = None


@dataclass(frozen=True)
class Margins:
    costs: Mapping[Place, Cost] = field(default_factory=dict)  # of each order alone
    basket: BasketMargin | None = None  # of those in `in_basket` together
    in_basket: frozenset[Place] = frozenset()


async def read_margins(account: Account, proposal: Proposal) -> Margins:
    """Whatever Kite doesn't answer is left out."""
    pending = {
        (position, number): each
        for position, action in enumerate(proposal.actions)
        for number, each in enumerate(action.adds)
    }
    # Orders that wait on a trigger hedge nothing yet, and a stop would cancel its entry out.
    together = {place for place, each in pending.items() if each.is_on_the_market}
    if len(together) < 2 and proposal.shape != "basket":
        together = set()
    costs: dict[Place, Cost] = {}
    basket = None

    async def read(places: list[Place], *, as_basket: bool) -> None:
        nonlocal basket
        slices = [(at, part) for at in places for part in _slices(account, pending[at].order)]
        if not (orders := [order for _, order in slices]):
            return
        with contextlib.suppress(UserError):
            if as_basket:
                basket, rows = await account.parsed.basket_margins(orders)
            else:
                rows = await account.parsed.order_margins(orders)
            for place in places:
                own = [row for (at, _), row in zip(slices, rows, strict=True) if at == place]
                costs[place] = Cost(total(it.total for it in own), total(it.charges for it in own))

    await asyncio.gather(
        read([place for place in pending if place in together], as_basket=True),
        read([place for place in pending if place not in together], as_basket=False),
    )
    return Margins(costs, basket, frozenset(together))


def _slices(account: Account, order: Order) -> list[Order]:
    """Each slice is charged as an order of its own."""
    size = largest_slice(account.catalog.lookup().find(order.exchange, order.tradingsymbol))
    if not size or order.variety == "iceberg":
        return [order]
    starts = range(0, order.quantity, size)
    return [replace(order, quantity=min(size, order.quantity - at)) for at in starts] or [order]
