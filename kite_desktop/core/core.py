"""The whole app but its windows. The tray runs one; so can a program or a test, without Qt."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import anyio
import anyio.lowlevel

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.login import LoginLink, Logins
from kite_desktop.accounts.profiles import Profiles
from kite_desktop.accounts.settings import Settings
from kite_desktop.accounts.vault import Keyring, Vault, system_keyring
from kite_desktop.accounts.venues import ZERODHA, LocalKite, Roots, Venues
from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, HeadlessFrontend, Notice
from kite_desktop.base.signals import Signal
from kite_desktop.broker.rate_limiter import KITE_LIMITS, Limits
from kite_desktop.core.alert_watch import AlertWatch
from kite_desktop.core.candle_refresh import CandleRefresh
from kite_desktop.core.socket_requests import SocketRequests
from kite_desktop.doctor.assumptions.monitor import AssumptionMonitor
from kite_desktop.doctor.with_tray import Doctor
from kite_desktop.history.recorder import Recorder
from kite_desktop.history.service import History
from kite_desktop.link.listener import Listener
from kite_desktop.server.call import Services
from kite_desktop.server.mcp_server import McpServer
from kite_desktop.trading.approval.approval import Approval, Approver, Consent
from kite_desktop.trading.errors import no_display
from kite_desktop.trading.service import Trading


class HeadlessApprover:
    """The approver where there is no display. It refuses every trade."""

    channel: Literal["dialog"] = "dialog"

    async def ask(self, approval: Approval) -> Consent:
        raise no_display()


class Core:
    """The app's parts, wired together: accounts, trading, the MCP server and the socket."""

    def __init__(
        self,
        folder: Path,
        frontend: Frontend | None = None,
        dialog: Approver | None = None,
        *,
        local_kite: LocalKite | None = None,
        clock: Clock | None = None,
        open_keyring: Callable[[], Keyring | None] = system_keyring,
        limits: Limits = KITE_LIMITS,
        zerodha: Roots = ZERODHA,
    ) -> None:
        """Build the parts, on a running loop. Raises UserError if the settings can't be read."""
        self.folder = folder
        self.clock = clock or Clock()
        self.frontend = frontend or HeadlessFrontend()
        self.show_requested: Signal[[str | None]] = Signal()  # with the profile to show, if any
        self.quit_requested: Signal[[]] = Signal()

        self.settings = Settings.load(folder)
        # Beside another Kite the keyring is left alone, so stored secrets only ever go to Zerodha.
        self.vault = Vault(str(folder), (lambda: None) if local_kite else open_keyring)
        self.logins = Logins(self.settings, self.clock)
        callbacks = self.logins.callback_server
        self.venues = Venues(
            folder, self.clock, lambda: callbacks.redirect_url, local_kite, zerodha
        )
        self.profiles = Profiles(
            self.settings, self.venues, self.vault, self.clock, limits, is_fixed=bool(local_kite)
        )
        self._recorder = Recorder(folder)
        self.history = History(folder, self._recorder)
        self.trading = Trading(
            folder, self.clock, self.frontend, dialog or HeadlessApprover(), callbacks, self.history
        )
        self.mcp_server = McpServer(
            Services(self.profiles, self.trading, self._recorder, self.history)
        )
        self._alert_watch = AlertWatch(folder, self.trading.journal, self.frontend)
        self._candle_refresh = CandleRefresh()
        self._assumptions = AssumptionMonitor(folder, self.frontend)
        self.doctor = Doctor(
            folder,
            self.frontend,
            self.vault,
            callbacks,
            self.profiles,
            self.trading,
            self._assumptions,
        )
        requests = SocketRequests(
            self.frontend,
            self.vault,
            self.profiles,
            self.trading,
            self.mcp_server,
            self.doctor,
            self.history,
            self.log_in,
            self.show_requested,
            self.quit_requested,
        )
        self._listener = Listener(folder, requests.serve, self.clock)

        self.profiles.opened.connect(self._watch)
        self.trading.follower.ended_with_fills.connect(self._recorder.note_fills)
        self.logins.failed.connect(self._report_failed_login)

    async def start(self) -> None:
        """Open the profiles and the socket. Hold `link.instance.claim(folder)` first."""
        # This loads anyio's backend, for which the first request to Kite would hold the loop.
        await anyio.lowlevel.checkpoint()
        for name in [self.profiles.default] if self.profiles.is_fixed else self.settings.profiles:
            await self.profiles.open(name)
        self.trading.start()
        await self.mcp_server.load_tools()  # while the logins wait for the keyring, or for Kite
        await self._listener.start()

    async def close(self) -> None:
        await self.trading.gate.close()  # first, so that clients hear how their writes ended
        await self.mcp_server.finish_calls()
        await self._listener.close()
        await self._alert_watch.close()
        await self._candle_refresh.close()
        await self._assumptions.close()
        await self.trading.close()
        await self.history.close()
        await self._recorder.close()
        await self.logins.close()
        await self.profiles.close()
        await self.venues.close()
        self.vault.close()

    async def log_in(self, account: Account) -> LoginLink | None:
        """Open Kite's login page. None if it is logged in already. Raises UserError."""
        if link := await self.logins.begin(account):
            await self.frontend.open_url(link.url)
        return link

    def _watch(self, account: Account) -> None:
        self.trading.watch(account)
        self._recorder.watch(account)
        self._alert_watch.watch(account)
        self._candle_refresh.watch(account)
        self._assumptions.watch(account)
        account.login_needed.connect(self._prompt_for_login)
        account.kite.token_refused.connect(account.prompt_for_login)

    def _prompt_for_login(self, account: Account) -> None:
        body = (
            account.keyring_fault
            or f"An assistant needs profile '{account.name}'. Click to log in."
        )
        self.frontend.notify(Notice("Log in to Kite", body, log_in_to=account.name))

    def _report_failed_login(self, _account: Account, error: UserError) -> None:
        self.frontend.notify(Notice("The Kite login failed", str(error)))
