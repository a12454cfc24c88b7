"""The shares owned now, which Kite splits between two lists and two exchanges.

Today's delivery purchases are only in positions until tomorrow. Today's sales have left holdings
already, and also show in positions as if they were shorts. Kite does not document that a holding
shrinks at once, so `surely_owned` does not count on it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from kite_desktop.broker.models.order import CASH_EXCHANGES, DELIVERY_PRODUCTS
from kite_desktop.broker.models.row import Row
from kite_desktop.catalog.lookup import InstrumentLookup


def is_delivery(position: Row) -> bool:
    return position["product"] in DELIVERY_PRODUCTS and position["exchange"] in CASH_EXCHANGES


def without_series(tradingsymbol: str) -> str:
    """Only the NSE adds one: its CENTRALBK-BE is the BSE's CENTRALBK."""
    return tradingsymbol.removesuffix("-BE").removesuffix("-BZ")


@dataclass(eq=False)
class Share:
    """One company's shares, on whichever exchange they were traded."""

    exchange: str
    tradingsymbol: str
    isin: str | None
    holding: Row = field(default_factory=dict)
    trades: list[Row] = field(default_factory=list)  # today's delivery positions

    @property
    def id(self) -> str:
        return f"{self.exchange}:{self.tradingsymbol}"

    @property
    def last_price(self) -> float | None:
        prices = (row.get("last_price") for row in (self.holding, *self.trades))
        return next(filter(None, prices), None)

    @property
    def quantity(self) -> int:
        return sum(map(self.owned, DELIVERY_PRODUCTS))

    def owned(self, product: str) -> int:
        """Pledged shares too: a sale releases them."""
        return self._in_holding(product) + self.bought_today(product)

    def surely_owned(self, product: str) -> int:
        """Today's sales are taken off again unless the holding shows that they have left it."""
        rows = [row for row in self.trades if row["product"] == product]
        gone = self._used(product) if rows and self._has_shrunk(product) else 0
        traded = gone + sum(int(row["quantity"]) for row in rows)
        return max(self._in_holding(product) + min(traded, self.bought_today(product)), 0)

    def bought_today(self, product: str) -> int:
        """And not sold again."""
        if not self.trades:
            return 0
        bought, sold = self.traded(product, "quantity")
        return int(max(bought - sold + self._used(product), 0))

    def sold_from_holding(self, product: str) -> int:
        bought, sold = self.traded(product, "quantity")
        return int(sold - bought) + self.bought_today(product)

    def traded(self, product: str, measure: str) -> tuple[float, float]:
        """Today's purchases and sales, by "quantity" or by "value"."""
        rows = [row for row in self.trades if row["product"] == product]
        return (
            sum(row[f"day_buy_{measure}"] for row in rows),
            sum(row[f"day_sell_{measure}"] for row in rows),
        )

    def held_as(self, product: str) -> Row:
        """The part of the holding's row that describes this product."""
        return (self.holding.get("mtf") or {}) if product == "MTF" else self.holding

    def _in_holding(self, product: str) -> int:
        on_margin = int(self.held_as("MTF").get("quantity") or 0)
        kinds = ("quantity", "t1_quantity", "collateral_quantity")
        return on_margin if product == "MTF" else sum(self.holding.get(it) or 0 for it in kinds)

    def _used(self, product: str) -> int:
        """How many of today's sales came out of the holding, by its own account."""
        _, sold = self.traded(product, "quantity")
        return int(min(self.held_as(product).get("used_quantity") or 0, sold))

    def _has_shrunk(self, product: str) -> bool:
        row = self.held_as(product)
        opening, settled, unsettled, pledged, used = (
            row.get(f"{kind}quantity") or 0
            for kind in ("opening_", "", "t1_", "collateral_", "used_")
        )
        # A gap that equals the pledge may be only that, if the opening quantity includes it.
        is_gap_the_sales = opening - settled - unsettled == used != pledged
        return is_gap_the_sales or self._in_holding(product) < used


class Shares:
    def __init__(
        self, holdings: Iterable[Row], positions: Iterable[Row], listings: InstrumentLookup
    ):
        self._listings = listings
        self._all: list[Share] = []
        self._by_name: dict[str, Share] = {}  # by id, by ISIN and by symbol
        for row in holdings:
            self._add(Share(row["exchange"], row["tradingsymbol"], row.get("isin"), row))
        for row in filter(is_delivery, positions):
            listing = row["exchange"], row["tradingsymbol"]
            if not (share := self.find(*listing)):
                self._add(share := Share(*listing, listings.isin(*listing)))
            share.trades.append(row)

    def __iter__(self) -> Iterator[Share]:
        return iter(self._all)

    def find(self, exchange: str, tradingsymbol: str) -> Share | None:
        """The exchanges can spell one company differently, and give two the same symbol."""
        if share := self._by_name.get(f"{exchange}:{tradingsymbol}"):
            return share
        isin = self._listings.isin(exchange, tradingsymbol)
        if isin and (share := self._by_name.get(isin)):
            return share
        namesake = self._by_name.get(without_series(tradingsymbol))
        return None if namesake and namesake.isin and isin else namesake

    def _add(self, share: Share) -> None:
        self._all.append(share)
        names = (share.id, share.isin, without_series(share.tradingsymbol))
        self._by_name.update(dict.fromkeys(filter(None, names), share))
