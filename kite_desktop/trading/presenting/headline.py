"""What a proposal would do, in a trader's words."""

from collections import Counter
from collections.abc import Sequence

from kite_desktop.base.text import counted
from kite_desktop.catalog.instrument import TRADED_IN_UNITS
from kite_desktop.finance.rupees import grouped, price
from kite_desktop.finance.strategies import Option, strategy_of
from kite_desktop.trading.presenting.legs import Leg, Role, having
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk.exposure import Exposure


def headline_of_one(legs: Sequence[Leg], exposure: Exposure) -> str | None:
    """For one step that was asked for. None where its own terms say it best."""
    if not legs:
        return None
    leg, action = legs[0], legs[0].step.action
    if action.replaces or action.targets:
        return _moved_stop(legs)
    if leg.pending.source.kind == "alert":
        return f"{_sides(legs) if len(legs) > 1 else _trade(leg)} when an alert fires"
    if any(it.kind == "unknown" for it in exposure.orders):
        return None
    if leg.is_trade:
        return _trade(leg)
    stop, target = (next(iter(having(legs, role)), None) for role in (Role.STOP, Role.TARGET))
    if stop and target:
        same = stop.order.quantity == target.order.quantity
        return f"Put a stop and a target on {_sized(stop)}" if same else None
    if len(legs) > 1 or not (trigger := leg.pending.trigger):
        return None
    if stop or target:
        return f"Put a {'stop' if stop else 'target'} on {_sized(leg)} at {price(trigger)}"
    return f"{_side(leg)} {_sized(leg)} if it {wording.MOVES[leg.pending.falls]} {price(trigger)}"


def headline_of_several(legs: Sequence[Leg], exposure: Exposure) -> str:
    entries, exits = having(legs, Role.ENTRY), having(legs, Role.EXIT)
    stops, targets = having(legs, Role.STOP), having(legs, Role.TARGET)
    found = None
    if not having(legs, Role.LATER):
        if entries and exits:
            found = _roll(exits, entries) or _switch(exits, entries)
        elif entries:
            found = _entries(entries)
        elif exits:
            found = _exits(exits, exposure)
        elif stops:
            count = _held_things(stops)
            return f"Put {'a stop' if len(stops) == 1 else 'stops'} on {count}"
    if not found:
        asked = sum(1 for step in exposure.steps if step.leg)
        return f"Place {counted(asked, 'order')} on {_underlyings(legs)}"
    if not stops:
        return found
    protection = "a stop" if len(stops) == 1 else "stops"
    return f"{found} with {protection}{' and a target' * (len(targets) == 1)}"


def headline_of_removals(exposure: Exposure) -> str | None:
    """For steps that only cancel. None where their own terms say it best."""
    if len(exposure.steps) == 1 and len(exposure.unprotected) == 1:
        ((slot, quantity),) = exposure.unprotected.items()
        side = " held long" if exposure.before.held(slot) > 0 else " held short"
        what = f"{grouped(quantity)} {slot.tradingsymbol}"
        return f"Remove the stop on {what}{'' if slot.is_delivery else side}"
    return None


def _trade(leg: Leg) -> str:
    effect, quantity = leg.effect, leg.order.quantity
    held = abs(effect.held or 0)
    if leg.role is Role.EXIT and held:
        verb = "buy back" if leg.order.is_buy else "sell"
        if quantity == held:
            return f"Exit {leg.name}: {verb} {'all ' * (held > 1)}{_count(leg, held)}"
        return f"Reduce {leg.name}: {verb} {grouped(quantity)} of {_count(leg, held)}"
    is_reversal = effect.room and quantity > held and not leg.order.is_delivery
    if is_reversal:
        left = f"{_count(leg, quantity - held)} {'long' if leg.order.is_buy else 'short'}"
        return f"Reverse {leg.name}: {_side(leg).lower()} {grouped(quantity)}, leaving {left}"
    return f"{_side(leg)} {_sized(leg)}"


def _moved_stop(legs: Sequence[Leg]) -> str | None:
    """Only where nothing else of weight changes with it."""
    leg, old = legs[0], legs[0].old
    is_alone = len(legs) == len(leg.step.action.replaces) == 1 and leg.role is Role.STOP
    if not (is_alone and old and old.is_stop and old.order.quantity == leg.order.quantity):
        return None
    if not (old.trigger and leg.pending.trigger) or old.trigger == leg.pending.trigger:
        return None
    verb = "Loosen" if leg.pending.is_looser_than(old) else "Tighten"
    return f"{verb} the stop on {_sized(leg)}: {price(old.trigger)} → {price(leg.pending.trigger)}"


def _entries(legs: Sequence[Leg]) -> str | None:
    if len(legs) == 1:
        return _trade(legs[0])
    options = [
        Option(it.strike, it.instrument_type, it.expiry, leg.order.signed_quantity)
        for leg in legs
        if (it := leg.instrument) and it.is_option and it.strike and it.expiry
        if not leg.effect.room
    ]
    if len(options) == len(legs) and _one_underlying(legs) and (found := strategy_of(options)):
        article = "an" if found.name[0] in "aeiou" else "a"
        verb = "Buy" if found.is_bought else "Sell"
        return f"{verb} {article} {found.name} on {_underlyings(legs)}"
    return _sides(legs)


