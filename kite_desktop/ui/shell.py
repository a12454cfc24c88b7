"""The Qt front end as a whole, and the core's way to reach the person."""

import asyncio
import contextlib
from functools import partial
from typing import TYPE_CHECKING

from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.base.frontend import Notice, Offer
from kite_desktop.base.tasks import Tasks, in_daemon_thread
from kite_desktop.core import Core
from kite_desktop.core.login_reminder import remind_each_morning
from kite_desktop.desktop import browser
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.ui.application import is_under_wayland
from kite_desktop.ui.notifications.notifier import Notifier
from kite_desktop.ui.prompts.approval_queue import ApprovalQueue
from kite_desktop.ui.prompts.offer_dialog import put_offer
from kite_desktop.ui.tray import Commands, Tray

if TYPE_CHECKING:
    from kite_desktop.ui.windows import Windows

_BROWSER_TIMEOUT = 2.0


class Shell:
    """The Qt front end: the tray, notifications, approval dialogs and windows.

    Make it, give it to the core, `attach` that core, and `show_on_launch` once it has started.
    """

    has_display = True

    def __init__(self) -> None:
        self.approvals = ApprovalQueue()
        self._windows: Windows | None = None
        self._tasks = Tasks()
        self._cleanup = contextlib.AsyncExitStack()

    def attach(self, core: Core) -> None:
        self._core = core
        self._commands = Commands(core, self.show_window)
        self.tray = Tray(core, self.approvals, self._commands)
        self._notifier = Notifier(self.tray)
        self._cleanup.callback(self._close_windows)
        for close in (
            self.tray.close,
            self._notifier.close,
            self._commands.close,
            self._tasks.cancel,
        ):
            self._cleanup.push_async_callback(close)
        core.show_requested.connect(self._bring_forward)
        if is_under_wayland():
            self.approvals.opened.connect(self._announce)
            self.approvals.closed.connect(self._notifier.unpin)
        if core.profiles.is_fixed:  # now, so that Kite answers while the core starts
            self._commands.log_in(core.profiles.default)

    async def show_on_launch(self, profile: str | None, in_background: bool) -> None:
        """Show whatever a launch should."""
        core = self._core
        if not core.profiles.is_fixed:
            self._tasks.start(remind_each_morning(core))
        if not in_background:
            self._bring_forward(profile)
        elif profile and not core.profiles.is_fixed:
            self._commands.log_in(profile)
        elif core.profiles.is_first_run:
            self.show_window()

    def show_window(self, page: str | None = None, profile: str | None = None) -> None:
        self._open_windows().show_in_steps(page, profile)

    def notify(self, notice: Notice) -> None:
        profile = notice.log_in_to
        self._notifier.show(notice, partial(self._commands.log_in, profile) if profile else None)

    async def offer(self, offer: Offer) -> bool:
        return await put_offer(offer) is not None

    async def choose(self, offer: Offer) -> str | None:
        return await put_offer(offer)

    async def open_url(self, url: str) -> bool:
        try:
            async with self._core.clock.timeout(_BROWSER_TIMEOUT):
                return await asyncio.wrap_future(in_daemon_thread(partial(browser.open_url, url)))
        except TimeoutError:
            return True  # some browser commands return only when their window closes

    async def aclose(self) -> None:
        await self._cleanup.aclose()

    def _bring_forward(self, profile: str | None) -> None:
        if profile == PRACTICE and not self._core.profiles.is_fixed:
            self._commands.open_practice()
        else:
            self.show_window()

    def _announce(self, approval: Approval) -> None:
        """Notify the person of a new dialog, which Wayland may put behind other windows."""
        notice = Notice("An approval is waiting", approval.entry.shown.headline)
        self._notifier.pin(notice, self.approvals.review)

    def _open_windows(self) -> "Windows":
        if not self._windows:
            from kite_desktop.ui.windows import Windows  # a background start may never need them

            self._windows = Windows(self._core)
            self._windows.review_requested.connect(self.approvals.review)
        return self._windows

    def _close_windows(self) -> None:
        if self._windows:
            self._windows.close()
