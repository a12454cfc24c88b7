"""The record of one proposal: who asked, what was shown, the decision, and each attempt.

These models are the journal's stored format. Changing them needs a migration there.
"""

from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import AwareDatetime, BaseModel

from kite_desktop.base.text import counted, plain
from kite_desktop.broker.errors import is_refusal
from kite_desktop.broker.models.order_status import OrderStatus, Phase, phase_of
from kite_desktop.broker.writes import Write
from kite_desktop.finance.rupees import grouped, rupees
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.review.review import Review

Receipt = dict[str, Any]  # what Kite said that it did, as the caller is given it
Shape = Literal["single", "basket", "plan"]  # what was asked for, which the result mirrors
AttemptState = Literal["unsent", "sending", "accepted", "refused", "unknown", "handed_over"]
Decision = Literal[
    "pending", "approved", "not_needed", "declined", "expired", "withdrawn", "blocked"
]
Status = Decision | AttemptState | Literal["filled", "cancelled", "rejected", "partial"]

DECISION_BY_CODE: dict[str, Decision] = {
    "not_accepted": "declined",
    "not_confirmed": "declined",
    "timeout": "expired",
    "cancelled": "withdrawn",
}


class Progress(BaseModel):
    """An order as it was last seen in the order book."""

    status: str | None = None
    quantity: int | None = None
    filled_quantity: int | None = None
    average_price: float | None = None
    status_message: str | None = None
    is_live: bool = True

    @classmethod
    def of(cls, row: OrderStatus) -> Self:
        return cls(
            status=plain(row.status) or None,
            quantity=row.quantity,
            filled_quantity=row.filled_quantity,
            average_price=float(row.average_price) if row.average_price else None,
            status_message=plain(row.status_message) if row.status_message else None,
            is_live=row.is_live,
        )

    @property
    def phase(self) -> Phase:
        return phase_of(self.status or "")

    def __str__(self) -> str:
        return f"{self.status}, {self.fills}" if self.status else "accepted by Kite"

    @property
    def fills(self) -> str:
        if self.filled_quantity is None or self.quantity is None:
            return "fills unknown"
        fills = f"{grouped(self.filled_quantity)} of {grouped(self.quantity)} filled"
        if self.filled_quantity and self.average_price:
            fills += f" at {rupees(self.average_price)}"
        why = f" ({self.status_message.rstrip('.')})" if self.status_message else ""
        return f"{fills}{why}"


class Attempt(BaseModel):
    """One request that the approval allows. It leaves `unsent` at most once."""

    operation: str
    headline: str
    write: Write
    leg: int | None = 1  # its number among those asked for; None for a stop that was added
    slots: list[tuple[str, str, str]] = []  # the exchange, symbol and product of what it bears on
    counted: Decimal = Decimal(0)  # against the daily cap
    shrunk_from: int | None = None  # the quantity approved, if less was left to exit or protect
    state: AttemptState = "unsent"
    started_at: AwareDatetime | None = None
    existing_ids: list[str] = []  # what was at Kite before, or is another attempt's
    history_length: int = 0  # of a modified order, just before
    receipt: Receipt = {}
    # Why it is unsent, refused or unknown; or, if accepted, how it came to more than was shown.
    problem: Problem | None = None
    address_refusal: str | None = None  # Kite's words, kept if it then goes by Kite's own page
    orders: dict[str, Progress] = {}
    dismissed: bool = False
    is_announced: bool = False  # the person has been told that it went wrong

    def accept(self, receipt: Receipt) -> None:
        self.state, self.receipt, self.problem = "accepted", receipt, None
        parts = [receipt, *receipt.get("children", ())]
        self.orders = {part["order_id"]: Progress() for part in parts if "order_id" in part}

    @property
    def is_unsettled(self) -> bool:
        is_doubtful = self.state in ("unknown", "handed_over") or self.has_doubtful_slices
        return is_doubtful and not self.dismissed

    @property
    def is_waiting(self) -> bool:
        """Whether it may yet be sent."""
        return self.state == "unsent" and not self.problem

    @property
    def filled_quantity(self) -> int:
        return sum(progress.filled_quantity or 0 for progress in self.orders.values())

    @property
    def has_live_orders(self) -> bool:
        return any(progress.is_live for progress in self.orders.values())

    @property
    def failed_slices(self) -> list[dict[str, Any]]:
        return [child["error"] for child in self.receipt.get("children", ()) if "error" in child]

    @property
    def has_doubtful_slices(self) -> bool:
        return not all(
            isinstance(code := error.get("code"), int)
            and is_refusal(code, str(error.get("error_type")), str(error.get("message")))
            for error in self.failed_slices
        )

    @property
    def status(self) -> Status:
        if self.failed_slices:
            return "unknown" if self.has_doubtful_slices else "partial"
        if self.has_live_orders or not self.orders:
            return self.state
        endings = {_ENDINGS.get(it.phase, self.state) for it in self.orders.values()}
        return endings.pop() if len(endings) == 1 else "partial"

    @property
    def went_wrong(self) -> bool:
        """Whether it is known not to have happened in full as approved, or is in doubt."""
        if self.state != "accepted":
            return self.state in ("refused", "unknown") or bool(self.problem)
        if self.write.method != "POST":  # the order that it changed may end in any way
            return bool(self.shrunk_from)
        # An order that was cut down in Kite also reads COMPLETE.
        ordered = int(self.write.get("quantity") or 0)
        is_short = self.status == "filled" and self.filled_quantity < ordered
        return bool(self.shrunk_from) or is_short or self.status not in ("accepted", "filled")

    @property
    def came_to_nothing(self) -> bool:
        has_ended = self.status in ("unsent", "refused", "rejected", "cancelled")
        was_a_change = self.state == "accepted" and self.write.method != "POST"
        is_unfilled = all(it.filled_quantity == 0 for it in self.orders.values())  # None is unknown
        return has_ended and self.went_wrong and is_unfilled and not was_a_change

    @property
    def summary(self) -> str:
        is_detour = self.address_refusal and self.state != "refused"
        return self._fate + (
            ", after a refusal for want of a whitelisted static IP" if is_detour else ""
        )

    @property
    def _fate(self) -> str:
        if self.state == "accepted":
            parts = [str(progress) for progress in self.orders.values()]
            if failed := len(self.failed_slices):
                fate = "in doubt" if self.has_doubtful_slices else "refused"
                parts.append(f"{counted(failed, 'slice')} {fate}")
            if self.shrunk_from:
                parts.append(f"cut from {grouped(self.shrunk_from)} to what was then held")
            is_at_kite = self.write.path.startswith("/")
            return "; ".join(parts) or ("accepted by Kite" if is_at_kite else "saved")
        if self.is_waiting:
            return "not sent yet"
        return _SUMMARIES[self.state] + (f": {self.problem}" if self.problem else "")


