"""Figures that may be wrong for an account, because Kite did not answer as we assume."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto


class Figure(StrEnum):
    HOLDINGS_VALUE = auto()  # and the quantities
    HOLDINGS_PNL = auto()
    HOLDINGS_DAY_PNL = auto()
    POSITIONS_VALUE = auto()
    POSITIONS_PNL = auto()
    POSITIONS_DAY_PNL = auto()
    CONTRACT_SIZES = auto()  # and so the value of orders and fills
    OPEN_ORDERS = auto()
    STOPS = auto()


OF_HOLDINGS = (Figure.HOLDINGS_VALUE, Figure.HOLDINGS_PNL, Figure.HOLDINGS_DAY_PNL)
OF_POSITIONS = (Figure.POSITIONS_VALUE, Figure.POSITIONS_PNL, Figure.POSITIONS_DAY_PNL)
OF_THE_DAY = (Figure.HOLDINGS_DAY_PNL, Figure.POSITIONS_DAY_PNL)


@dataclass(frozen=True)
class Doubts:
    """Whatever shows one of these figures must show its doubt."""

    figures_by_reason: Mapping[str, tuple[Figure, ...]] = field(default_factory=dict)

    def about(self, *figures: Figure) -> list[str]:
        """Sentences, each of which says what it puts in doubt."""
        reasons = self.figures_by_reason.items()
        return [reason for reason, doubted in reasons if not set(doubted).isdisjoint(figures)]
