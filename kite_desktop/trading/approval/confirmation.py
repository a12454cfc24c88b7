"""What a person types when a click is not enough. It shows that the size was read."""

from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.risk.exposure import Exposure

IN_RUPEES = _VALUE, _TURNOVER = "rounded value", "total of sales and purchases"

_SIGNIFICANT_DIGITS = 3


def what_to_type(proposal: Proposal, exposure: Exposure) -> tuple[str, int]:
    """Its name and its value: the quantity of a single order, and the rounded value of a plan."""
    asked = [exposure.steps[position].action for position in proposal.asked_for]
    is_alert = len(asked) == 1 and any(each.source.kind == "alert" for each in asked[0].adds)
    count = len(asked[0].adds) if is_alert else len(asked)
    if count == 1:
        return "quantity", asked[0].quantity
    if not (value := exposure.value):
        return ("number of orders", count) if is_alert else ("number of steps", len(exposure.steps))
    name = _TURNOVER if exposure.is_turnover else _VALUE
    return name, round(int(value), min(_SIGNIFICANT_DIGITS - len(str(int(value))), 0))
