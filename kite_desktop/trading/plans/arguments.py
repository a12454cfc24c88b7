"""The arguments that several kinds of plan share."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from kite_desktop.arguments.types import UPPER, Arguments, Number, Symbol
from kite_desktop.trading.proposals.proposal import MOST_STEPS

Product = Annotated[Literal["CNC", "MIS", "NRML", "MTF"], UPPER]
Instruments = Annotated[list[Symbol], Field(min_length=1, max_length=MOST_STEPS)]


def number_within(most: int, meaning: str, *, inclusive: bool = True) -> AfterValidator:
    """For a number above 0 and up to `most`."""

    def check(value: Decimal) -> Decimal:
        if not 0 < value <= most or (value == most and not inclusive):
            raise ValueError(f"must be {meaning}")
        return value

    return AfterValidator(check)


Rupees = Annotated[Number, number_within(10**12, "an amount in rupees above 0")]


class PlanRequest(Arguments):
    preview: bool = Field(False, description="Return the steps, and ask nobody")

    def require_one_of(self, *choices: str) -> None:
        """For a model's validator. A choice such as "a or b" is met by either or both."""
        if sum(any(getattr(self, it) for it in each.split(" or ")) for each in choices) != 1:
            raise ValueError(f"give exactly one of: {'; '.join(choices)}")
