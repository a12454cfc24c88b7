"""What the menu and notifications can do. Nothing waits on these, so errors become notices."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Protocol

from PySide6.QtGui import QGuiApplication

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Notice
from kite_desktop.base.tasks import Tasks
from kite_desktop.core import Core
from kite_desktop.trading.own_requests import Planner, ask_person, exit_all
from kite_desktop.trading.proposals.orders.amendments import CancelRequest, propose_cancellation

_SOURCE = "Kite Desktop's tray menu"
_LOGIN_FAILED = "The Kite login could not start"


class ShowWindow(Protocol):
    def __call__(self, page: str | None = ..., profile: str | None = ...) -> None: ...


class Commands:
    """The tray's actions, each run as a background task."""

    def __init__(self, core: Core, show_window: ShowWindow) -> None:
        self.show_window = show_window
        self._core = core
        self._tasks = Tasks()

    def log_in(self, profile: str) -> None:
        self._start(_LOGIN_FAILED, self._log_in, profile)

    def copy_login_link(self, profile: str) -> None:
        self._start(_LOGIN_FAILED, self._copy_login_link, profile)

    def log_out(self, account: Account) -> None:
        self._start("Logging out failed", account.session.log_out)

    def open_practice(self) -> None:
        self.log_in(PRACTICE)
        self.show_window("accounts", PRACTICE)  # where its trial order is

    def pause(self, *accounts: Account) -> None:
        for account in accounts:
            self._start("Paused, but only until Kite Desktop quits", account.policy_store.pause)

    def cancel_order(self, account: Account, order_id: str) -> None:
        planner = partial(propose_cancellation, request=CancelRequest(order_id=order_id))
        self._start("The order was not cancelled", self._ask, account, planner)

    def exit_all(self, account: Account) -> None:
        self._start("Nothing was exited", self._ask, account, exit_all)

    async def close(self) -> None:
        await self._tasks.cancel()

    def _start(self, failure: str, work: Callable[..., Awaitable[object]], *args: object) -> None:
        async def attempt() -> None:
            try:
                await work(*args)
            except UserError as error:
                self._core.frontend.notify(Notice(failure, str(error)))

        self._tasks.start(attempt())

    async def _log_in(self, profile: str) -> None:
        link = await self._core.logins.begin(await self._core.profiles.open(profile))
        if link and not await self._core.frontend.open_url(link.url):
            self._offer_link("No browser could be opened", link.url, profile)

    async def _copy_login_link(self, profile: str) -> None:
        if link := await self._core.logins.begin(await self._core.profiles.open(profile)):
            self._offer_link("Login link copied", link.url, profile)

    def _offer_link(self, title: str, url: str, profile: str) -> None:
        QGuiApplication.clipboard().setText(url)
        body = f"Paste the copied link into a browser on this computer to log in to '{profile}'."
        self._core.frontend.notify(Notice(title, body))

    async def _ask(self, account: Account, planner: Planner) -> None:
        await ask_person(self._core.trading.gate, account, planner, _SOURCE)
