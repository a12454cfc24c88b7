"""Working out a stop: its trigger and limit on the tick, and the GTT or order that holds it."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Self

from kite_desktop.broker.models.gtt import Gtt, GttLeg, StoredGtt
from kite_desktop.broker.models.order import Order
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.writes import as_fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import price
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.snapshot import LastPrice
from kite_desktop.trading.plans.draft import Draft, Unworkable, order_in, slices
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.gtts.actions import ModifyGtt, PlaceGtt
from kite_desktop.trading.proposals.orders.modify import ModifyOrder
from kite_desktop.trading.proposals.orders.rules import AUTOMATIC_PROTECTION, check_gtt

NO_TARGET_FOR_MIS = (
    "MIS has no GTT, so it takes no target: a stop order and a target order would not cancel each "
    "other"
)

_LIMIT_BEYOND_TRIGGER = Decimal("0.01")
_LIMIT_BEYOND_AN_OPTIONS = Decimal("0.10")
# Kite refuses a GTT whose trigger is no further than this from the price.
_LEAST_DISTANCE = Decimal("0.0025")
_LEAST_DISTANCE_IF_CHEAP, _CHEAP = Decimal("0.09"), 50


@dataclass(frozen=True)
class Stops:
    """Makes the stops of one position, with the price standing at `last`."""

    draft: Draft
    slot: Slot
    instrument: Instrument
    tick: Decimal
    side: int  # 1 for a long, -1 for a short
    last: LastPrice

    @classmethod
    def of(cls, draft: Draft, slot: Slot, side: int, last: LastPrice | None = None) -> Self:
        instrument = draft.instrument(slot)
        if not (instrument and instrument.tick_size):
            raise Unworkable("it is not in Kite's list of instruments")
        if not (last := last or draft.snapshot.last_price(slot.instrument_id)):
            raise Unworkable("Kite has no price for it")
        return cls(draft, slot, instrument, instrument.tick_size, side, last)

    @property
    def are_gtts(self) -> bool:
        return self.slot.product != "MIS"

    def stop_at(self, percent: Decimal) -> Decimal:
        """The trigger that loses no more than that, or else the nearest that Kite takes."""
        return self._trigger_at(percent, -self.side)

    def target_at(self, percent: Decimal) -> Decimal:
        if not self.are_gtts:
            raise Unworkable(NO_TARGET_FOR_MIS)
        return self._trigger_at(percent, self.side)

    def nearest_allowed(self, stop: Decimal) -> Decimal:
        """That stop or, if it is too near the price for Kite, the nearest that isn't."""
        return (min if self.side > 0 else max)(stop, self._nearest(-self.side))

    def check(self, stop: Decimal, target: Decimal | None) -> None:
        """Raises Unworkable unless a caller's own triggers will do."""
        if target and not self.are_gtts:
            raise Unworkable(NO_TARGET_FOR_MIS)
        for name, trigger, direction in (("stop", stop, -self.side), ("target", target, self.side)):
            if not trigger:
                continue
            way, now = "above" if direction > 0 else "below", price(self.last.value)
            if (trigger - self.last.value) * direction <= 0:
                position = "long" if self.side > 0 else "short"
                raise Unworkable(
                    f"{name} {price(trigger)} is on the wrong side: for a {position}, it must be "
                    f"{way} {now}"
                )
            if (trigger - (nearest := self._nearest(direction))) * direction < 0:
                raise Unworkable(
                    f"{name} {price(trigger)} is too near {now} for Kite: use {price(nearest)} "
                    f"or {way}"
                )
            with self.draft.checking() as validator:
                validator.ticks(name, trigger, self.instrument)

    def new(self, quantity: int, stop: Decimal, target: Decimal | None = None) -> list[Action]:
        """Several above the freeze quantity, since a stop is not sliced when it fires."""
        sizes = slices(quantity, self.instrument)
        if not self.are_gtts:
            return [self.draft.placing(self._stop_order(size, stop)) for size in sizes]
        gtts = (self._gtt(self._legs(size, stop, target, ())) for size in sizes)
        return [PlaceGtt(gtt, self.last, self.instrument, ()) for gtt in gtts]

    def changed_gtt(
        self, row: StoredGtt, quantity: int, stop: Decimal, target: Decimal | None
    ) -> Action | None:
        """None if it has those terms already."""
        legs = self._legs(quantity, stop, target, row.legs)
        if legs == row.legs:
            return None
        return ModifyGtt(self._gtt(legs), self.last, self.instrument, (), row)

    def changed_order(self, row: OrderStatus, quantity: int, stop: Decimal) -> Action | None:
        """None if it has those terms already."""
        if (quantity, stop) == (row.unfilled.quantity, row.trigger_price):
            return None
        limit = row.order.limit
        if limit and stop != row.trigger_price:
            limit = self._stop_order(quantity, stop).price
        fields = as_fields(
            quantity=None if quantity == row.unfilled.quantity else quantity,
            order_type=row.order_type,
            price=limit,
            trigger_price=stop,
            market_protection=None if limit else row.market_protection or AUTOMATIC_PROTECTION,
            order_id=row.order_id,
            parent_order_id=row.parent_order_id or None,
            variety=row.variety,
        )
        return ModifyOrder(row, self.instrument, fields)

    def _legs(
        self, quantity: int, stop: Decimal, target: Decimal | None, old: tuple[GttLeg, ...]
    ) -> tuple[GttLeg, ...]:
        """A leg that stays at its trigger keeps its limit, if that can fill."""
        legs = []
        for trigger in sorted(filter(None, (stop, target))):
            limit, size = self._limit(trigger) if trigger == stop else trigger, quantity
            was = next((leg.order for leg in old if leg.trigger == trigger), None)
            if was and was.limit and (trigger == target or (trigger - was.limit) * self.side >= 0):
                limit = was.limit
            if was and trigger == target and was.quantity < max(it.order.quantity for it in old):
                size = min(was.quantity, quantity)  # a target for only part of it stays so
            legs.append(GttLeg(trigger, order_in(self.slot, -self.side * size, limit)))
        return tuple(legs)

    def _gtt(self, legs: tuple[GttLeg, ...]) -> Gtt:
        gtt = Gtt("single" if len(legs) == 1 else "two-leg", legs, self.last.value)
        for leg in legs:
            direction = 1 if leg.trigger > self.last.value else -1
            if (leg.trigger - self._nearest(direction)) * direction < 0:
                raise Unworkable("its GTT is too near the price for Kite to take a change")
        with self.draft.checking() as validator:
            check_gtt(validator, gtt.orders, self.instrument)
        return gtt

    def _stop_order(self, quantity: int, trigger: Decimal) -> Order:
        limit = self._limit(trigger)
        if circuit := self._circuit():
            if (trigger - circuit) * self.side < 0:
                raise Unworkable(
                    f"a stop at {price(trigger)} is past today's circuit limit of {price(circuit)}"
                )
            limit = max(limit, circuit) if self.side > 0 else min(limit, circuit)
        order = order_in(self.slot, -self.side * quantity, limit)
        return replace(order, order_type="SL", trigger_price=trigger)

    def _circuit(self) -> Decimal | None:
        """The one on the losing side. An option's moves all day, so only a quote can give it."""
        quote = self.draft.snapshot.quotes.get(self.slot.instrument_id)
        if not (source := quote or (None if self.instrument.is_option else self.instrument)):
            return None
        limit = source.lower_circuit_limit if self.side > 0 else source.upper_circuit_limit
        return limit and self.on_tick(limit, self.side)

    def _limit(self, trigger: Decimal) -> Decimal:
        beyond = _LIMIT_BEYOND_AN_OPTIONS if self.instrument.is_option else _LIMIT_BEYOND_TRIGGER
        return max(self.on_tick(trigger * (1 - self.side * beyond), -self.side), self.tick)

    def _trigger_at(self, percent: Decimal, direction: int) -> Decimal:
        trigger = self.on_tick(self.last.value * (1 + direction * percent / 100), -direction)
        trigger = (max if direction > 0 else min)(trigger, self._nearest(direction))
        if trigger < self.tick:
            raise Unworkable("there is no price that far below it")
        return trigger

    def _nearest(self, direction: int) -> Decimal:
        """The first trigger that Kite takes on that side of the price."""
        last = self.last.value
        least = _LEAST_DISTANCE_IF_CHEAP if last < _CHEAP else last * _LEAST_DISTANCE
        edge = last + direction * (max(least, last * _LEAST_DISTANCE) if self.are_gtts else 0)
        return self.on_tick(edge, -direction) + direction * self.tick

    def on_tick(self, value: Decimal, direction: int) -> Decimal:
        rounding = ROUND_CEILING if direction > 0 else ROUND_FLOOR
        return (value / self.tick).to_integral_value(rounding) * self.tick
