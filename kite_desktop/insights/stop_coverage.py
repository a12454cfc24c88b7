"""Holdings and positions, against the stops that would close them."""

import asyncio
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import Figure
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.row import Row
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights import figures
from kite_desktop.insights.report import Report
from kite_desktop.portfolio.gaps import all_known_about, was_listed
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import PendingOrder, most_that_can_fill
from kite_desktop.portfolio.pnl import position_value
from kite_desktop.portfolio.positions import open_positions
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.portfolio.sums import Rupees, added, sum_of_known, worth
from kite_desktop.portfolio.valuation import value_shares
from kite_desktop.trading.review import wording

_PARTS = (Part.HOLDINGS, Part.POSITIONS, Part.ORDERS, Part.GTTS, Part.ALERTS)
_USUAL_ROWS = {"uncovered": 30, "partly_covered": 8, "over_covered": 8, "unknown": 30, "covered": 5}
_MOST_STOPS_SHOWN = 3
_ARGUMENT_THAT_NAMES = {"order": "order_id", "gtt": "trigger_id", "alert": "uuid"}
_METHOD = (
    "A stop is a waiting SL order, an active GTT or an order-placing price alert, in the same "
    "product, that sells on a fall or buys back on a rise. Targets, option hedges and "
    "unfillable_stops (the limit is short of the trigger) don't count; a two-leg GTT counts once. "
    "Shares match across NSE and BSE, with T1, pledged and today's purchases. Largest first; a "
    "negative quantity is short; an option's value is its premium. unmatched_stops close nothing "
    "held: leftovers or entries. A gap can skip a stop's limit. An over_covered stop would be "
    "refused or open a position."
)


@dataclass(frozen=True)
class Coverage:
    """What is held in one slot, be it shares or a position, and its stops."""

    snapshot: Snapshot
    slot: Slot
    last_price: Decimal | None
    value: Rupees

    @property
    def quantity(self) -> int:
        return self.snapshot.ledger.held(self.slot)

    @cached_property
    def stops(self) -> list[PendingOrder]:
        return self.snapshot.ledger.stops(self.slot)

    @property
    def value_without_a_stop(self) -> Rupees:
        unit_value = self.value and self.value / abs(self.quantity)
        return worth(self.snapshot.ledger.unprotected(self.slot), unit_value)

    @cached_property
    def status(self) -> str:
        """A list that wasn't wholly read may hold the rest of the stops, or of the shares."""
        stopped = most_that_can_fill(self.stops)
        if stopped < abs(self.quantity):
            status = "partly_covered" if stopped else "uncovered"
            return status if self._knows_stops else "unknown"
        status = "over_covered" if stopped > abs(self.quantity) else "covered"
        return status if _knows_quantity(self.snapshot, self.slot) else "unknown"

    def as_json(self) -> Row:
        row: Row = {
            "id": f"{self.slot.exchange}:{self.slot.tradingsymbol}",
            "product": self.slot.product,
            "quantity": self.quantity,
            "last_price": figures.price(self.last_price),
        }
        if self.stops:
            row["stop_quantity"] = most_that_can_fill(self.stops)
            row["stop_count"] = len(self.stops)
            row["stops"] = list(map(_stop, self.stops[:_MOST_STOPS_SHOWN]))
        exits = self.snapshot.ledger.exits(self.slot)
        if unfillable := [it for it in exits if it.is_adverse and not it.is_stop]:
            row["unfillable_stops"] = [
                _stop(it) | {"limit": figures.price(it.order.limit)}
                for it in unfillable[:_MOST_STOPS_SHOWN]
            ]
        return row

    @property
    def _knows_stops(self) -> bool:
        snapshot = self.snapshot
        if any(it.trigger and it.falls is None for it in snapshot.ledger.exits(self.slot)):
            return False
        lists = (snapshot.orders, snapshot.gtts, snapshot.alerts)
        return all_known_about(self.slot.tradingsymbol, lists)


async def stop_coverage(account: Account, top: int | None) -> Row:
    report = Report(account.clock, top)
    report.shows(account, Figure.HOLDINGS_VALUE, Figure.POSITIONS_VALUE, Figure.STOPS)
    snapshot = await report.snapshot(account, *_PARTS)
    body, shares = await asyncio.to_thread(_coverage, snapshot, report)
    return report.finish(body | {"notes": await _depository_notes(account, shares)}, _METHOD)


