"""The action that sets an order, GTT or alert at Kite to another quantity, or removes it."""

from dataclasses import replace

from kite_desktop.broker.models.alert import StoredAlert
from kite_desktop.broker.models.gtt import StoredGtt
from kite_desktop.broker.models.order import MARKET_TYPES, Order
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.writes import as_fields
from kite_desktop.portfolio.pending import Source
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.alerts.actions import DeleteAlerts, ModifyAlert
from kite_desktop.trading.proposals.gtts.actions import DeleteGtt, ModifyGtt
from kite_desktop.trading.proposals.orders.cancel import CancelOrder
from kite_desktop.trading.proposals.orders.modify import ModifyOrder
from kite_desktop.trading.proposals.orders.place import PlaceOrder, day_order_fields
from kite_desktop.trading.proposals.orders.rules import AUTOMATIC_PROTECTION, largest_slice


def resize(source: Source, quantity: int, snapshot: Snapshot) -> Action | None:
    """0 removes it. None if that can't be done without changing something else too."""
    if source.kind == "order" and (order := snapshot.order(source.id)):
        return _resize_order(order, quantity, snapshot)
    if source.kind == "gtt" and (gtt := snapshot.gtt(int(source.id))):
        return _resize_gtt(gtt, quantity, snapshot)
    if source.kind == "alert" and (alert := snapshot.alert(source.id)):
        return _resize_alert(alert, quantity, snapshot)
    return None


def placed_again(stop: Order, quantity: int, snapshot: Snapshot) -> list[Action]:
    """Ordinary stop orders at the same prices: several, above the freeze quantity."""
    instrument = snapshot.lookup.find(stop.exchange, stop.tradingsymbol)
    size = largest_slice(instrument) or quantity or 1

    variety = "amo" if stop.variety == "amo" else "regular"
    parts = (min(size, quantity - start) for start in range(0, quantity, size))
    orders = (replace(stop, quantity=part, variety=variety) for part in parts)
    return [PlaceOrder(day_order_fields(order), instrument) for order in orders]


def _resize_order(row: OrderStatus, quantity: int, snapshot: Snapshot) -> Action | None:
    if row.is_cover_stop:  # cancelling it would exit the position a second time
        return None
    if not quantity:
        return CancelOrder.of(row, snapshot.lookup)
    protection = row.market_protection or AUTOMATIC_PROTECTION
    fields = as_fields(
        order_type=row.order_type,
        price=row.order.limit,
        trigger_price=row.trigger_price,
        market_protection=protection if row.order_type in MARKET_TYPES else None,
        order_id=row.order_id,
        variety=row.variety,
    )
    instrument = snapshot.lookup.find(row.exchange, row.tradingsymbol)
    return ModifyOrder(row, instrument, fields).shrunk_to(quantity)


def _resize_gtt(row: StoredGtt, quantity: int, snapshot: Snapshot) -> Action | None:
    if not quantity:
        return DeleteGtt.of(row, snapshot.lookup)
    last = snapshot.last_price(row.instrument_id)
    if not (row.gtt.can_be_rewritten and last) or row.gtt.is_passed_at(last.value):
        return None
    largest = max(order.quantity for order in row.gtt.orders)
    legs = tuple(  # a leg for only part of the position stays so
        replace(leg, order=replace(leg.order, quantity=quantity))
        if leg.order.quantity == largest
        else leg
        for leg in row.gtt.legs
    )
    gtt = replace(row.gtt, legs=legs, last_price=last.value).for_at_most(quantity)
    instrument = snapshot.lookup.find(row.condition.exchange, row.condition.tradingsymbol)
    return ModifyGtt(gtt, last, instrument, (), row)


def _resize_alert(row: StoredAlert, quantity: int, snapshot: Snapshot) -> Action | None:
    if len(row.alert.orders) != 1:
        return None
    if not quantity:
        return DeleteAlerts((row,))
    if row.attaches_gtts:
        return None
    (order,), (item,) = row.alert.orders, row.alert.items
    item = tuple((name, str(quantity) if name == "quantity" else value) for name, value in item)
    instrument = snapshot.lookup.find(order.exchange, order.tradingsymbol)
    return ModifyAlert(replace(row.alert, items=(item,)), (instrument,), (), row)
