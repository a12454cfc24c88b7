"""Holdings and positions, against the stops that would close them."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field

from kite_desktop.accounts.account import Account
from kite_desktop.broker.models.order import DELIVERY_PRODUCTS, Order
from kite_desktop.broker.models.row import Row
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights.report import Report
from kite_desktop.portfolio import stops
from kite_desktop.portfolio.positions import open_positions
from kite_desktop.portfolio.share_rows import Share, Shares
from kite_desktop.portfolio.stops import Stop

_USUAL_ROWS = {"uncovered": 30, "partly_covered": 8, "over_covered": 8, "unknown": 30, "covered": 5}
_MOST_STOPS_SHOWN = 3
_METHOD = (
    "A stop is a waiting SL order, an active GTT or an order-placing price alert, in the same "
    "product, that sells on a fall or buys back on a rise. Targets and option hedges don't count; "
    "a two-leg GTT counts once. Shares match across NSE and BSE, with T1, pledged and today's "
    "purchases. Largest first; a negative quantity is short; an option's value is its premium. "
    "unmatched_stops close nothing held: leftovers or entries. A gap can skip a stop's limit."
)


@dataclass
class _Exposure:
    id: str
    product: str
    quantity: int
    last_price: float | None
    multiplier: float | None
    stops: list[Stop] = field(default_factory=list)

    @property
    def stopped(self) -> int:
        return sum(stop.order.quantity for stop in self.stops)

    @property
    def status(self) -> str:
        if self.stopped < abs(self.quantity):
            return "partly_covered" if self.stopped else "uncovered"
        return "over_covered" if self.stopped > abs(self.quantity) else "covered"

    def worth(self, quantity: int) -> float:
        return abs(quantity) * (self.last_price or 0) * (self.multiplier or 0)

    def as_json(self) -> Row:
        row: Row = {
            "id": self.id,
            "product": self.product,
            "quantity": self.quantity,
            "last_price": rounded(self.last_price, 4),
        }
        if self.stops:
            row["stop_quantity"] = self.stopped
            row["stop_count"] = len(self.stops)
            row["stops"] = [stop.as_json() for stop in self.stops[:_MOST_STOPS_SHOWN]]
        return row


class _Exposures:
    def __init__(self, holdings: list[Row], net: list[Row], listings: InstrumentLookup) -> None:
        self._shares = Shares(holdings, net, listings)
        self._all: dict[tuple[Share | str, str], _Exposure] = {
            (share, product): _Exposure(share.id, product, quantity, share.last_price, 1)
            for share in self._shares
            for product in DELIVERY_PRODUCTS
            if (quantity := share.owned(product))
        }
        for it in open_positions(net, listings):
            product, price = it.row["product"], it.row.get("last_price") or None
            self._all[it.id, product] = _Exposure(
                it.id, product, it.row["quantity"], price, it.row.get("multiplier")
            )

    def __iter__(self) -> Iterator[_Exposure]:
        return iter(self._all.values())

    def price_of(self, order: Order) -> float | None:
        return exposure.last_price if (exposure := self._traded_by(order)) else None

    def assign(self, found: list[Stop]) -> list[Row]:
        """Give each stop to what it would close, and describe those that would close nothing."""
        unmatched = []
        for stop in found:
            order, exposure = stop.order, self._traded_by(stop.order)
            if exposure and exposure.quantity * order.signed_quantity < 0:
                exposure.stops.append(stop)
            elif not (order.is_delivery and order.is_buy):  # that can only be an entry
                terms = {"side": order.transaction_type, "product": order.product}
                unmatched.append({"id": order.instrument_id} | terms | stop.as_json())
        return unmatched

    def _traded_by(self, order: Order) -> _Exposure | None:
        share = order.is_delivery and self._shares.find(order.exchange, order.tradingsymbol)
        return self._all.get((share or order.instrument_id, order.product))


async def stop_coverage(account: Account, top: int | None) -> Row:
    answer, kite = Report(account.clock, top), account.kite
    holdings, views, orders, gtts, alerts = await asyncio.gather(
        answer.read("holdings", kite.holdings()),
        answer.read("positions", kite.positions()),
        answer.read("orders", kite.orders()),
        answer.read("gtts", kite.gtts()),
        answer.read("alerts", kite.alerts()),
    )
    exposures = _Exposures(holdings or [], views["net"] if views else [], account.catalog.lookup())
    found = [
        *stops.in_orders(orders or []),
        *stops.in_gtts(gtts or [], exposures.price_of),
        *stops.in_alerts(alerts or []),
    ]
    unmatched = exposures.assign(found)

    knows_stops = None not in (orders, gtts, alerts)
    knows_held = None not in (holdings, views)
    groups: dict[str, list[_Exposure]] = {status: [] for status in _USUAL_ROWS}
    for it in sorted(exposures, key=lambda it: -it.worth(it.quantity)):
        # The list that couldn't be read may hold the rest of the stops, or of the shares.
        is_sure = knows_held if it.status == "over_covered" else knows_stops
        groups[it.status if is_sure or it.status == "covered" else "unknown"].append(it)
    if unpriced := sum(not it.worth(1) for it in exposures):
        answer.missing["prices"] = f"{unpriced} unpriced, so left out of the values."

    value = sum(it.worth(it.quantity) for it in exposures)
    stopped = sum(it.worth(min(it.stopped, abs(it.quantity))) for it in exposures)
    body = {
        "counts": {status: len(group) for status, group in groups.items()},
        "value": rounded(value) if knows_held else None,
        "value_without_a_stop": rounded(value - stopped) if knows_held and knows_stops else None,
        **{
            status: answer.listed(status, [it.as_json() for it in group], _USUAL_ROWS[status])
            for status, group in groups.items()
        },
        "unmatched_stops": answer.listed("unmatched_stops", unmatched, 5) if knows_held else None,
    }
    return answer.finish(body, _METHOD)
