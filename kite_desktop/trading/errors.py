"""The ways that a proposal ends other than with Kite's yes or no."""

from typing import Literal

from kite_desktop.base import advice
from kite_desktop.base.advice import Advice
from kite_desktop.base.errors import UserError

Code = Literal[
    "not_accepted",
    "not_confirmed",
    "timeout",
    "cancelled",
    "busy",
    "already_pending",
    "invalid_state",
    "parameters_changed",
    "elicitation_failed",
    "paused",
    "limit_exceeded",
    "no_display",
    "storage_failed",
]


class ApprovalFailed(UserError):
    """This call sent nothing."""

    source = "Trade approval failed"

    def __init__(self, code: Code, reason: str, *next_steps: Advice | str) -> None:
        super().__init__(reason, *next_steps, advice.SENT_NOTHING)
        self.code = code
        self.next_steps = next_steps


class OutcomeUnknown(UserError):
    """It may have gone through."""

    code = "outcome_unknown"

    def __init__(self, detail: str, *next_steps: Advice | str) -> None:
        super().__init__(f"Order outcome unknown: {detail}", *next_steps)


def declined() -> ApprovalFailed:
    return ApprovalFailed("not_accepted", "", advice.DECLINED)


def changed(reason: str) -> ApprovalFailed:
    """What was shown no longer holds."""
    return ApprovalFailed("parameters_changed", reason)


def no_display() -> ApprovalFailed:
    reason = "Kite Desktop is running without a screen, so nobody can approve."
    return ApprovalFailed("no_display", reason, advice.START_ON_DESKTOP)


def storage_failed(cause: UserError) -> ApprovalFailed:
    return ApprovalFailed(
        "storage_failed",
        f"Nothing is sent without a record in the journal, and {cause} Free some disk space or, "
        "if the file is damaged, move it aside. Reading still works.",
    )
