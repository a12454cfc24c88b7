"""A GTT in words."""

from kite_desktop.broker.models.gtt import Gtt
from kite_desktop.finance.rupees import grouped, price
from kite_desktop.trading.review import wording

_MOVES = {True: "falls to", False: "rises to", None: "reaches"}


def action(gtt: Gtt) -> str:
    """Such as "sell 10 INFY" or, where the legs differ, "sell 10 or 50 INFY"."""
    order = gtt.orders[0]
    sizes = " or ".join(dict.fromkeys(grouped(each.quantity) for each in gtt.orders))
    return f"{order.transaction_type.lower()} {sizes} {order.tradingsymbol}"


def in_words(gtt: Gtt) -> str:
    sentences = [
        f"When the price {_MOVES[falls]} {price(leg.trigger)}, "
        f"{wording.action_with_price(leg.order)}."
        for leg, falls in zip(gtt.legs, gtt.falls(), strict=True)
    ]
    if len(sentences) > 1:
        sentences.append("Whichever comes first cancels the other.")
    return " ".join(sentences)
