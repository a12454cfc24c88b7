"""A proposal's steps as a table: a line to a step, with those of one kind together."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from kite_desktop.base.text import counted
from kite_desktop.broker.models.order import CASH_EXCHANGES
from kite_desktop.catalog.instrument import TRADED_IN_UNITS, Instrument
from kite_desktop.finance.rupees import grouped, price, rupees, signed_rupees
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import PendingOrder
from kite_desktop.trading.presenting import terms
from kite_desktop.trading.presenting.figures import missing
from kite_desktop.trading.presenting.legs import Describe, Leg, Role
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.proposal import Step
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Group, Review, Row
from kite_desktop.trading.risk.exposure import Exposure
from kite_desktop.trading.risk.value import Amount, total

_SALES, _PURCHASES = "Sales", "Purchases"
_STOPS, _TARGETS = "Stops, which wait for their triggers", "Targets, which wait for their triggers"
_LATER = "Placed by Kite when the condition is met"
_WITH_EXITS, _REMOVALS = "Stops and orders to cancel or reduce", "Cancellations"
_OTHERS, _IDLE = "Changes", "Not sent: nothing is left to exit or protect"
_LAST = (_WITH_EXITS, _IDLE)
_HEADINGS = {_STOPS: ("Trigger", "Loss if it fires"), _TARGETS: ("Trigger", "Gain if it fires")}


@dataclass(frozen=True)
class Table:
    exposure: Exposure
    legs: Sequence[Leg]
    shared: Collection[str]  # the terms and flags that are said once, above the table
    describe: Describe
    terms_of: Callable[[Action], Review]
    is_settled: bool

    def groups(self) -> tuple[Group, ...]:
        """In the order in which their first steps go, but the exits before their stops."""
        legs = {at: list(own) for at, own in groupby(self.legs, lambda leg: leg.position)}
        rows: defaultdict[str, list[Row]] = defaultdict(list)
        for position, step in enumerate(self.exposure.steps):
            for title, row in self._rows(position, step, legs.get(position, [])):
                rows[title].append(row)
        has_both = _SALES in rows and _PURCHASES in rows
        return tuple(
            Group(
                title,
                tuple(own),
                *_HEADINGS.get(title, ("Price", "Amount")),
                subtotal=self._subtotal(title) if has_both and len(own) > 1 else "",
            )
            for title, own in sorted(rows.items(), key=lambda it: it[0] in _LAST)
        )

    def _rows(self, position: int, step: Step, legs: list[Leg]) -> Iterator[tuple[str, Row]]:
        action = step.action
        if position in self.exposure.idle:
            yield (
                _IDLE,
                Row(
                    self._number(position), "Skip", "remove", self.describe(action.adds[0].order)[1]
                ),
            )
        elif [leg.role for leg in legs] in ([Role.STOP, Role.TARGET], [Role.TARGET, Role.STOP]):
            stop, target = legs if legs[0].role is Role.STOP else legs[::-1]
            yield self._title(stop), self._row(stop, _as_target(target, stop))
        elif legs:
            yield from ((self._title(leg), self._row(leg)) for leg in legs)
        elif action.replaces:
            for _, own in groupby(action.replaces, lambda it: (it.source, it.order.instrument_id)):
                yield self._removal(position, step, list(own))
        else:
            review = self.terms_of(action)
            verb, _, rest = review.headline.partition(" ")
            row = Row(self._number(position), verb, review.tone, rest, note=self._when(position))
            yield _REMOVALS if review.tone == "remove" else _OTHERS, row

    def _title(self, leg: Leg) -> str:
        if not leg.step.leg:
            return _WITH_EXITS
        if leg.is_trade:
            return _PURCHASES if leg.order.is_buy else _SALES
        return {Role.STOP: _STOPS, Role.TARGET: _TARGETS}.get(leg.role, _LATER)

    def _row(self, leg: Leg, *more: str) -> Row:
        order, old = leg.order, leg.old
        quantity = _quantity(order.quantity, order.exchange, leg.instrument)
        if old and old.order.quantity != order.quantity:
            quantity = f"{grouped(old.order.quantity)} → {quantity}"
        notes = [] if wording.product(order) in self.shared else [order.product]
        if leg.is_trade and terms.kind(leg) not in self.shared:
            notes.insert(0, terms.kind(leg).lower())
        if not leg.is_trade:
            notes = [_trigger_terms(leg) if leg.step.leg else "", *more, *notes]
        elif order.limit and (quote := self.exposure.snapshot.quotes.get(order.instrument_id)):
            sides = (("bid", quote.bid), ("ask", quote.ask))
            notes.append(", ".join(f"{name} {price(at)}" for name, at in sides if at))
        is_cut = not leg.step.leg
        change = "Reduce" if leg.step.action.replaces else "Place"
        return Row(
            step=self._number(leg.position),
            verb=change if is_cut else wording.capitalised(order.transaction_type.lower()),
            tone="remove" if is_cut else wording.tone(order),
            contract=f"{_what(leg.pending, is_stop=leg.role is Role.STOP)} on {leg.name}"
            if is_cut
            else leg.name,
            quantity=quantity,
            price=self._price(leg),
            amount="" if is_cut or self._is_lone_stop(leg) else self._money(_amount(leg)),
            pnl=self._money(leg.pnl, signed_rupees) if self._has_own_pnl(leg) else "",
            note=" · ".join(filter(None, [*notes, self._when(leg.position)])),
            flags=" · ".join(it for it in terms.flags(leg) if it not in self.shared),
        )

    def _removal(self, position: int, step: Step, own: list[PendingOrder]) -> tuple[str, Row]:
        first = own[0]
        order = first.order
        instrument, name = self.describe(order)
        ledger = self.exposure.before
        slot = ledger.slot_of(order)
        is_stop = any(it.is_stop for it in own) and ledger.held(slot) * order.signed_quantity < 0
        product = "" if wording.product(order) in self.shared else order.product
        prices = (it.trigger or it.order.limit for it in own)
        row = Row(
            step=self._number(position),
            verb="Cancel",
            tone="remove",
            contract=f"{_what(first, is_stop=is_stop)} on {name}",
            quantity=_quantity(max(it.order.quantity for it in own), order.exchange, instrument),
            price=" / ".join(price(at) if at else "market" for at in prices),
            note=" · ".join(filter(None, [product, self._when(position)])),
        )
        return _WITH_EXITS if not step.leg or slot in self._exited else _REMOVALS, row

    def _number(self, position: int) -> int:
        return position + 1 if len(self.exposure.steps) > 1 else 0

    def _price(self, leg: Leg) -> str:
        at, old = leg.pending.trigger or leg.order.limit, leg.old
        if not at:
            return f"≈ {price(leg.last)}" if leg.last and leg.is_trade else "market"
        was = old and (old.trigger or old.order.limit)
        return f"{price(was)} → {price(at)}" if was and was != at else price(at)

    def _when(self, position: int) -> str:
        steps = self.exposure.steps
        if after := steps[position].after:
            return f"after {'step' if len(after) == 1 else 'steps'} {_numbered(after)}"
        if steps[position].leg and self.exposure.effects[position].orders:
            return ""
        later = next((at for at, it in enumerate(steps) if position in it.after), None)
        return "" if later is None else f"before step {later + 1}"

    def _subtotal(self, title: str) -> str:
        if title not in (_SALES, _PURCHASES):
            return ""
        return self._money(total(_amount(leg) for leg in self.legs if self._title(leg) == title))

    def _money(self, amount: Amount, write: Callable[..., str] = rupees) -> str:
        return missing(is_settled=self.is_settled) if amount is None else write(amount)

    def _is_lone_stop(self, leg: Leg) -> bool:
        """Its loss is the whole plan's."""
        others = (it for it in self.legs if it.role is Role.STOP and it.step.leg and it is not leg)
        return leg.role is Role.STOP and not any(others)

    def _has_own_pnl(self, leg: Leg) -> bool:
        """That of a lone exit is the whole plan's."""
        return leg.role is Role.EXIT and len(self._exited) > 1

    @cached_property
    def _exited(self) -> set[Slot]:
        return {leg.effect.slot for leg in self.legs if leg.role is Role.EXIT}


