"""Sentences that several pages share, and the journal's terms in words for a person."""

from kite_desktop.trading.review.wording import capitalised

NOT_AFFILIATED = "Kite Desktop is not affiliated with, or endorsed by, Zerodha."
SAVING = "Saving. If your computer asks to unlock its keyring, allow it."

DECISIONS = {
    "pending": "Waiting",
    "approved": "Approved",
    "not_needed": "Needed no approval",
    "declined": "Declined",
    "expired": "Not answered",
    "withdrawn": "Withdrawn",
    "blocked": "Blocked",
}
STATUSES = DECISIONS | {
    "unsent": "Not sent",
    "sending": "Sending",
    "accepted": "Accepted",
    "refused": "Refused",
    "unknown": "Unknown",
    "handed_over": "Handed over",
    "filled": "Filled",
    "cancelled": "Cancelled",
    "rejected": "Rejected",
    "partial": "Partly done",
}


def outcome(summary: str) -> str:
    return capitalised(summary)


WHAT_IT_SEES = (
    "An assistant can see your name, holdings, funds, orders and history, but never your keys or "
    "password. What it reads goes to the company that makes it."
)