def _coverage(snapshot: Snapshot, report: Report) -> tuple[Row, list[Coverage]]:
    shares, positions = list(coverage_of_shares(snapshot)), list(_positions(snapshot))
    held = sorted(shares + positions, key=lambda it: -(it.value or 0))
    groups = {status: [it for it in held if it.status == status] for status in _USUAL_ROWS}
    if unpriced := sum(it.value is None for it in held):
        report.missing["prices"] = f"{unpriced} unpriced, so left out of the values."

    knows_shares, knows_positions = was_listed(snapshot.holdings), was_listed(snapshot.positions)
    knows_held = knows_shares and knows_positions
    shares_value = value_shares(snapshot).totals.value if knows_shares else None
    value = added(shares_value, sum_of_known(it.value for it in positions))
    without_a_stop = sum_of_known(it.value_without_a_stop for it in held)
    is_sure = knows_held and value is not None and not groups["unknown"]
    unmatched = list(_unmatched(snapshot))
    body = {
        "counts": {status: len(group) for status, group in groups.items()},
        "value": rounded(value) if knows_held else None,
        "holdings_value": rounded(shares_value),
        "value_without_a_stop": rounded(without_a_stop) if is_sure else None,
        **{
            status: report.listed(status, [it.as_json() for it in group], _USUAL_ROWS[status])
            for status, group in groups.items()
        },
        "unmatched_stops": report.listed("unmatched_stops", unmatched, 5) if knows_held else None,
    }
    return body, shares


def coverage_of_shares(snapshot: Snapshot) -> Iterator[Coverage]:
    for slot in snapshot.ledger.open_slots():
        if slot.is_delivery and (share := snapshot.shares.find(slot.exchange, slot.tradingsymbol)):
            value = worth(abs(snapshot.ledger.held(slot)), share.last_price)
            yield Coverage(snapshot, slot, share.last_price, value)


def _positions(snapshot: Snapshot) -> Iterator[Coverage]:
    for row in (it.row for it in open_positions(snapshot)):
        slot, value = Slot(row.exchange, row.tradingsymbol, row.product), position_value(row)
        yield Coverage(snapshot, slot, row.last_price, value and abs(value))


def _knows_quantity(snapshot: Snapshot, slot: Slot) -> bool:
    lists = (snapshot.positions, snapshot.holdings) if slot.is_delivery else (snapshot.positions,)
    return all_known_about(slot.tradingsymbol, lists)


def _unmatched(snapshot: Snapshot) -> Iterator[Row]:
    """Stops that would close nothing."""
    for stop in snapshot.pending:
        order, slot = stop.order, snapshot.ledger.slot_of(stop.order)
        is_entry = order.is_delivery and order.is_buy
        is_spare = stop.is_adverse and not is_entry and stop not in snapshot.ledger.exits(slot)
        if is_spare and _knows_quantity(snapshot, slot):
            terms = {"side": order.transaction_type, "product": order.product}
            yield {"id": order.instrument_id} | terms | _stop(stop)


def oversized_stops(snapshot: Snapshot) -> Iterator[Row]:
    """Where stops are for more than is held, or would sell shares that are no longer held."""
    ledger = snapshot.ledger
    for slot in dict.fromkeys(ledger.slot_of(it.order) for it in snapshot.pending):
        sales = (it for it in ledger.pending(slot) if it.is_stop and not it.order.is_buy)
        stopped = most_that_can_fill(sales if slot.is_delivery else ledger.stops(slot))
        held = ledger.held(slot)
        if stopped > abs(held) + ledger.doubted(slot) and _knows_quantity(snapshot, slot):
            named = {"id": f"{slot.exchange}:{slot.tradingsymbol}", "product": slot.product}
            yield named | {"quantity": held, "stop_quantity": stopped}


def _stop(stop: PendingOrder) -> Row:
    kind, id = stop.source
    return {
        _ARGUMENT_THAT_NAMES[kind]: int(id) if kind == "gtt" else id,
        "trigger": figures.price(stop.trigger),
        "quantity": stop.order.quantity,
    }


async def _depository_notes(account: Account, shares: list[Coverage]) -> list[str]:
    """An order was authorised when it was placed. A GTT's or an alert's is placed later."""
    if all(stop.source.kind == "order" for it in shares for stop in it.stops):
        return []
    has_ddpi = None
    with contextlib.suppress(KiteError):
        has_ddpi = (await account.parsed.user()).has_ddpi
    return wording.about_ddpi(has_ddpi)
