"""Tightening a profile's limits, which an assistant may propose. Nothing goes to Kite."""

from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.policy import LIMIT_NAMES, Policy, end_of_day, hour_after
from kite_desktop.arguments.types import LOWER, Arguments, Number, Text, between
from kite_desktop.base.clock import IST, next_occurrence
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.writes import Write
from kite_desktop.finance.rupees import rupees, signed_rupees, to_paise
from kite_desktop.portfolio.pnl import day_pnl_of_positions
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.trading.journal.entry import Receipt
from kite_desktop.trading.proposals.action import LocalAction
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.review.review import Line, Review, Section

Limit = Decimal | datetime
Cap = Annotated[Number, between(0, 10**12), AfterValidator(to_paise)]

_UNTIL = 'exits_only_until: must be "hour", "day", or a time in IST such as "14:30"'
_FINAL = "Exits only can't be lifted early, not even in the window."


class TightenRequest(Arguments):
    max_order_value: Cap | None = None
    max_daily_value: Cap | None = None
    max_daily_loss: Annotated[Cap, between(1, 10**12)] | None = None
    exits_only_until: Annotated[Text, LOWER, Field(description="hour, day or HH:MM")] | None = None


@dataclass(frozen=True)
class TightenLimits(LocalAction):
    operation = "tighten_limits"

    changes: tuple[tuple[str, Limit], ...]
    before: Policy
    warnings: tuple[str, ...] = ()

    @property
    def write(self) -> Write:
        return Write("PUT", "policy", tuple((name, str(value)) for name, value in self.changes))

    def review(self) -> Review:
        lines = tuple(
            Line(LIMIT_NAMES[name], _in_words(value), was=_in_words(getattr(self.before, name)))
            for name, value in self.changes
        )
        return Review(
            headline="Tighten your limits",
            subject="It binds this app alone. Cancellations, exits and stops always pass.",
            tone="change",
            sections=(Section("", lines),),
            terms=tuple(f"{line.label}: {line}" for line in lines),
            warnings=self.warnings,
        )

    async def apply(self, account: Account) -> Receipt:
        await account.policy_store.tighten(**dict(self.changes))
        return {"status": "tightened", "policy": account.policy_store.in_force.as_json()}


async def propose_tightening(account: Account, request: TightenRequest) -> Proposal:
    """Raises InvalidInput if any value is looser than it is now, or none is tighter."""
    before, warnings = account.policy_store.in_force, []
    if not (wanted := {name: value for name, value in request if value is not None}):
        raise InvalidInput(f"Give at least one of {', '.join(LIMIT_NAMES)}.")
    if request.exits_only_until:
        wanted["exits_only_until"] = _moment(request.exits_only_until, account.clock.now())
    before.check_no_looser(wanted)
    if not (changes := {k: v for k, v in wanted.items() if v != getattr(before, k)}):
        raise InvalidInput("The limits are so already, so there is nothing to approve.")
    if "exits_only_until" in changes:
        warnings.append(_FINAL)
    if limit := changes.get("max_daily_loss"):
        warnings += filter(None, [await warning_if_reached(account, limit)])
    return Proposal.of(TightenLimits(tuple(changes.items()), before, tuple(warnings)))


async def warning_if_reached(account: Account, limit: Decimal) -> str | None:
    """A loss limit that has been passed already locks the day as soon as it is set."""
    pnl = day_pnl_of_positions(await read_snapshot(account, Part.POSITIONS))
    if pnl is None or pnl > -limit:
        return None
    return (
        f"Today's P&L on positions is {signed_rupees(pnl)} already, so this allows only exits "
        "until 06:00 IST. That can't be undone."
    )


def _moment(text: str, now: datetime) -> datetime:
    if text in ("hour", "day"):
        return hour_after(now) if text == "hour" else end_of_day(now)
    try:
        if "-" in text[:5]:
            moment = datetime.fromisoformat(text.upper())
        else:
            moment = next_occurrence(time.fromisoformat(text), now)
    except ValueError:
        raise InvalidInput(f"{_UNTIL}.") from None
    moment = moment.replace(tzinfo=moment.tzinfo or IST)
    if not now < moment <= end_of_day(now):
        raise InvalidInput(f"{_UNTIL}, between now ({now:%H:%M}) and the next 06:00.")
    return moment.astimezone(IST)


def _in_words(limit: Limit | None) -> str:
    if isinstance(limit, datetime):
        return f"{limit.astimezone(IST):%H:%M} IST"
    return "none" if limit is None else rupees(limit)
