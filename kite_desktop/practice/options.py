"""The settings of a simulated account."""

from dataclasses import dataclass
from pathlib import Path

from kite_desktop.practice import USER_ID


@dataclass(frozen=True)
class Options:
    """The kind of account to simulate."""

    free_plan: bool = False
    """Refuse quotes and candles, as Kite's Personal plan does."""
    rate_limits: bool = True
    user_id: str = USER_ID
    static_ip: bool = True
    """Without one, Kite refuses to place, modify or cancel orders."""
    demat_consent: str = "physical"
    """With "consent", selling a holding needs the depository's authorisation first."""
    inactive_exchanges: tuple[str, ...] = ()
    """Orders on these are refused, as for a segment that the account has not activated."""
    holdings: int | None = None
    """Open the account with exactly this many holdings."""
    untidy: bool = False
    """Add holdings and a fund that are awkward to value or match, and list no ISINs."""
    instruments: int | None = None
    """Pad the catalog to about this many rows."""
    moving_prices: bool = True
    state_file: Path | None = None
    """Keep the account here between runs. It keeps the sizes that it was opened with."""
