"""Steps that a person finishes on Kite's own pages: orders with no static IP, and authorisation."""

import contextlib
import json
from typing import Any
from urllib.parse import quote

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.browser_pages import Form, Page
from kite_desktop.accounts.callback_server import CallbackServer
from kite_desktop.base import advice
from kite_desktop.base.errors import InvalidInput, UserError
from kite_desktop.base.frontend import Frontend, Notice, Offer
from kite_desktop.base.tasks import Tasks
from kite_desktop.broker.writes import Write
from kite_desktop.finance.rupees import exact, json_number
from kite_desktop.trading.approval.approval import DEADLINE, Approval
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.proposals.registry import ACTIONS

MOST_ORDERS_ON_A_PAGE = 10

_WORDS = ("exchange", "tradingsymbol", "transaction_type", "order_type", "product", "tag")
_NUMBERS = ("quantity", "price", "trigger_price")
_VARIETIES = (("variety", "regular"), ("variety", "amo"))
_PAGE_DEFAULTS = (("validity", "DAY"), ("market_protection", "-1"))

_AUTHORISE = Offer(
    "Authorise the sale at your depository?",
    "Kite refused a sale because the depository has not been told to release your shares. "
    "Authorise them on Kite's page with your CDSL TPIN, then ask for the order again.",
    "Open Kite's page",
)


def check_page_can_carry(proposal: Proposal) -> None:
    """Raises InvalidInput unless Kite's order page would place exactly what was shown."""
    lost = [
        f"{name} {value}"
        for action in proposal.actions
        if action.kite_page == "order page"
        for name, value in action.write.fields
        if name not in _WORDS + _NUMBERS and (name, value) not in _VARIETIES + _PAGE_DEFAULTS
    ]
    if lost:
        raise InvalidInput(
            "This profile has no static IP, so orders are finished on Kite's own order page, which "
            f"can't carry {', '.join(dict.fromkeys(lost))}.",
            advice.SIMPLIFY_ORDER,
            "Nothing was sent.",
        )


class Handover:
    def __init__(self, frontend: Frontend, loopback: CallbackServer, journal: Journal) -> None:
        self._frontend = frontend
        self._loopback = loopback
        self._journal = journal
        self._authorising: set[Account] = set()
        self._tasks = Tasks()

    async def hand_over(self, approval: Approval, attempts: list[Attempt]) -> None:
        """Open Kite's page for those attempts, all of which are for the same one.

        Raises a UserError if that can't be done.
        """
        is_new = ACTIONS[attempts[0].operation].kite_page == "order page"
        if not self._frontend.has_display:
            raise ApprovalFailed("no_display", "There is no screen to show Kite's page on.")
        if is_new:
            self._loopback.listen()
            await approval.unless_halted(_note_earlier_orders(approval, attempts))
        await approval.commit_to(self._journal, attempts, "handed_over")
        url = approval.account.venue.order_book_url
        if is_new:
            url = self._loopback.publish_once(_order_page(approval, attempts))
        elif len(approval.entry.attempts) > 1:
            listed = "; ".join(attempt.headline for attempt in attempts)
            self._frontend.notify(Notice("Do this in Kite's order book", listed))
        for attempt in attempts:
            attempt.problem = None
        # Even if this seems to fail, a browser may have opened, so it stays handed over.
        await self._open(url)

    async def is_wanted_after_refusal(self, approval: Approval) -> bool:
        """Offer Kite's page, if all was refused for the IP address and one page can take it."""
        attempts = approval.entry.attempts
        pages = {action.kite_page for action in approval.proposal.actions}
        fits = len(pages) == 1 and None not in pages and len(attempts) <= MOST_ORDERS_ON_A_PAGE
        if not (fits and all(attempt.address_refusal for attempt in attempts)):
            return False
        offer = Offer(
            "Finish it on Kite's own page?",
            f"Kite refused '{approval.entry.shown.headline}': {attempts[0].address_refusal} "
            f"You can still finish it on Kite's {pages.pop()}, which needs no static IP.",
            "Open Kite's page",
        )
        is_wanted = False
        with contextlib.suppress(UserError, TimeoutError):  # the refusal then stands
            check_page_can_carry(approval.proposal)
            approval.refusal_with_offer = attempts[0].address_refusal
            async with approval.account.clock.timeout(DEADLINE):
                is_wanted = await approval.unless_halted(self._frontend.offer(offer))
        approval.refusal_with_offer = None
        return is_wanted

    def offer_authorisation(self, account: Account) -> None:
        if account not in self._authorising:
            self._authorising.add(account)
            self._tasks.start(self._authorise(account))

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _authorise(self, account: Account) -> None:
        try:
            if (keys := account.session.keys) and await self._frontend.offer(_AUTHORISE):
                request_id = await account.kite.begin_holdings_authorisation()
                path = (
                    f"connect/portfolio/authorise/holdings/{keys.api_key}/{quote(request_id, '')}"
                )
                await self._open(f"{account.venue.web_root}/{path}")
        except UserError as error:
            self._frontend.notify(
                Notice("Kite's authorisation page could not be opened", str(error))
            )
        finally:
            self._authorising.discard(account)

    async def _open(self, url: str) -> None:
        if not await self._frontend.open_url(url):
            self._frontend.notify(Notice("No browser could be opened", f"Open {url} to finish."))


async def _note_earlier_orders(approval: Approval, attempts: list[Attempt]) -> None:
    """Kite's page may not keep the tag, so any order that is there now could pass for the new."""
    rows = await approval.account.parsed.orders()
    for attempt in attempts:
        symbol = attempt.write.get("tradingsymbol")
        attempt.existing_ids += [row.order_id for row in rows if row.tradingsymbol == symbol]


def _order_page(approval: Approval, attempts: list[Attempt]) -> Page:
    account = approval.account
    assert account.session.keys
    orders = json.dumps([_locked_order(attempt.write) for attempt in attempts])
    return Page(
        "neutral",
        "Finish on Kite",
        (
            "; ".join(attempt.headline for attempt in attempts) + ".",
            f"Nothing is placed until you submit it on Kite's page. Check that Kite shows user "
            f"{approval.login.user_id}: it uses whoever is logged in to this browser.",
        ),
        Form(
            "Continue to Kite",
            f"{account.venue.web_root}/connect/basket",
            {"api_key": account.session.keys.api_key, "data": orders},
        ),
    )


def _locked_order(write: Write) -> dict[str, Any]:
    numbers = (*_NUMBERS, "market_protection")
    order = {name: json_number(exact(it)) if name in numbers else it for name, it in write.fields}
    return order | {"readonly": True}
