"""The warnings in a review that come from the profile, not from a proposal's effect."""

from decimal import Decimal

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import OF_HOLDINGS, OF_POSITIONS, OF_THE_DAY, Figure
from kite_desktop.broker.market_hours import hours_note
from kite_desktop.broker.models.order import CASH_EXCHANGES
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.risk import limits
from kite_desktop.trading.risk.exposure import Exposure

_BY_BROWSER = "You have no static IP, so approving opens Kite's own page, where you finish this."
_NO_PROTECTION = "Kite's page may not apply market protection."


def before_reading(account: Account, proposal: Proposal, *, by_browser: bool) -> list[str]:
    """Those that need nothing from Kite."""
    by_page = [_about_kites_page(proposal)] if by_browser else []
    return [*by_page, *_about_hours(account, proposal), *_about_doubts(account, proposal)]


def about_caps(account: Account, exposure: Exposure) -> str:
    store = account.policy_store
    try:
        limits.check_caps(store.policy, exposure, store.used_today, Decimal(0))
    except ApprovalFailed as error:
        return f"Your cap blocks this, even if you approve. {error.reason}"
    return ""


def _about_kites_page(proposal: Proposal) -> str:
    is_market = any(action.write.get("market_protection") for action in proposal.actions)
    return f"{_BY_BROWSER} {_NO_PROTECTION}" if is_market else _BY_BROWSER


def _about_hours(account: Account, proposal: Proposal) -> list[str]:
    """The practice account trades at all hours."""
    adds = (each for action in proposal.actions for each in action.adds)
    now = account.clock.now()
    notes = (hours_note(each.order, now) for each in adds if each.source.kind == "order")
    return [] if account.is_practice else list(dict.fromkeys(filter(None, notes)))


def _about_doubts(account: Account, proposal: Proposal) -> list[str]:
    """Where Kite has not answered as we assume, about a figure that this review can show."""
    figures: set[Figure] = set()
    for order in (each.order for action in proposal.actions for each in action.adds):
        figures.update(set(OF_HOLDINGS if order.is_delivery else OF_POSITIONS) - set(OF_THE_DAY))
        if order.exchange not in CASH_EXCHANGES:
            figures.add(Figure.CONTRACT_SIZES)
        if not order.buys_for_delivery:
            figures.update((Figure.OPEN_ORDERS, Figure.STOPS))
    return account.doubts.about(*figures)
