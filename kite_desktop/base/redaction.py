"""The one redactor. Kite's replies, tool results and log lines all pass through it."""

import re

MASK = "[redacted]"

# Masking anything shorter would also hit prices and symbols.
_SHORTEST_SECRET = 8

_LABELLED = re.compile(
    r"""((?:access_token|request_token|public_token|refresh_token|enctoken|api_secret|checksum)
        ["']?\s*[=:]\s*["']? | \btoken\ \w+: )[\w+/=%-]{8,}""",
    re.IGNORECASE | re.VERBOSE,
)

_NUMBER = re.compile(r"[-\d.]+")

_secrets: frozenset[str] = frozenset()


def keep_secret(*values: str | None) -> None:
    """Mask these from now on, even after a logout: Kite may not have revoked them."""
    global _secrets
    _secrets |= {value for value in values if value and len(value) >= _SHORTEST_SECRET}


def mask_known(json_text: str) -> str:
    """Mask the secrets that we hold. Quick enough for the largest result.

    A proxy's password may be a mere number. Kite never sees it, so in data it is a coincidence.
    """
    for secret in _secrets:
        if secret in json_text and not _NUMBER.fullmatch(secret):
            json_text = json_text.replace(secret, MASK)
    return json_text


def redact(text: str) -> str:
    """Mask every secret, and whatever is labelled as a credential. For errors and logs."""
    for secret in _secrets:
        text = text.replace(secret, MASK)
    return _LABELLED.sub(rf"\1{MASK}", text)
