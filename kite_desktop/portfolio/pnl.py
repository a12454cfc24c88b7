"""The account's profit and loss, in three parts that count each share and each trade once."""

from dataclasses import dataclass
from typing import Self

from kite_desktop.broker.models.order import DELIVERY_PRODUCTS
from kite_desktop.broker.models.row import Row
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.finance.rupees import total
from kite_desktop.portfolio.share_rows import Share, Shares, is_delivery
from kite_desktop.portfolio.valuation import (
    HoldingsTotals,
    PositionsTotals,
    value_holdings,
    value_positions,
)


@dataclass(frozen=True)
class DeliveryTotals:
    """Today's CNC and MTF trades in `count` companies."""

    count: int
    pnl: float | None
    """With shares sold from a holding costed at what was paid for them."""
    day_pnl: float | None
    """With those costed at the previous close."""


@dataclass(frozen=True)
class AccountPnl:
    """A part is None if Kite's list could not be read, and then the sums are too."""

    holdings: HoldingsTotals | None
    positions: PositionsTotals | None  # intraday and F&O
    delivery_trades: DeliveryTotals | None

    @classmethod
    def of(
        cls, holdings: list[Row] | None, net: list[Row] | None, listings: InstrumentLookup
    ) -> Self:
        held = None if holdings is None else value_holdings(holdings)
        if net is None:
            return cls(held, None, None)
        traded = value_positions(row for row in net if not is_delivery(row))
        return cls(held, traded, _value_deliveries(Shares(holdings or (), net, listings)))

    @property
    def pnl(self) -> float | None:
        return total(*(part.pnl if part else None for part in vars(self).values()))

    @property
    def day_pnl(self) -> float | None:
        return total(*(part.day_pnl if part else None for part in vars(self).values()))

    @property
    def left_out(self) -> list[Row]:
        """The rows that are missing from all the sums, or from the day's."""
        return [
            vars(row) | {"from": scope}
            for totals in (self.holdings, self.positions)
            if totals
            for scope, rows in (("all", totals.left_out), ("day_pnl", totals.left_out_of_day))
            for row in rows
        ]


def _value_deliveries(shares: Shares) -> DeliveryTotals:
    traded = [share for share in shares if share.trades]
    pnls, day_pnls = [], []
    for share in traded:
        is_costed = not share.holding.get("discrepancy")
        for product in DELIVERY_PRODUCTS:
            paid = share.held_as(product).get("average_price") if is_costed else None
            pnls.append(_gain(share, product, paid))
            day_pnls.append(_gain(share, product, share.holding.get("close_price")))
    return DeliveryTotals(len(traded), total(*pnls), total(*day_pnls))


def _gain(share: Share, product: str, cost: float | None) -> float | None:
    kept, sold = share.bought_today(product), share.sold_from_holding(product)
    if (kept and not share.last_price) or (sold and not cost):
        return None
    paid, received = share.traded(product, "value")
    return received - paid + kept * (share.last_price or 0) - sold * (cost or 0)
