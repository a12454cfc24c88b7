"""The parts of messages that are written for an assistant, each with its wording for a person.

A message is built from the first wording, and `rewording` finds that in it again. A `{}` stands
for one value. The relay loads this module, so it imports nothing.
"""

FOR_A_PERSON: dict[str, str] = {}


def _worded(for_assistant: str, for_person: str) -> str:
    FOR_A_PERSON[for_assistant] = for_person
    return for_assistant


LOG_IN = _worded(
    "Ask the user to log in from the Kite Desktop tray icon, or to run `kite login`.",
    "Log in from the Kite Desktop tray icon, or run `kite login`.",
)

# Kite's refusals

KITE_ERROR = _worded("Kite API error [{}]: ", "")
AUTHORISE_SALE = _worded(
    "The user must authorise the sale at the depository; Kite Desktop is offering them that page. "
    "Propose the order again once they have.",
    "First authorise the sale at the depository, then order again.",
)
WHITELIST_ADDRESS = _worded(
    "The user can whitelist theirs at developers.kite.trade, set a fixed-IP proxy in Kite Desktop, "
    "or say in its Settings that they have no static IP, to finish on Kite's own page.",
    "You can whitelist yours at developers.kite.trade, set a fixed-IP proxy in Kite Desktop, "
    "or say in its Settings that you have no static IP, to finish on Kite's own page.",
)
USE_AMO = _worded(
    "Outside market hours, propose the order with variety 'amo'.",
    "Outside market hours, it has to be an after-market order (AMO).",
)
ADD_FUNDS = _worded(
    "Reduce the quantity, or ask the user to add funds.", "Reduce the quantity, or add funds."
)
SEE_EARLIER_FILLS = _worded("Earlier fills are in insights trades.", "")
CORRECT_REQUEST = _worded("Correct the request before trying again.", "")

# Proposals that go no further

APPROVAL_FAILED = _worded("Trade approval failed [{}]: ", "")
SENT_NOTHING = _worded("This call sent nothing.", "Nothing was sent.")
DECLINED = _worded("The user declined. Don't propose it again unless asked.", "You declined.")
START_ON_DESKTOP = _worded(
    "Ask the user to start it from their desktop.", "Start it from your desktop."
)
ONLY_THE_USER = _worded(
    "Only the user can change that, in the Kite Desktop window.",
    "You can change that under Limits in the Kite Desktop window.",
)
RETRY_EXIT = _worded(
    "If it is one, propose it again, or have the user place it in Kite.",
    "If it is one, try again, or place it in Kite.",
)
HELD_OFF = _worded(
    "The user has declined several proposals, so until {} IST only cancellations and exits are "
    "put to them. Ask what they want instead.",
    "You declined several proposals, so until {} IST only cancellations and exits are put to you.",
)
ANSWER_FIRST = _worded("Let the user answer first.", "Answer them first.")
ALREADY_WAITING = _worded(
    "The same request is waiting for the user, as approval_id {}. "
    "Wait for it with orders approval_status.",
    "The same request is waiting for you.",
)
ALREADY_SENDING = _worded(
    "The same request is being sent, as approval_id {}. Wait for it with orders approval_status.",
    "The same request is being sent.",
)
DO_IT_IN_KITE = _worded("The user can do this in Kite.", "You can do this in Kite.")
CHANGE_IT_IN_KITE = _worded("Ask the user to change it in Kite.", "Change it in Kite.")
SIMPLIFY_ORDER = _worded(
    "Propose it without that, or one order at a time, or ask the user to place it in Kite.",
    "Order it without that, or one order at a time, or place it in Kite.",
)
CHECK_STALE_PRICE = _worded(
    "That price is from the portfolio and is not live: have the user check it, and set this in "
    "Kite if it is out of date.",
    "That price is from your portfolio and is not live. If it is out of date, set this in Kite.",
)

# What was sent

NOT_YET_FILLED = _worded(
    "Kite accepted it, which does not mean that it has filled. Check with orders history.",
    "That does not mean that it has filled. A notification will say when it ends.",
)
STILL_LOOKING = _worded(
    "Kite Desktop keeps looking for it: ask orders approval_status for approval_id {}, "
    "and have the user check in Kite.",
    "Kite Desktop keeps looking for it. Check in Kite.",
)
DISMISSED = _worded(
    "The user has since dismissed it, so Kite Desktop no longer looks for it: ask them.",
    "You dismissed it, so Kite Desktop no longer looks for it.",
)
CHECK_THE_BOOK = _worded(
    "Check the order book first (or the list of GTTs or alerts), and tell the user.",
    "Check Kite's order book first.",
)
