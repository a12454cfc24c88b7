"""How a request to Kite can fail. For a write, the class says whether it may have gone through."""

import re
from dataclasses import dataclass

from kite_desktop.base import advice
from kite_desktop.base.advice import Advice
from kite_desktop.base.errors import UserError
from kite_desktop.base.redaction import redact
from kite_desktop.base.text import plain

# Kite's gateway gives these when it lost touch with the order system, whatever the status.
_GATEWAY_ERRORS = ("NetworkException", "DataException")
_PAID_PATHS = ("/quote", "/instruments/historical")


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
    """Kite said no in its own format, so it did nothing."""


class TokenRefused(Refused):
    """The login has ended. No other 403 means that."""


class RateLimited(Refused):
    """Too many requests. The same one may pass later."""


class AddressRefused(Refused):
    """The order came from an IP address that is not on the account's whitelist."""


class NotInPlan(Refused):
    """Quotes or candles were asked for on the free plan."""


class NeedsAuthorisation(Refused):
    """The depository has not been authorised to release the shares being sold."""


@dataclass(frozen=True)
class _Meaning:
    """One reason for a refusal, known by its words, type or status, since Kite varies each."""

    next_step: Advice | str
    words: str = ""  # a pattern, in any case
    error_type: str | None = None
    status: int | None = None
    kind: type[Refused] = Refused

    def is_worded_by(self, reason: str) -> bool:
        return bool(self.words and re.search(self.words, reason, re.IGNORECASE))


_TOO_MANY_MODIFICATIONS = _Meaning(
    "Kite allows 25 changes to one order. Cancel it and place a new one.",
    r"modifications? (limit |count )?(\w+ ){0,2}(exceeded|reached)"
    r"|(max\w*|too many) (\w+ ){0,3}modifications",
)

# The first that fits is taken.
_MEANINGS = (
    _TOO_MANY_MODIFICATIONS,
    _Meaning(
        "Kite allows 400 order requests a minute and 5,000 a day. Wait a minute first.",
        "order requests exceeded",
        kind=RateLimited,
    ),
    _Meaning("Wait a few seconds first.", "too many requests", status=429, kind=RateLimited),
    _Meaning(
        advice.AUTHORISE_SALE, "authori[sz]ation at depository", status=428, kind=NeedsAuthorisation
    ),
    _Meaning(
        Advice.joined(
            "The login is fine. Kite takes API orders only from a whitelisted static IP.",
            advice.WHITELIST_ADDRESS,
        ),
        r"\bIPs?\b",
        kind=AddressRefused,
    ),
    _Meaning("", error_type="TokenException", kind=TokenRefused),
    _Meaning(
        "Check the quantity against the holdings, and against orders already selling them.",
        r"\b(insufficient|not enough|no) (\w+ )?holding",
        "HoldingException",
    ),
    _Meaning(
        advice.ADD_FUNDS,
        r"(insufficient|not enough|short of) (\w+ )?(fund|margin|balance|cash)"
        r"|(margin|funds?) (exceeds|shortfall|shortage)|required margin",
        "MarginException",
    ),
    _Meaning(advice.USE_AMO, "converted to .*AMO|markets? (are|is) closed"),
    _Meaning("Choose a price within the day's circuit limits.", "circuit limit"),
    _Meaning("Wait a moment, then check the order before trying again.", "being processed"),
    _Meaning(
        Advice.joined("Kite keeps only today's orders.", advice.SEE_EARLIER_FILLS),
        "find that `order_id`",
    ),
    _Meaning(
        "The login is fine, but this account or Kite app is not allowed that. Check in Kite that "
        "the segment is active, and at developers.kite.trade that the app is.",
        error_type="PermissionException",
    ),
)
_NOT_IN_PLAN = _Meaning(
    "The login is fine. Quotes and candles need Kite's paid Connect plan; the free Personal plan "
    "covers orders, holdings, positions and funds.",
    kind=NotInPlan,
)
_ANY_OTHER = _Meaning(advice.CORRECT_REQUEST)


def is_refusal(status: int, error_type: str, reason: str) -> bool:
    """Whether an error in Kite's own format says that it did nothing. When in doubt, it doesn't."""
    if re.search(r"timed? ?out|check the order ?book and confirm", reason, re.IGNORECASE):
        return False
    if _TOO_MANY_MODIFICATIONS.is_worded_by(reason):  # it comes as a NetworkException
        return True
    return status == 429 or (400 <= status < 500 and error_type not in _GATEWAY_ERRORS)


def refusal(path: str, status: int, error_type: str, reason: str) -> Refused:
    """The error for Kite's refusal of a request to `path`, with the next step."""
    fitting = (
        it
        for it in _MEANINGS
        if it.is_worded_by(reason) or it.error_type == error_type or it.status == status
    )
    meaning = next(fitting, _ANY_OTHER)
    if meaning.error_type == "PermissionException" and any(it in path for it in _PAID_PATHS):
        meaning = _NOT_IN_PLAN
    return meaning.kind(error_type, reason, meaning.next_step)


def is_definite(error: KiteError) -> bool:
    """Whether Kite looked at the request and said no, rather than failing to answer it."""
    return isinstance(error, Refused) and not isinstance(error, RateLimited)
