"""Errors as data: a code, a reason and advice. Any other exception is a bug.

UserError
├── InvalidInput
├── LoginRequired
├── broker.KiteError        to an assistant, "Kite API error [code]: ..."
├── trading.ApprovalFailed  to an assistant, "Trade approval failed [code]: ..."
└── trading.OutcomeUnknown

`str(error)` words one for a person, and `error.for_assistant()` for an assistant.
"""

from __future__ import annotations

from kite_desktop.base.advice import LOG_IN, Advice


class UserError(Exception):
    """Something that went wrong and is no bug. `reason` names the cause, in words for anyone."""

    code = "failed"
    source = ""  # who said no. With the code, it opens an assistant's wording

    def __init__(self, reason: str, *advice: Advice | str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.advice = Advice.joined(*advice)

    def __str__(self) -> str:
        return f"{self.reason} {self.advice.for_person}".strip()

    def for_assistant(self) -> str:
        label = f"{self.source} [{self.code}]: " if self.source else ""
        return label + f"{self.reason} {self.advice.for_assistant}".strip()


class InvalidInput(UserError):
    """An argument or a typed value can't be used. Nothing was asked of Kite."""

    code = "invalid_input"


class LoginRequired(UserError):
    code = "login_required"

    def __init__(self, reason: str) -> None:
        super().__init__(f"Login required: {reason}.", LOG_IN)
