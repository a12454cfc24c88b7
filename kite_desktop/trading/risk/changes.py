"""How an effect differs from the one that was shown, where that matters."""

from decimal import Decimal

from kite_desktop.broker.models.order import Order
from kite_desktop.finance.rupees import grouped, price
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk.effect import Effect, OrderEffect
from kite_desktop.trading.risk.exposure import Exposure

_MOST_GROWTH = Decimal("0.02")
_MOST_GROWTH_OF_AN_OPTION = Decimal("0.10")
_MOST_GROWTH_OF_RISK = Decimal("0.25")  # wide, since a near stop's distance moves with every tick


def worsening(shown: Effect, now: Effect) -> str | None:
    """Why the step may not be sent on the strength of having been shown so."""
    pairs = zip(shown.orders, now.orders, strict=False)
    return next(filter(None, (_worsening(*pair) for pair in pairs)), None)


def passed_stop(exposure: Exposure, position: int, snapshot: Snapshot) -> str | None:
    """Why that entry would be left with no stop: Kite takes none that the price has passed."""
    for entry, trigger in exposure.stops_to_follow(position):
        if where := _price_past(entry.order, trigger, entry.order.signed_quantity, snapshot):
            return f"{where}, which is past its stop of {price(trigger)}."
    return None


def passed_successor(exposure: Exposure, position: int, snapshot: Snapshot) -> str | None:
    """Why that cancellation would leave nothing in its order's place."""
    adds = (it for at in exposure.successors(position) for it in exposure.steps[at].action.adds)
    for stop in (it for it in adds if it.is_stop):
        order, trigger = stop.order, stop.trigger
        if trigger and (where := _price_past(order, trigger, -order.signed_quantity, snapshot)):
            return (
                f"{where}, which is past the new stop of {price(trigger)}, so the old order stays."
            )
    return None


def _price_past(order: Order, trigger: Decimal, held: int, snapshot: Snapshot) -> str | None:
    """Such as "TCS is at ₹2,950.00", if that is at or past the stop of a position of `held`."""
    last = snapshot.last_price(order.instrument_id)
    if last and (last.value - trigger) * held <= 0:
        return f"{order.tradingsymbol} is at {price(last.value)}"
    return None


def added_risk(shown: Exposure, position: int, now: Effect) -> str | None:
    """Why that entry would lose much more at its stop than was shown."""
    for was, trigger in shown.stops_to_follow(position):
        old, new = was.worth.price, next((it.worth.price for it in now.orders), None)
        if not (old and new and (risk := old - trigger) * was.order.signed_quantity > 0):
            continue
        if (growth := (new - old) / risk) > _MOST_GROWTH_OF_RISK:
            return (
                f"{was.order.tradingsymbol} has moved from {price(old)} to {price(new)}, so the "
                f"loss at its stop is {growth:.0%} larger."
            )
    return None


def what_changed(shown: Exposure, now: Exposure) -> str | None:
    """What a person who has read `shown` must be told before approving `now`."""
    for position, (old, new) in enumerate(zip(shown.effects, now.effects, strict=True)):
        if position in now.idle - shown.idle:
            return f"Nothing is left to exit or protect in {old.orders[0].order.tradingsymbol}."
        if reason := worsening(old, new) or added_risk(shown, position, new):
            return reason
        passed = passed_stop(now, position, now.snapshot)
        if bool(passed) != bool(passed_stop(shown, position, shown.snapshot)):
            return passed or f"{new.orders[0].order.tradingsymbol} is no longer past its stop."
        if len(old.orders) != len(new.orders):
            return f"There is some {new.orders[0].order.tradingsymbol} to exit or protect again."
        for was, each in zip(old.orders, new.orders, strict=True):
            if news := _news(was, each):
                return news
    if any(quantity > shown.unprotected.get(slot, 0) for slot, quantity in now.unprotected.items()):
        return "It would now leave more without a stop."
    if now.left_over.keys() - shown.left_over.keys():
        return "A stop or target has been set since, and would be left behind."
    return None


def _worsening(was: OrderEffect, now: OrderEffect) -> str | None:
    symbol = now.order.tradingsymbol
    if now.pending.is_on_the_market and not was.pending.is_on_the_market:
        return f"The alert's condition now holds, so it would trade {symbol} at once."
    if _opens_more(was, now):
        return f"The account has changed, so {grouped(now.opens)} {symbol} would be a new position."
    if _has_less_cover(was, now):
        return f"The account has changed, so {symbol} would leave a short with less cover."
    if was.gets_out or not was.worth.price:
        return None
    if not now.worth.price or (now.worth.is_estimate and not was.worth.is_estimate):
        return f"Kite no longer gives a price for {symbol}."
    most = _MOST_GROWTH_OF_AN_OPTION if now.contract.is_option else _MOST_GROWTH
    if (growth := now.worth.price / was.worth.price - 1) > most:
        prices = f"from {price(was.worth.price)} to {price(now.worth.price)}"
        return f"{symbol} has risen {growth:.1%}, {prices}."
    return None


def _opens_more(was: OrderEffect, now: OrderEffect) -> bool:
    return now.kind != "covers" and now.opens > (0 if was.kind == "covers" else was.opens)


def _has_less_cover(was: OrderEffect, now: OrderEffect) -> bool:
    # Cover that expires first is still better than none.
    lacks, lacked = (it.uncovers + it.outlives_cover for it in (now, was))
    if now.uncovers > was.uncovers or lacks > lacked:
        return True
    # Beside a short that had no cover already, its own share of the shortfall can't grow.
    return now.shortfall.now > was.shortfall.now and now.shortfall.covered < was.shortfall.covered


def _news(was: OrderEffect, now: OrderEffect) -> str | None:
    symbol = now.order.tradingsymbol
    if was.kind == "unknown" and now.kind != "unknown":
        return f"Kite has now listed what is held in {symbol}."
    if was.worth.value is None and now.worth.value is not None and not now.gets_out:
        return f"The value of {symbol} has now been found."
    if was.order.quantity != now.order.quantity:
        return f"It is now for {grouped(now.order.quantity)} {symbol}, which is what is left."
    if was.held is not None and now.held is not None and was.held != now.held:
        return f"{symbol} held: {wording.position(was.held)} → {wording.position(now.held)}."
    if _opens_more(now, was) or _has_less_cover(now, was):  # the person may now rely on that
        return f"The account has changed, so {symbol} now adds less risk."
    return None
