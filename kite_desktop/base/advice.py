"""What to do about an error, where a person and an assistant must be told differently."""

from __future__ import annotations


class Advice:
    """One next step in two wordings. Not a dataclass, whose import would slow the relay's start."""

    def __init__(self, for_assistant: str, for_person: str) -> None:
        self.for_assistant = for_assistant
        self.for_person = for_person

    @classmethod
    def joined(cls, *parts: Advice | str) -> Advice:
        """A plain string is said to both."""
        pairs = [cls(part, part) if isinstance(part, str) else part for part in parts]
        return cls(
            " ".join(filter(None, (it.for_assistant for it in pairs))),
            " ".join(filter(None, (it.for_person for it in pairs))),
        )

    def about(self, value: object) -> Advice:
        """With the value in place of `{}`."""
        return Advice(self.for_assistant.format(value), self.for_person.format(value))


LOG_IN = Advice(
    "Ask the user to log in from the Kite Desktop tray icon, or to run `kite login`.",
    "Log in from the Kite Desktop tray icon, or run `kite login`.",
)
ADD_KEYS = Advice(
    "history and insights holdings work from imported statements. For anything else, the user "
    "adds keys under Accounts in the Kite Desktop window.",
    "Add them under Accounts in the Kite Desktop window.",
)

# Kite's refusals

AUTHORISE_SALE = Advice(
    "The user must authorise the sale at the depository; Kite Desktop is offering them that page. "
    "Propose the order again once they have.",
    "First authorise the sale at the depository, then order again.",
)
WHITELIST_ADDRESS = Advice(
    "The user can whitelist theirs at developers.kite.trade, set a fixed-IP proxy in Kite Desktop, "
    "or say in its Settings that they have no static IP, to finish on Kite's own page.",
    "You can whitelist yours at developers.kite.trade, set a fixed-IP proxy in Kite Desktop, "
    "or say in its Settings that you have no static IP, to finish on Kite's own page.",
)
USE_AMO = Advice(
    "Outside market hours, propose the order with variety 'amo'.",
    "Outside market hours, it has to be an after-market order (AMO).",
)
ADD_FUNDS = Advice(
    "Reduce the quantity, or ask the user to add funds.", "Reduce the quantity, or add funds."
)
SEE_EARLIER_FILLS = Advice("Earlier fills are in insights trades.", "")
CORRECT_REQUEST = Advice("Correct the request before trying again.", "")

# Proposals that go no further

SENT_NOTHING = Advice("This call sent nothing.", "Nothing was sent.")
DECLINED = Advice("The user declined. Don't propose it again unless asked.", "You declined.")
START_ON_DESKTOP = Advice(
    "Ask the user to start it from their desktop.", "Start it from your desktop."
)
ONLY_THE_USER = Advice(
    "Only the user can change that, in the Kite Desktop window.",
    "You can change that under Limits in the Kite Desktop window.",
)
RETRY_EXIT = Advice(
    "If it is one, propose it again, or have the user place it in Kite.",
    "If it is one, try again, or place it in Kite.",
)
HELD_OFF = Advice(
    "The user has declined several proposals, so until {} IST only cancellations and exits are "
    "put to them. Ask what they want instead.",
    "You declined several proposals, so until {} IST only cancellations and exits are put to you.",
)
ANSWER_FIRST = Advice("Let the user answer first.", "Answer them first.")
ALREADY_WAITING = Advice(
    "The same request is waiting for the user, as approval_id {}. "
    "Wait for it with orders approval_status.",
    "The same request is waiting for you.",
)
ALREADY_SENDING = Advice(
    "The same request is being sent, as approval_id {}. Wait for it with orders approval_status.",
    "The same request is being sent.",
)
DO_IT_IN_KITE = Advice("The user can do this in Kite.", "You can do this in Kite.")
CHANGE_IT_IN_KITE = Advice("Ask the user to change it in Kite.", "Change it in Kite.")
SIMPLIFY_ORDER = Advice(
    "Propose it without that, or one order at a time, or ask the user to place it in Kite.",
    "Order it without that, or one order at a time, or place it in Kite.",
)
CHECK_STALE_PRICE = Advice(
    "That price is from the portfolio and is not live: have the user check it, and set this in "
    "Kite if it is out of date.",
    "That price is from your portfolio and is not live. If it is out of date, set this in Kite.",
)

# What was sent

NOT_YET_FILLED = Advice(
    "Kite accepted it, which does not mean that it has filled. Check with orders history.",
    "That does not mean that it has filled. A notification will say when it ends.",
)
STILL_LOOKING = Advice(
    "Kite Desktop keeps looking for it: ask orders approval_status for approval_id {}, "
    "and have the user check in Kite.",
    "Kite Desktop keeps looking for it. Check in Kite.",
)
DISMISSED = Advice(
    "The user has since dismissed it, so Kite Desktop no longer looks for it: ask them.",
    "You dismissed it, so Kite Desktop no longer looks for it.",
)
CHECK_THE_BOOK = Advice(
    "Check the order book first (or the list of GTTs or alerts), and tell the user.",
    "Check Kite's order book first.",
)
