"""The name that a trader gives to a set of options on one underlying."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple


class Option(NamedTuple):
    strike: Decimal
    kind: str  # CE or PE
    expiry: date
    quantity: int  # negative for a sale


class Strategy(NamedTuple):
    name: str  # "iron condor"
    is_bought: bool


def strategy_of(options: Sequence[Option]) -> Strategy | None:
    """None unless it is exactly one of the common ones: a wrong name would hide a risk."""
    legs = sorted(options, key=lambda it: (it.strike, it.kind == "CE", it.expiry))
    if len(legs) < 2 or len({leg[:3] for leg in legs}) < len(legs):
        return None
    unit, first = min(abs(leg.quantity) for leg in legs), legs[0]
    ratios = [leg.quantity / unit * (1 if first.quantity > 0 else -1) for leg in legs]
    kinds = "".join(leg.kind[0] for leg in legs)
    side, is_first_bought = "call" if first.kind == "CE" else "put", first.quantity > 0
    is_one_strike = legs[len(legs) // 2 - 1].strike == legs[len(legs) // 2].strike

    if len({leg.expiry for leg in legs}) > 1:
        if kinds not in ("CC", "PP") or ratios != [1, -1]:
            return None
        name = f"{side} {'calendar' if is_one_strike else 'diagonal'} spread"
        return Strategy(name, max(legs, key=lambda it: it.expiry).quantity > 0)

    match kinds, ratios:
        case "CC", [1, -1]:
            return Strategy(f"{'bull' if is_first_bought else 'bear'} call spread", is_first_bought)
        case "PP", [1, -1]:
            name = f"{'bull' if is_first_bought else 'bear'} put spread"
            return Strategy(name, not is_first_bought)
        case "PC", [1, 1]:
            return Strategy("straddle" if is_one_strike else "strangle", is_first_bought)
        case "CCC" | "PPP", [1, -2, 1]:
            return Strategy(f"{side} butterfly", is_first_bought)
        case "CCCC" | "PPPP", [1, -1, -1, 1]:
            return Strategy(f"{side} condor", is_first_bought)
        case "PPCC", [1, -1, -1, 1]:
            return Strategy(
                f"iron {'butterfly' if is_one_strike else 'condor'}", not is_first_bought
            )
    return None
