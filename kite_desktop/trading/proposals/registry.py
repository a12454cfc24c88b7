"""Every kind of write, by the operation that the journal stores. Importing one registers it."""

from kite_desktop.trading.proposals import (
    conversion,  # noqa: F401
    tighten,  # noqa: F401
)
from kite_desktop.trading.proposals.action import ACTIONS
from kite_desktop.trading.proposals.alerts import actions as _alerts  # noqa: F401
from kite_desktop.trading.proposals.gtts import actions as _gtts  # noqa: F401
from kite_desktop.trading.proposals.orders import cancel, modify, place  # noqa: F401

__all__ = ["ACTIONS"]
