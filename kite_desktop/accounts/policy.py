"""The limits that a person sets on a profile. `trading.limits` enforces them."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Rupees = Annotated[Decimal, Field(ge=0, le=10**12)]


class Policy(BaseModel):
    """A profile's limits: its pause, its caps, and how a trade is approved."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    paused: bool = False
    read_only: bool = False
    approval: Literal["desktop", "client"] = "desktop"
    max_order_value: Rupees | None = None
    max_daily_value: Rupees | None = None
    type_to_confirm_above: Rupees = Decimal(100_000)

    @property
    def has_cap(self) -> bool:
        return self.max_order_value is not None or self.max_daily_value is not None

    def as_json(self) -> dict[str, object]:
        return {name: float(it) if isinstance(it, Decimal) else it for name, it in self}


class Usage(BaseModel):
    """The exposure added on one day, which the daily cap is measured against."""

    model_config = ConfigDict(frozen=True)

    day: date = date.min
    used: Decimal = Decimal(0)

    def on(self, today: date) -> Decimal:
        # Setting the clock back must not hand out a fresh allowance.
        return self.used if self.day >= today else Decimal(0)

    def plus(self, amount: Decimal, today: date) -> "Usage":
        return Usage(day=max(self.day, today), used=max(self.on(today) + amount, Decimal(0)))
