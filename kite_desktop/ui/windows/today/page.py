"""The page itself: reading while it is visible, its states, and passing its buttons to the gate."""

import asyncio
import contextlib
from functools import cached_property, partial

from PySide6.QtGui import QHideEvent

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.credentials import Login
from kite_desktop.accounts.doubts import Figure
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import plain
from kite_desktop.core import Core
from kite_desktop.insights.today import Today, read_today
from kite_desktop.trading.own_requests import Planner, ask_person
from kite_desktop.ui.widgets import STRETCH, column, label
from kite_desktop.ui.windows.controls import action, beside, group, section, tab_in_reading_order
from kite_desktop.ui.windows.keyring_notice import KeyringNotice
from kite_desktop.ui.windows.page import MARGINS, ProfilePage, scrolling_column
from kite_desktop.ui.windows.status_line import StatusLine
from kite_desktop.ui.windows.today.book import Book
from kite_desktop.ui.windows.today.figures import Figures

REFRESH_EVERY = 10.0

_SOURCE = "Kite Desktop's Today page"
_LIST_NAMES = {"gtts": "GTTs"}


class TodayPage(ProfilePage):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.today: Today | None = None
        self._login: Login | None = None  # the one that `today` is being read under
        self._failure: str | None = None  # why the last reading failed
        self._seen: object = None  # the orders' state at the last reading
        self._is_due = asyncio.Event()
        self._reading, self._drawing = StatusLine(), StatusLine()
        self._acting, self._logging_in = StatusLine(), StatusLine()

        self._time = label(role="muted")
        self._again = action("Refresh", self._is_due.set)
        self._absence = label()
        self._log_in = action("Log in", self._start_login, "primary")
        self._no_figures = section(beside(self._absence, self._log_in), self._logging_in)
        self._warning = label(role="warning")
        self._parts = column(spacing=12)
        self._content = group(self._parts)
        self._keyring = KeyringNotice(core)
        # Outside what scrolls, so that the time and a button's outcome are always in view.
        title = beside(label("Today", "title"), self._again, self.picker)
        top = column(title, self._time, self._acting, self._reading, self._drawing, spacing=4)
        top.setContentsMargins(*MARGINS, MARGINS[0], 10)
        parts = (self._keyring, self._no_figures, self._warning, self._content, STRETCH)
        self.setLayout(column(top, scrolling_column(*parts, margins=(MARGINS[0], 4)), spacing=0))
        self._content.hide()
        self.refresh_on(core.profiles.changed, core.trading.gate.changed)
        self.refresh_on(core.trading.journal.changed)

    def refresh(self) -> None:
        account = self._account
        login = account.session.login if account else None
        if login is not self._login:
            self._reading.cancel()
            self._acting.say()
            self._login, self.today, self._failure = login, None, None
        if account and login and not self._reading.is_busy:
            self._reading.run(partial(self._keep_reading, account))
        elif account and self._seen != self._progress(account):
            self._is_due.set()
        self._redraw()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._reading.cancel()
        self._drawing.cancel()

    @property
    def _account(self) -> Account | None:
        return self.core.profiles.accounts.get(self.profile)

    # These two are made when first drawn, so that opening the page is not one long stall.

    @cached_property
    def _figures(self) -> Figures:
        self._parts.addWidget(figures := Figures())
        return figures

    @cached_property
    def _book(self) -> Book:
        self._parts.addWidget(book := Book(self._propose, self._redraw))
        return book

    async def _keep_reading(self, account: Account) -> None:
        while True:
            self._is_due.clear()
            # An approval's own readings have first call on Kite's rate limit.
            if not (self.today and self._is_approving(account)):
                self._seen = self._progress(account)
                try:
                    self.today, self._failure = await read_today(account), None
                except UserError as error:
                    self._failure = str(error)
                self._redraw()
            with contextlib.suppress(TimeoutError):
                async with account.clock.timeout(REFRESH_EVERY):
                    await self._is_due.wait()

    def _is_approving(self, account: Account) -> bool:
        active = self.core.trading.gate.active.values()
        return any(it.account is account and not it.reported.is_set() for it in active)

    def _progress(self, account: Account) -> object:
        """It changes as approvals end and their orders fill, which is when to read again."""
        entries = self.core.trading.journal.open_entries.values()
        summaries = [it.summary for it in entries if it.profile == account.name]
        return summaries, self._is_approving(account)

    def _redraw(self) -> None:
        self._drawing.run(self._draw)

    async def _draw(self) -> None:
        account, today = self._account, self.today
        self._again.setVisible(self._login is not None)
        self._keyring.setVisible(bool(account and account.keyring_fault))
        self._no_figures.setVisible(today is None)
        self._log_in.setVisible(not (self._login or (account and account.has_no_app)))
        self._absence.setText(self._why_no_figures(account))
        notes = ["Practice account, with made-up money"] * bool(account and account.is_practice)
        notes += [f"As of {today.read_at:%H:%M:%S} IST, at Kite's last prices"] if today else []
        self._time.setText(" · ".join(notes))
        warnings = self._warnings(account, today) if account and today else []
        self._warning.setText("\n".join(warnings))
        self._warning.setVisible(bool(warnings))
        self._content.setVisible(today is not None)
        if account and today:
            self._figures.show_today(account, today)
            await asyncio.sleep(0)
            book = self._book
            await asyncio.sleep(0)
            await book.show_today(today)
            await asyncio.sleep(0)
            tab_in_reading_order(self)

    def _why_no_figures(self, account: Account | None) -> str:
        if self._failure:
            return f"Kite could not be read. {plain(self._failure, 400)}"
        if self._login:
            return "Reading your account…"
        if account and account.has_no_app:
            return "This profile has no Kite app, so it has no live figures. Add one in Accounts."
        return "Log in to see your funds, positions, open orders and holdings."

    def _warnings(self, account: Account, today: Today) -> list[str]:
        store, stale = account.policy_store, "These figures are old: Kite could not be read."
        warnings = [
            *([f"{stale} {self._failure}"] if self._failure else []),
            *([str(store.exits_only)] if store.exits_only else []),
            *(["This profile is read-only, so nothing can be sent."] * store.policy.read_only),
            *(f"{_LIST_NAMES.get(it, it.capitalize())}: {why}" for it, why in today.gaps.items()),
            *account.doubts.about(*Figure),
        ]
        return [plain(warning, 400) for warning in warnings]

    def _propose(self, planner: Planner) -> None:
        if account := self._account:
            self._acting.run(partial(self._ask, account, planner), saying="Working it out…")

    async def _ask(self, account: Account, planner: Planner) -> None:
        try:
            entry = await ask_person(self.core.trading.gate, account, planner, _SOURCE)
        finally:
            self._is_due.set()
        if entry.decision != "approved":
            self._acting.say("Nothing was sent.")
        elif any(attempt.went_wrong for attempt in entry.attempts):
            raise UserError(f"Not all of it happened. {entry.summary}")
        elif entry.is_unsettled:
            self._acting.say(f"{entry.shown.headline}: finish it on Kite's page.", "caution")
        else:
            self._acting.say(f"Sent: {entry.shown.headline}.", "good")

    def _start_login(self) -> None:
        self._logging_in.run(self._open_login_page, self._log_in)

    async def _open_login_page(self) -> str:
        link = await self.core.log_in(await self.open_account())
        return "Finish logging in in your browser. If none opened, use Accounts." if link else ""
