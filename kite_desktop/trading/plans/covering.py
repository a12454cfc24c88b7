"""Fitting the stops that a position already has to the quantity and the levels that are wanted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal

from kite_desktop.portfolio.pending import PendingOrder, Source, most_that_can_fill
from kite_desktop.trading.plans.draft import Unworkable
from kite_desktop.trading.plans.stops import Stops
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.orders.rules import largest_slice
from kite_desktop.trading.proposals.resizing import resize

# Of a trigger's distance from the price. Or each tick since the last plan would move every stop.
_NOT_WORTH_MOVING = Decimal("0.02")


@dataclass(frozen=True)
class Levels:
    stop: Decimal
    target: Decimal | None
    are_exact: bool  # the caller's own prices, which may loosen a stop. A percentage never does


@dataclass(frozen=True)
class _Existing:
    """An order, GTT or alert that is the position's stop, or a target that could be given one."""

    source: Source
    quantity: int
    stop: Decimal | None
    target: Decimal | None
    can_move: bool
    can_resize: bool


def cover_once(stops: Stops, quantity: int, levels: Levels, after: Iterable[int] = ()) -> None:
    """Add the steps after which that quantity, and no more, has a stop."""
    draft, room = stops.draft, quantity
    sizes: dict[_Existing, int] = {}
    for old in _existing(stops):
        if old.stop or old.quantity <= room:
            sizes[old] = min(old.quantity, room)
            room -= sizes[old]
    for old in (it for it in reversed(sizes) if it.stop and it.can_move and it.can_resize):
        more = min(room, max((largest_slice(stops.instrument) or quantity) - sizes[old], 0))
        sizes[old] += more
        room -= more
    # What shrinks goes first, so that the stops are at no time for more than is held.
    shrunk = list(after)
    for old in sorted(sizes, key=lambda it: sizes[it] >= it.quantity):
        if action := _change(stops, old, sizes[old], levels):
            step = draft.add(action, shrunk)
            shrunk += [step] * (sizes[old] < old.quantity)
    for action in stops.new(room, levels.stop, levels.target):
        draft.add(action, shrunk)


def _existing(stops: Stops) -> list[_Existing]:
    """Those to be kept come first: the tightest and, among equals, what can't be resized."""
    snapshot = stops.draft.snapshot
    by_source: defaultdict[Source, list[PendingOrder]] = defaultdict(list)
    for each in snapshot.ledger.exits(snapshot.ledger.canonical(stops.slot)):
        if each.trigger:
            by_source[each.source].append(each)
    found = []
    for source, legs in by_source.items():
        stop = next((it for it in legs if it.is_adverse), None)
        target = next((it.trigger for it in legs if not it.is_adverse), None)
        can_move = can_resize = False
        if source.kind == "gtt" and (gtt := snapshot.gtt(int(source.id))):
            if legs[0].falls is None:
                raise Unworkable("it has a GTT that may be a stop or a target")
            can_move = can_resize = gtt.gtt.can_be_rewritten
        elif source.kind == "order" and (row := snapshot.order(source.id)):
            can_move, can_resize = True, row.variety not in ("co", "iceberg")
        if can_move or (stop and stop.is_stop):
            size = most_that_can_fill([stop] if stop else legs)
            trigger = stop.trigger if stop else None
            found.append(_Existing(source, size, trigger, target, can_move, can_resize))
    return sorted(found, key=lambda it: (not it.stop, -stops.side * (it.stop or 0), it.can_resize))


def _change(stops: Stops, old: _Existing, quantity: int, levels: Levels) -> Action | None:
    snapshot, symbol = stops.draft.snapshot, stops.slot.tradingsymbol
    if quantity < old.quantity and not (quantity and old.can_resize):
        if not (action := resize(old.source, quantity, snapshot)):
            raise Unworkable("its stop is for more than is held, and can only be changed in Kite")
        return action
    stop, target = _levels_for(stops, old, levels)
    if old.can_move and old.source.kind == "gtt" and (gtt := snapshot.gtt(int(old.source.id))):
        exchange, tradingsymbol = gtt.condition.exchange, gtt.condition.tradingsymbol
        if (
            where := stops.slot._replace(exchange=exchange, tradingsymbol=tradingsymbol)
        ) != stops.slot:
            stops = Stops.of(stops.draft, where, stops.side)  # the other exchange's tick may differ
            stop, target = _levels_for(stops, old, _on_ticks(stops, levels))
        return stops.changed_gtt(gtt, quantity, stop, target)
    if target != old.target:
        stops.draft.leave_out(f"A target for {symbol}", "its stop is not a GTT that can take one")
    if old.can_move and (row := snapshot.order(old.source.id)):
        return stops.changed_order(row, quantity, stop)
    if stop != old.stop:
        stops.draft.leave_out(symbol, "its stop is a kind of GTT or alert that only Kite can move")
    return None


def _levels_for(stops: Stops, old: _Existing, levels: Levels) -> tuple[Decimal, Decimal | None]:
    def is_near(was: Decimal, wanted: Decimal) -> bool:
        return abs(wanted - was) <= abs(wanted - stops.last.value) * _NOT_WORTH_MOVING

    stop, target = levels.stop, levels.target or old.target
    if not levels.are_exact:
        if old.stop and ((old.stop - stop) * stops.side > 0 or is_near(old.stop, stop)):
            stop = old.stop
        if old.target and target and is_near(old.target, target):
            target = old.target
    return stop, target


def _on_ticks(stops: Stops, levels: Levels) -> Levels:
    target = levels.target and stops.on_tick(levels.target, stops.side)
    return replace(levels, stop=stops.on_tick(levels.stop, -stops.side), target=target)
