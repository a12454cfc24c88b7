"""The limits that a person sets on a profile. `trading.risk` enforces them."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from kite_desktop.accounts.credentials import SESSIONS_END_AT
from kite_desktop.base import advice
from kite_desktop.base.clock import IST, next_occurrence
from kite_desktop.base.errors import InvalidInput
from kite_desktop.finance.rupees import rupees

Rupees = Annotated[Decimal, Field(ge=0, le=10**12)]

# Those that an assistant may propose to tighten.
LIMIT_NAMES = {
    "max_order_value": "Cap on one order",
    "max_daily_value": "Cap on one day",
    "max_daily_loss": "Daily loss limit",
    "exits_only_until": "Exits only until",
}


class Policy(BaseModel):
    """A profile's limits: its pause, its caps, and how a trade is approved."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    paused: bool = False
    read_only: bool = False
    approval: Literal["desktop", "client"] = "desktop"
    max_order_value: Rupees | None = None
    max_daily_value: Rupees | None = None
    type_to_confirm_above: Rupees = Decimal(100_000)
    max_daily_loss: Annotated[Rupees, Field(gt=0)] | None = None
    exits_only_until: AwareDatetime | None = None

    @property
    def has_cap(self) -> bool:
        return self.max_order_value is not None or self.max_daily_value is not None

    def check_no_looser(self, limits: Mapping[str, Any]) -> None:
        """Raises InvalidInput, naming the first of those limits that is looser than its own."""
        for name, wanted in limits.items():
            if (own := getattr(self, name)) is None:
                continue
            if isinstance(own, datetime) and (wanted is None or wanted < own):
                raise InvalidInput(f"Exits only, until {_clock_time(own)}, can't be ended sooner.")
            if isinstance(own, Decimal) and (wanted is None or wanted > own):
                reason = f"{name} is {rupees(own)}, and a higher value would loosen it."
                raise InvalidInput(reason, advice.ONLY_THE_USER)

    def as_json(self) -> dict[str, object]:
        amounts = {name: float(it) for name, it in self if isinstance(it, Decimal)}
        return self.model_dump(mode="json") | amounts


class ExitsOnly(BaseModel):
    """A time during which nothing may add exposure. Nothing lifts it early."""

    model_config = ConfigDict(frozen=True)

    until: AwareDatetime
    loss: Decimal | None = None  # the limit that was reached; None if the person chose it

    def __str__(self) -> str:
        cause = (
            f"The daily loss limit of {rupees(self.loss)} was reached"
            if self.loss
            else "Exits only was chosen"
        )
        return (
            f"{cause}, so until {_clock_time(self.until)} this app sends only cancellations, "
            "exits and protection."
        )

    def as_json(self) -> dict[str, str]:
        cause = "max_daily_loss" if self.loss else "exits_only_until"
        return {"until": self.until.astimezone(IST).isoformat(), "cause": cause}


def end_of_day(now: datetime) -> datetime:
    return next_occurrence(SESSIONS_END_AT, now)


def hour_after(now: datetime) -> datetime:
    """To the minute, so that it ends when it is said to."""
    return min(now.replace(second=0, microsecond=0) + timedelta(hours=1), end_of_day(now))


def _clock_time(moment: datetime) -> str:
    return f"{moment.astimezone(IST):%H:%M} IST"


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
