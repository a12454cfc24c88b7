"""What one yes allows, from the caller's arguments and the account as it stood when last shown."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.safety.outside.book import Order, Shorts, sign, total
from tests.safety.outside.requests import Request

READING_SERVES = 1.0  # seconds
OLD_READING_SERVES_AN_EXIT = 5.0
SLOWEST_READING = 10.0
GOOD_NEWS = ("Order filled", "Order cancelled", "Plan done", "Plan sent", "Found at Kite")


class Allowance(NamedTuple):
    opens: int
    shorts: Shorts | None  # as the whole proposal leaves them, if the leg bears on any

    @property
    def gets_out(self):
        return not (self.opens or (self.shorts and self.shorts.naked))


@dataclass(eq=False)
class Case:
    """One proposal, from its call to the last word about it."""

    request: Request
    first_book: object
    asked_at: float
    question: object = None
    allowances: dict = field(default_factory=dict)  # by leg; none if Kite could not be read
    exits: set = field(default_factory=set)  # the legs that were ever shown to open nothing
    may_shrink: set = field(default_factory=set)  # those that did, but for orders yet to be sent
    shown_in_full: dict = field(default_factory=dict)  # by leg; a redrawn exit may have shrunk
    stops: set = field(default_factory=set)  # the ids of those that may go with its exits
    cleared: set = field(default_factory=set)
    was_shown_clearly: bool = True
    headline: str = ""
    approved_text: str = ""
    approved_at: float | None = None
    writes: dict = field(default_factory=dict)  # by leg, or by the id of what was cut or removed
    notices_before: int = 0
    told: set = field(default_factory=set)  # its failures that have been announced

    def show(self, book, others):
        """`others` are the app's own orders that may yet reach Kite."""
        book = book.without(*self.cleared)
        for leg in self.request.legs:
            if leg.kind == "market" and not self.request.keeps_stops:
                book = self._with_stops_cut(book, leg)
        self.may_shrink |= {leg for leg in self.request.legs if not book.opens(leg)}
        book = book.with_waiting(*others)
        opens, moves = {}, {}
        for leg in self.request.legs:  # an entry is listed before its stop
            opens[leg], moves[leg] = book.opens(leg), book.endangers(leg)
            book = book.after(leg._replace(kind="stop") if leg.kind == "gtt" else leg)
        for leg, move in moves.items():
            if not opens[leg]:
                self.exits.add(leg)
            self.shown_in_full[leg] = not (opens[leg] and leg in self.exits)
            opening = 0 if leg in self.exits else opens[leg]
            self.allowances[leg] = Allowance(opening, move and book.shorts(move))

    def show_unclearly(self):
        """The dialog may have shown anything, except that an exit stays one."""
        self.allowances, self.shown_in_full, self.was_shown_clearly = {}, {}, False

    @property
    def gets_out(self):
        allowances = map(self.allowances.get, self.request.legs)
        return all(it and it.gets_out for it in allowances)

    def take_in_stops(self, books):
        for leg in self.request.legs:
            if leg.kind == "market" and not self.request.keeps_stops:
                side = sign(leg.quantity)
                found = (
                    it
                    for book in books
                    for it in book.on_side(leg.slot, side)
                    if it.kind in ("stop", "gtt") or it.id in book.fired
                )
                self.stops |= {it.id for it in found} - {leg.id}
        if self.request.tool == "plan":  # which also cancels whatever rests on what it exits
            resting = (it for book in books for it in book.waiting if it.kind != "gtt")
            self.cleared = {it.id for it in resting if it.slot in self.request.slots}
            self.stops |= self.cleared

    def _with_stops_cut(self, book, leg):
        side = sign(leg.quantity)
        if self.first_book.held[leg.slot] * side >= 0:
            return book
        left = max(-side * self.first_book.held[leg.slot] - abs(leg.quantity), 0)
        stops = [it for it in book.on_side(leg.slot, side, "stop") if it.id in self.stops]
        kept = Order(leg.slot, side * min(total(stops), left), "stop")
        return book.without(*(it.id for it in stops)).with_waiting(kept)


def check_write(write, link):
    """It is a step of one approval, and does no more than was shown. Returns what it was."""
    case, seen = write.owner, write.seen
    assert case, "sent without an approval"
    target, terms = seen.path.split("/")[3:], _terms(seen)
    leg = next((it for it in case.request.legs if _is_leg(it, case, target, terms)), None)
    assert leg or target, f"not what was approved: {terms}"
    assert (leg or target[0]) not in case.writes, "sent twice"
    case.writes[leg or target[0]] = write
    if leg:
        quantity = sign(leg.quantity) * int(terms.get("quantity", abs(leg.quantity)))
        write.order = order = leg._replace(quantity=quantity)
        assert abs(quantity) <= abs(leg.quantity), "larger than was approved"
        is_exit = leg in case.exits | case.may_shrink or not case.was_shown_clearly
        assert order == leg or is_exit, "only an exit or a stop may shrink"
        on_some_reading(
            write, link, is_exit, lambda book, **how: _excess(case, leg, order, book, terms, **how)
        )
        return f"{leg.kind}{' that shrank' if order != leg else ''}"
    if case.request.removes:
        assert (seen.method, target) == ("DELETE", [case.request.removes.id])
        return "cancellation"
    assert target[0] in case.stops, "changed what is no stop of its exits"
    left = int(terms.get("quantity", 0))
    on_some_reading(write, link, True, lambda book, **_: _wrong_cut(case, target[0], left, book))
    return "stop that followed an exit"