_ENDINGS: dict[Phase, Status] = {
    Phase.FILLED: "filled",
    Phase.CANCELLED: "cancelled",
    Phase.REJECTED: "rejected",
}
_SUMMARIES = {
    "unsent": "not sent",
    "sending": "being sent",
    "refused": "refused",
    "unknown": "outcome unknown",
    "handed_over": "handed over to Kite's page, and not yet seen in the order book",
}


class Entry(BaseModel):
    id: str
    profile: str
    user_id: str
    client: str
    is_client_self_reported: bool = True  # False only for the app's own menus and buttons
    created_at: AwareDatetime
    shown: Review
    attempts: list[Attempt]  # in the order of sending
    shape: Shape = "single"
    left_out: tuple[str, ...] = ()  # what a plan did not cover, and why
    decision: Decision = "pending"
    decided_at: AwareDatetime | None = None
    decided_in: Literal["dialog", "client"] | None = None
    failure: Problem | None = None  # why nothing at all was sent
    is_standing_by: bool = False  # what is still unsent waits for a fill, or for the person
    is_finished: bool = False
    is_announced: bool = False  # the person has been told all that they should be

    def finish(self, interruption: str) -> None:
        """Nothing more will be sent. `interruption` explains any attempt that has no ending."""
        self.is_finished, self.is_standing_by = True, False
        if not (self.was_sent or self.failure):
            self.failure = Problem.of(ApprovalFailed("cancelled", interruption))
        if self.decision == "pending":
            self.decision = "withdrawn"
        for attempt in self.attempts:
            if attempt.state == "sending":
                attempt.state, attempt.problem = "unknown", Problem(reason=interruption)
            elif attempt.is_waiting:
                attempt.problem = self.failure or Problem(reason=interruption)

    @property
    def was_sent(self) -> bool:
        return any(attempt.state != "unsent" for attempt in self.attempts)

    @property
    def is_unsettled(self) -> bool:
        return any(attempt.is_unsettled for attempt in self.attempts)

    @property
    def is_open(self) -> bool:
        """Whether anything about it can still change."""
        has_live_orders = any(attempt.has_live_orders for attempt in self.attempts)
        is_untold = self.decision == "approved" and not self.is_announced
        return not self.is_finished or self.is_unsettled or has_live_orders or is_untold

    @property
    def status(self) -> Status:
        if self.decision not in ("approved", "not_needed"):
            return self.decision
        statuses = {attempt.status for attempt in self.attempts}
        if "unknown" in statuses:
            return "unknown"
        if not self.is_finished:
            return "accepted" if self.is_standing_by else "sending"
        if len(statuses) == 1:
            return statuses.pop()
        if "cancelled" not in statuses and all(it.came_to_nothing for it in self.attempts):
            return "refused" if "refused" in statuses else "rejected"
        return "partial" if any(it.went_wrong for it in self.attempts) else "accepted"

    @property
    def summary(self) -> str:
        if self.decision == "pending":
            return "waiting for approval"
        if self.failure:
            return str(self.failure)
        if len(self.attempts) == 1:
            return self.attempts[0].summary
        return "; ".join(f"{it.headline}: {it.summary}" for it in self.attempts)
