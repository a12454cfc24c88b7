"""How a request to Kite can fail. For a write, the class says whether it may have gone through."""

import re

from kite_desktop.base import advice
from kite_desktop.base.advice import Advice
from kite_desktop.base.errors import UserError
from kite_desktop.base.redaction import redact
from kite_desktop.base.text import plain

# Kite's gateway gives these when it lost touch with the order system, whatever the status.
_GATEWAY_ERRORS = ("NetworkException", "DataException")


class KiteError(UserError):
    """Its code is Kite's `error_type`."""

    source = "Kite API error"

    def __init__(self, error_type: str, reason: str, *next_steps: Advice | str) -> None:
        super().__init__(plain(redact(reason), 600).rstrip(".") + ".", *next_steps)
        self.code = plain(redact(error_type), 40)


class Uncertain(KiteError):
    """Kite may have acted: no answer came, or one that doesn't say that it refused."""


class NotConnected(KiteError):
    """No connection was made, so Kite did nothing."""

    def __init__(self, reason: str) -> None:
        next_step = "Check the internet connection, and the proxy if one is set."
        super().__init__("NetworkException", f"Could not connect to Kite ({reason})", next_step)


class Refused(KiteError):
    """Kite answered with a 4xx in its own format, so it did nothing."""


class TokenRefused(Refused):
    """The login has ended. No other 403 means that."""


class RateLimited(Refused):
    pass


class AddressRefused(Refused):
    """The order came from an IP address that is not on the account's whitelist."""


class NotInPlan(Refused):
    pass


class NeedsAuthorisation(Refused):
    """The depository has not been authorised to release the shares being sold."""


def is_refusal(status: int, error_type: str, reason: str) -> bool:
    """Whether an error in Kite's own format says that it did nothing."""
    if re.search(r"timed? ?out|check the order ?book and confirm", reason, re.IGNORECASE):
        return False
    return status == 429 or (400 <= status < 500 and error_type not in _GATEWAY_ERRORS)


def refusal(status: int, error_type: str, reason: str) -> Refused:
    """The error for one of Kite's 4xx replies, with the next step."""
    if status == 429:
        return RateLimited(error_type, reason, "Wait a few seconds first.")
    if status == 428:
        return NeedsAuthorisation(error_type, reason, advice.AUTHORISE_SALE)
    if re.search(r"\bIPs?\b", reason):  # its status and type vary
        rule = "The login is fine. Kite takes API orders only from a whitelisted static IP."
        return AddressRefused(error_type, reason, rule, advice.WHITELIST_ADDRESS)
    if error_type == "TokenException":
        return TokenRefused(error_type, reason)
    if error_type == "PermissionException":
        next_step = (
            "The login is fine. Quotes and candles need Kite's paid Connect plan; the free "
            "Personal plan covers orders, holdings, positions and funds."
        )
        return NotInPlan(error_type, reason, next_step)
    return Refused(error_type, reason, _next_step(error_type, reason))


def _next_step(error_type: str, reason: str) -> Advice | str:
    if re.search("converted to .*AMO|Markets are closed", reason):
        return advice.USE_AMO
    if error_type == "MarginException":
        return advice.ADD_FUNDS
    if error_type == "HoldingException":
        return "Check the quantity against the holdings."
    if "find that `order_id`" in reason:
        return Advice.joined("Kite keeps only today's orders.", advice.SEE_EARLIER_FILLS)
    return advice.CORRECT_REQUEST
