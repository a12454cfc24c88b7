"""A GTT in words."""

from kite_desktop.broker.models.gtt import Gtt
from kite_desktop.broker.writes import Fields, as_fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import grouped, price
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Section


def action(gtt: Gtt) -> str:
    """Such as "sell 10 INFY" or, where the legs differ, "sell 10 or 50 INFY"."""
    order = gtt.orders[0]
    sizes = " or ".join(dict.fromkeys(grouped(each.quantity) for each in gtt.orders))
    return f"{order.transaction_type.lower()} {sizes} {order.tradingsymbol}"


def in_words(gtt: Gtt) -> str:
    sentences = [
        f"When the price {wording.MOVES[falls]} {price(leg.trigger)}, "
        f"{wording.action_with_price(leg.order)}."
        for leg, falls in zip(gtt.legs, gtt.falls(), strict=True)
    ]
    if len(sentences) > 1:
        sentences.append("Whichever comes first cancels the other.")
    return " ".join(sentences)


def change(old: Gtt, new: Gtt) -> str:
    """Such as "sell 10 → sell 60, trigger ₹1,400.00 → ₹1,450.00"."""

    def terms(gtt: Gtt) -> dict[str, str]:
        return {
            "": action(gtt).rpartition(" ")[0],
            "trigger ": " and ".join(price(leg.trigger) for leg in gtt.legs),
            "limit ": " and ".join(price(it.limit) if it.limit else "market" for it in gtt.orders),
            "product ": gtt.orders[0].product,
        }

    was, now = terms(old), terms(new)
    changed = [f"{name}{was[name]} → {now[name]}" for name in now if was[name] != now[name]]
    return ", ".join(changed[:2])


def sections(
    gtt: Gtt, instrument: Instrument | None, before: Gtt | None, *extra: Line
) -> tuple[Section, ...]:
    is_same_type = before is not None and before.type == gtt.type
    overview = (
        Line("Instrument", wording.contract(gtt.orders[0], instrument)),
        Line("Triggers", gtt.type, before.type if before and not is_same_type else None),
        *extra,
    )
    titles = ["Order"] if len(gtt.legs) == 1 else ["Lower trigger", "Upper trigger"]
    legs = []
    for position, title in enumerate(titles):
        old = dict(_leg_fields(before, position)) if before and is_same_type else None
        legs.append(
            Section(title, wording.field_lines(_leg_fields(gtt, position), instrument, old))
        )
    return Section("", overview), *legs


def _leg_fields(gtt: Gtt, position: int) -> Fields:
    leg = gtt.legs[position]
    return as_fields(
        trigger_price=leg.trigger,
        transaction_type=leg.order.transaction_type,
        quantity=leg.order.quantity,
        product=leg.order.product,
        order_type=leg.order.order_type,
        price=leg.order.price,
    )
