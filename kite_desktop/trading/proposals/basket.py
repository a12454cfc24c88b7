"""A basket: several of a caller's orders under one approval."""

from typing import Annotated

from pydantic import Field

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import Arguments
from kite_desktop.trading.proposals.orders.requests import KeepStops, OrderRequest, normalise_order
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.proposals.validation import Validator

Legs = Annotated[list[OrderRequest], Field(min_length=1, max_length=20)]


class BasketRequest(Arguments):
    legs: Legs = Field(description="Orders with the arguments of 'place'")
    keep_stops: KeepStops = False


async def propose_basket(account: Account, request: BasketRequest) -> Proposal:
    validator = Validator(await account.catalog.lookup_when_ready())
    legs = []
    for number, each in enumerate(request.legs, 1):
        with validator.part(f"leg {number}") as part:
            legs.append(normalise_order(each, part))
    warnings = validator.finish()
    return Proposal.of(*legs, shape="basket", warnings=warnings, keep_stops=request.keep_stops)
