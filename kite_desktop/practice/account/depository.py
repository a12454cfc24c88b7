"""The authorisation that selling needs on an account without DDPI or a power of attorney."""

import secrets

from pydantic import PositiveInt

from kite_desktop.practice.account.state import Account
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.protocol import Fields, Refusal, not_found, read


class _Quantities(Fields):
    quantity: list[PositiveInt]


class Depository:
    """The depository's record of which sales the owner has authorised today."""

    def __init__(self, account: Account, market: Market) -> None:
        self._account = account
        self._market = market
        self._requests: dict[str, dict[str, int]] = {}

    def request(self, isins: list[str], quantities: list[str]) -> str:
        """Ask for these quantities, or with none for everything held. Returns the request's id."""
        wanted = {
            share: held.quantity + held.t1 + held.pledged + held.mtf + held.sold + held.mtf_sold
            for share, held in self._account.holdings.items()
        }
        if isins:
            shares = {self._market.catalog[share].isin: share for share in wanted}
            if not shares.keys() >= set(isins):
                raise Refusal("Invalid `isin`.")
            if len(quantities) != len(isins):
                raise Refusal("Give one `quantity` for each `isin`.")
            counts = read(_Quantities, {"quantity": quantities}).quantity
            wanted = {shares[isin]: count for isin, count in zip(isins, counts, strict=True)}
        request_id = secrets.token_hex(16)
        self._requests[request_id] = wanted
        return request_id

    def requested(self, request_id: str) -> dict[str, int]:
        if request_id not in self._requests:
            raise not_found("This authorisation was already given, or has expired.")
        return self._requests[request_id]

    def grant(self, request_id: str) -> None:
        """Good for the rest of the day."""
        for share, quantity in self.requested(request_id).items():
            if held := self._account.holdings.get(share):
                held.authorised += quantity
        del self._requests[request_id]