def _amount(leg: Leg) -> Amount:
    if leg.role in (Role.STOP, Role.TARGET):
        gain = leg.gain_at_trigger
        return -gain if gain and leg.role is Role.STOP else gain
    return leg.paid and abs(leg.paid)


def _what(pending: PendingOrder, *, is_stop: bool) -> str:
    """Such as "stop GTT" or "buy order"."""
    side = "stop" if is_stop else pending.order.transaction_type.lower()
    return f"{side} {wording.SOURCES[pending.source.kind]}"


def _quantity(count: int, exchange: str, instrument: Instrument | None) -> str:
    if exchange not in TRADED_IN_UNITS:
        return counted(count, "lot")
    lot = instrument.lot_size if instrument and exchange not in CASH_EXCHANGES else None
    if lot and count % lot == 0:
        return f"{grouped(count)} ({counted(count // lot, 'lot')})"
    return grouped(count)


def _trigger_terms(leg: Leg) -> str:
    """Such as "5.0% below, GTT limit ₹1,410.75"."""
    kind = "GTT " if leg.pending.source.kind == "gtt" else ""
    if not leg.pending.trigger:
        return ""
    fills = f"limit {price(leg.order.limit)}" if leg.order.limit else "at market"
    return ", ".join(filter(None, [leg.distance, kind + fills]))


def _as_target(target: Leg, stop: Leg) -> str:
    quantity = target.order.quantity
    size = "" if quantity == stop.order.quantity else f" for {grouped(quantity)}"
    return f"target {price(target.pending.trigger or 0)}{size}"


def _numbered(positions: Collection[int]) -> str:
    """Such as "1–7, 9"."""
    runs = groupby(enumerate(sorted(positions)), lambda pair: pair[1] - pair[0])
    ends = ([at + 1 for _, at in run] for _, run in runs)
    return ", ".join(str(it[0]) if len(it) == 1 else f"{it[0]}–{it[-1]}" for it in ends)