def _exits(legs: Sequence[Leg], exposure: Exposure) -> str:
    if len(legs) == 1:
        return _trade(legs[0])
    ledger, name = exposure.after, _one_underlying(legs)
    if any(ledger.held(leg.effect.slot) for leg in legs):
        return f"Reduce {_held_things(legs)}"
    if any(leg.effect.slot.is_delivery for leg in legs):
        return f"Exit {_held_things(legs)}"
    left = ledger.open_positions()
    is_all = not any(not name or ledger.contract(slot).underlying == name for slot in left)
    count = len({leg.effect.slot for leg in legs})
    which = "both" if is_all and count == 2 else f"{'all ' * (is_all and count > 1)}{count}"
    return " ".join(filter(None, ["Exit", which, name, "positions" if count > 1 else "position"]))


def _roll(exits: Sequence[Leg], entries: Sequence[Leg]) -> str | None:
    """Each contract that is closed is opened again on the same side, and at no greater size."""
    closed = Counter((it.effect.contract.kind, -it.order.signed_quantity) for it in exits)
    opened = Counter((it.effect.contract.kind, it.order.signed_quantity) for it in entries)
    name = _one_underlying([*exits, *entries])
    if not name or closed != opened or any(kind == "EQ" for kind, _ in closed):
        return None
    if len(exits) > 1:
        return f"Roll {len(exits)} {name} positions"
    side = "long" if entries[0].order.is_buy else "short"
    return f"Roll the {side} {exits[0].name} to {entries[0].name.removeprefix(f'{name} ')}"


def _switch(exits: Sequence[Leg], entries: Sequence[Leg]) -> str | None:
    legs = [*exits, *entries]
    if all(leg.order.is_delivery for leg in legs):
        return _sides(legs)
    return (
        f"Close {counted(len(exits), 'position')} and open {len(entries)}, on {_underlyings(legs)}"
    )


def _sides(legs: Sequence[Leg]) -> str:
    """Such as "Sell 2 and buy 4 options on NIFTY", or "Sell INFY, buy 3 different stocks"."""
    names = [{it.name for it in legs if it.order.is_buy is side} for side in (False, True)]
    sold, bought = map(len, names)
    kinds = {"option" if it.effect.contract.is_option else it.effect.contract.kind for it in legs}
    noun = {"EQ": "stock", "FUT": "future"}.get(min(kinds), "option") if len(kinds) == 1 else ""
    if not noun or sold + bought < len(legs):
        return f"Place {counted(len(legs), 'order')} on {_underlyings(legs)}"
    if noun == "stock":
        sides = (
            f"{verb} {_stocks(own)}"
            for verb, own in zip(("sell", "buy"), names, strict=True)
            if own
        )
        return wording.capitalised(", ".join(sides))
    what = counted(bought or sold, noun)
    text = f"Sell {sold} and buy {what}" if sold and bought else f"{_side(legs[0])} {what}"
    return f"{text} on {_underlyings(legs)}"


def _stocks(names: set[str]) -> str:
    """Not "2 stocks", which reads as two shares."""
    return " and ".join(sorted(names)) if len(names) < 3 else f"{len(names)} different stocks"


def _held_things(legs: Sequence[Leg]) -> str:
    """Such as "15 holdings and 2 positions"."""
    slots = {leg.effect.slot for leg in legs}
    holdings = sum(slot.is_delivery for slot in slots)
    counts = ((holdings, "holding"), (len(slots) - holdings, "position"))
    return " and ".join(counted(*each) for each in counts if each[0])


def _one_underlying(legs: Sequence[Leg]) -> str | None:
    names = {leg.effect.contract.underlying for leg in legs}
    return names.pop() if len(names) == 1 else None


def _underlyings(legs: Sequence[Leg]) -> str:
    names = dict.fromkeys(it.effect.contract.underlying or it.order.tradingsymbol for it in legs)
    return " and ".join(names) if len(names) < 3 else f"{len(names)} underlyings"


def _side(leg: Leg) -> str:
    effect = leg.effect
    is_short = effect.held is not None and effect.held <= 0 and not leg.order.is_delivery
    if is_short and not (leg.order.is_buy or effect.contract.is_option):
        return "Sell short"
    return wording.capitalised(leg.order.transaction_type.lower())


def _sized(leg: Leg) -> str:
    """Such as "10 INFY" or, where a quantity counts lots, "2 lots of GOLD 5 Feb future"."""
    count = _count(leg, leg.order.quantity)
    return (
        f"{count} {leg.name}" if leg.order.exchange in TRADED_IN_UNITS else f"{count} of {leg.name}"
    )


def _count(leg: Leg, quantity: int) -> str:
    return grouped(quantity) if leg.order.exchange in TRADED_IN_UNITS else counted(quantity, "lot")
