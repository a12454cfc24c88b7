"""The daily login: send the browser to Kite, and take the session from its redirect."""

import asyncio
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from urllib.parse import urlencode

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.browser_pages import Page
from kite_desktop.accounts.callback_server import CallbackServer
from kite_desktop.accounts.credentials import Login
from kite_desktop.accounts.session import LoginFailed
from kite_desktop.accounts.settings import Settings
from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import UserError
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks

_LINK_LIFETIME = timedelta(minutes=15)

_ORDER_WILL_BE_FOUND = (
    "If you placed an order on Kite's page, Kite Desktop will find it in the order book and tell "
    "you. Don't place it again."
)
_BACK_FROM_ORDER_PAGE = Page(
    "neutral", "Back from Kite", (_ORDER_WILL_BE_FOUND, "You can close this tab.")
)
_UNEXPECTED_RETURN = Page(
    "bad",
    "Kite Desktop did not begin this login",
    (_ORDER_WILL_BE_FOUND, "If you are logged out, choose Log in from the Kite Desktop tray icon."),
)
_UNKNOWN_LINK = Page(
    "bad",
    "This login link is out of date",
    ("Nothing has changed. If you are logged out, choose Log in from the Kite Desktop tray icon.",),
)


@dataclass(eq=False)
class LoginLink:
    """One attempt to log in: the address to open, and the result that its redirect brings."""

    account: Account
    url: str
    expires_at: datetime
    is_used: bool = False
    result: asyncio.Future[Login | UserError] = field(default_factory=asyncio.Future)

    async def finished(self) -> Login:
        """Wait for the login. Raises a UserError if the login fails or the link is never used."""
        clock = self.account.clock
        try:
            async with clock.timeout((self.expires_at - clock.now()).total_seconds()):
                result = await asyncio.shield(self.result)
        except TimeoutError:
            raise LoginFailed("The login was not finished in the browser. Try again.") from None
        if isinstance(result, UserError):
            raise result
        return result


class Logins:
    """The logins under way, each matched to its redirect by a random state."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.callback_server = CallbackServer(settings, clock, self._on_callback)
        self.failed: Signal[[Account, UserError]] = Signal()
        self._clock = clock
        self._links: dict[str, LoginLink] = {}  # by state nonce
        self._tasks = Tasks()

    async def begin(self, account: Account) -> LoginLink | None:
        """A link to open in a browser, or None if it is logged in already. Raises UserError."""
        await account.unlock()
        if await account.current_login():
            return None
        api_key = account.session.require_keys().api_key
        self.callback_server.listen()
        now, state = self._clock.now(), secrets.token_hex(16)
        query = urlencode({"v": 3, "api_key": api_key, "redirect_params": f"state={state}"})
        link = LoginLink(
            account, f"{account.venue.web_root}/connect/login?{query}", now + _LINK_LIFETIME
        )
        self._links = {key: each for key, each in self._links.items() if each.expires_at > now}
        self._links[state] = link
        return link

    async def close(self) -> None:
        await self._tasks.cancel()
        await self.callback_server.close()

    async def _on_callback(self, query: Mapping[str, str]) -> Page:
        if "state" not in query:
            # Kite's order page returns here too, even as `action=login`, with a request token that
            # nobody asked for. So only our own record can tell the two apart.
            is_expected = self.callback_server.has_handed_over or query.get("action") != "login"
            return _BACK_FROM_ORDER_PAGE if is_expected else _UNEXPECTED_RETURN
        link = self._links.get(query["state"])
        if not link or self._clock.now() >= link.expires_at:
            return _UNKNOWN_LINK
        # A reload shows the first visit's result: its request token is spent.
        if not (link.is_used or link.result.done()):
            link.is_used = True
            self._tasks.start(self._complete(link, query))
        result = await asyncio.shield(link.result)
        if isinstance(result, UserError):
            return Page("bad", "You are not logged in", (str(result),))
        if link.account.session.login is not result:
            return _UNKNOWN_LINK
        who = f"{result.user_name} ({result.user_id}), on profile '{link.account.name}'"
        return Page(
            "good", "You are logged in", (f"{who}, until 06:00 IST.", "You can close this tab.")
        )

    async def _complete(self, link: LoginLink, query: Mapping[str, str]) -> None:
        try:
            if query.get("status") != "success" or not query.get("request_token"):
                raise LoginFailed("The login was cancelled or refused at Kite. Try again.")
            login = await link.account.session.complete_login(query["request_token"])
        except UserError as error:
            if not link.result.done():
                link.result.set_result(error)
                self.failed.emit(link.account, error)
            return
        for each in self._links.values():
            if each.account is link.account and not each.result.done():
                each.result.set_result(login)
