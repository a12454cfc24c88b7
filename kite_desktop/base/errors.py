"""Errors whose text is fit to show to a person or an assistant. Anything else is a bug.

UserError
├── InvalidInput
├── LoginRequired           "Login required: ..."
├── broker.KiteError        "Kite API error [Type]: ..."
├── trading.ApprovalFailed  "Trade approval failed [code]: ..."
└── trading.OutcomeUnknown  "Order outcome unknown: ..."

Words that only an assistant can use belong in `advice`, beside their wording for a person.
"""

from kite_desktop.base import advice


class UserError(Exception):
    """Its message names the cause and, where there is one, the next step."""


class InvalidInput(UserError):
    """An argument or a typed value can't be used. Nothing was asked of Kite."""


class LoginRequired(UserError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"Login required: {reason}. {advice.LOG_IN}")