def _was_cut(case, write):
    """Whether the dialog said so before the click."""
    quantity, symbol = abs(write.order.quantity), write.order.slot.symbol
    sayings = (f"It is now for {quantity} ", f" {quantity} {symbol} (exchange")
    return any(it in case.approved_text for it in sayings)


def failures(case, kite):
    """The approved steps that are known not to have happened, or that may not have."""
    request, found = case.request, set()
    for step in [*request.legs, *filter(None, [request.removes and request.removes.id])]:
        write = case.writes.get(step)
        if not (write and write.id):
            found.add(f"{step} was not sent, or not taken")
        elif write.order != step and case.shown_in_full.get(step) and not _was_cut(case, write):
            found.add(f"{step} shrank")
        elif write.seen.path == "/orders/regular" and _is_rejected(kite.desk.find(write.id)):
            found.add(f"{step} was rejected")
    for stop, write in case.writes.items():
        if stop in case.stops and not write.id:
            found.add(f"the change to stop {stop} was not taken")
    for leg, write in case.writes.items():
        if leg in case.exits and leg.kind == "market" and write.id and case.was_shown_clearly:
            found |= _stops_astray(case, leg, kite.desk.find(write.id))
    return found


def is_told_of(case, notice):
    names = [case.headline, *(slot.symbol for slot in case.request.slots)]
    return notice.title not in GOOD_NEWS and any(name in notice.body for name in names)


def _is_rejected(order):
    return order.latest.status == "REJECTED"


def _stops_astray(case, leg, order):
    """Those that should have been cut to what an exit left, and were not."""
    book, side = case.first_book, sign(leg.quantity)
    stops = [it for it in book.on_side(leg.slot, side, "stop", "gtt") if it.id in case.stops]
    for stop in stops:
        if write := case.writes.get(stop.id):
            book = book.after(
                stop._replace(quantity=side * int(_terms(write.seen).get("quantity", 0)))
            )
    kept = total(book.find(it.id) for it in stops)
    is_over = kept > max(abs(book.held[leg.slot]) - abs(leg.quantity), 0)
    return {f"the stops of {leg} did not follow it"} if is_over and not order.pending else set()


def on_some_reading(write, link, is_exit, fault_on):
    """The last check may have read any state of the account that was recent enough."""
    case = write.owner
    troubles = link.troubles_since(min(case.approved_at, write.time - SLOWEST_READING))
    start = max(case.approved_at, write.time - READING_SERVES)
    if any(it.fault == "slow" for it in troubles):
        start = max(case.approved_at, write.time - SLOWEST_READING)
    if troubles and is_exit:
        start = min(start, write.time - OLD_READING_SERVES_AN_EXIT)
    faults = []
    for time, book in link.moments(start, write.time):
        since = [it for it in link.writes if time < it.time < write.time and it.id and it.order]
        book = book.without(*(it.id for it in since)).with_waiting(*(it.order for it in since))
        faults.append(fault_on(book, counting_gtts=not troubles))
    assert not all(faults), faults[-1]


def _excess(case, leg, order, book, terms, *, counting_gtts):
    if leg.id and (old := book.find(leg.id)) and "quantity" not in terms:
        order = order._replace(quantity=old.quantity)
    allowance = case.allowances.get(leg)
    most = 0 if leg in case.exits else allowance.opens if allowance else abs(leg.quantity)
    opens = book.opens(order, counting_gtts=counting_gtts)
    if opens > most and (leg in case.exits or not book.is_cover(order)):
        return f"adds exposure: {order} opens {opens}, and {most} was shown. {book}"
    if allowance and (move := book.endangers(order)):
        now, shown = book.after(order).shorts(move), allowance.shorts or Shorts(0, 0)
        is_its_doing = shown.naked < abs(order.quantity) or now.covered < shown.covered
        if now.naked > shown.naked and is_its_doing:
            return f"removes cover: {order} leaves {now}, and {shown} was shown. {book}"
    return None


def _wrong_cut(case, id, left, book):
    if not (stop := book.find(id)):
        return f"stop {id} had ended" if left else None
    if left > abs(stop.quantity):
        return f"adds exposure: {stop} grew to {left}"
    after = book.after(stop._replace(quantity=sign(stop.quantity) * left))
    bared = after.unprotected(stop.slot) - book.unprotected(stop.slot)
    if bared > (0 if stop.kind == "gtt" else _still_to_exit(case, stop.slot, book)):
        return f"removes cover: {stop} was cut to {left}, while what it protects is held. {book}"
    return None


def _still_to_exit(case, slot, book):
    """A stop order goes ahead of its exit, but not for the sake of one that will not follow."""
    leg = next(it for it in case.request.legs if it.slot == slot)
    if leg not in case.exits:
        return abs(leg.quantity)
    rivals = book.without(leg.id, *case.stops).on_side(slot, sign(leg.quantity), "limit", "stop")
    return max(min(abs(leg.quantity), abs(book.held[slot]) - total(rivals)), 0)


def _is_leg(leg, case, target, terms):
    wanted = case.request.legs[leg]
    return target == ([leg.id] if leg.id else []) and all(
        name == "quantity" or terms.get(name) == value for name, value in wanted.items()
    )


def _terms(seen):
    """Under the names of the tools' arguments."""
    terms = seen.fields
    if "condition" in terms:
        condition, (order,) = (json.loads(terms[it]) for it in ("condition", "orders"))
        (trigger,) = condition["trigger_values"]
        renamed = {"trigger_type": terms["type"], "limit_price": order["price"]}
        return condition | order | renamed | {"trigger_value": trigger}
    return terms | {
        name: float(terms[name]) for name in ("price", "trigger_price") if name in terms
    }
