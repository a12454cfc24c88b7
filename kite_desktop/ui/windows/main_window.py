"""The pages, and all that the tray menu offers in a hurry: there may be no tray."""

import asyncio
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pkgutil import resolve_name

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QListWidget, QStackedWidget

from kite_desktop.base.text import counted
from kite_desktop.core import Core
from kite_desktop.ui.widgets import STRETCH, column, label, panel, row
from kite_desktop.ui.windows.base_window import Window
from kite_desktop.ui.windows.controls import action, beside
from kite_desktop.ui.windows.page import MARGINS, Page
from kite_desktop.ui.windows.status_line import StatusLine

# By name, since importing them all at once would hold the GUI thread for several frames.
_PAGES = {
    "today": "today.page:TodayPage",
    "accounts": "accounts.page:AccountsPage",
    "clients": "clients.page:ClientsPage",
    "limits": "limits:LimitsPage",
    "activity": "activity.page:ActivityPage",
    "history": "history.page:HistoryPage",
    "settings": "settings.page:SettingsPage",
    "doctor": "doctor:DoctorPage",
}
_SLOW_IMPORTS = {"clients": "kite_desktop.desktop.clients"}  # free of Qt, so a thread can load them


class MainWindow(Window):
    def __init__(
        self, core: Core, on_review: Callable[[], None], on_add_account: Callable[[str], None]
    ) -> None:
        super().__init__(core, "Kite Desktop", QSize(980, 700), QSize(820, 500))
        self._arguments: dict[str, list[object]] = {
            "accounts": [on_add_account],
            "doctor": [self.navigate_to],
        }
        self._names = list(_PAGES)
        self.pages: dict[str, Page] = {}  # those built so far
        self._on_review = on_review

        self._stack, self._opening = QStackedWidget(), StatusLine()
        self._waiting = label(role="strong")
        review = action("Review", self._review, "primary")
        review.setToolTip("Ctrl+R")
        review.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # it soon goes, and the focus with it
        self._strip = panel(beside(self._waiting, review), "strip", (MARGINS[0], 8))
        content = column(self._strip, self._opening, self._stack, spacing=0)
        content.setStretchFactor(self._stack, 1)
        self._sidebar = self._build_sidebar()
        self.setLayout(row(self._sidebar, content, spacing=0))

        self.bind("Ctrl+R", self._review)
        self.refresh_on(core.profiles.changed, core.trading.gate.changed)

    async def prepare(self, page: str) -> None:
        """Build a page out of sight, a step at a time. It is otherwise built when it is shown."""
        if page not in self.pages:
            if page in _SLOW_IMPORTS:
                await asyncio.to_thread(import_module, _SLOW_IMPORTS[page])
            for step in (_page_class, self._page, self._add_page):
                await asyncio.sleep(0)
                step(page)
            await asyncio.sleep(0)

    def navigate_to(self, page: str, profile: str | None = None) -> None:
        self._turn_to(page)
        self._list.setCurrentRow(self._names.index(page))
        self._list.setFocus()
        if profile in self.core.profiles.names:
            self.pages[page].select_profile(profile)

    def refresh(self) -> None:
        waiting = len(self.core.trading.gate.pending)
        self._waiting.setText(f"{counted(waiting, 'approval')} waiting")
        self._strip.setVisible(waiting > 0)
        paused, is_all = self._paused_profiles(), self._is_all_paused
        self._paused.setText("Trading is paused" if is_all else f"Paused: {', '.join(paused)}")
        self._paused.setVisible(bool(paused))
        text = "Resume in Limits" if is_all else "Pause trading"
        self._pause.setAccessibleName(text)
        self._pause.setText(text.split()[0] if self._is_cramped else text)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        """On a small screen the sidebar gives way, so that the pages keep their width."""
        letter, margin = self.fontMetrics().averageCharWidth(), 4 if self._is_cramped else 12
        self._sidebar.setFixedWidth(letter * 10 + 36 if self._is_cramped else letter * 20 + 64)
        self._sidebar_parts.setContentsMargins(margin, margin, margin, margin)
        self._brand.setHidden(self._is_cramped)
        self.refresh()

    @property
    def _is_cramped(self) -> bool:
        return self.width() < self.comfortable_width

    def keyPressEvent(self, event: QKeyEvent) -> None:
        position = event.key() - Qt.Key.Key_1
        has_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if has_control and 0 <= position < len(self._names):
            self._list.setCurrentRow(position)
            self._list.setFocus()
        else:
            super().keyPressEvent(event)

    def _build_sidebar(self) -> QFrame:
        self._list = QListWidget()
        self._list.setAccessibleName("Pages")
        self._list.setProperty("role", "pages")
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.ensurePolished()  # or the rows are laid out without their padding
        self._list.addItems([name.capitalize() for name in self._names])
        self._list.currentRowChanged.connect(self._show_page)
        self._paused = label(role="warning")
        self._pause = action("Pause trading", self._pause_or_resume)
        self._pausing = StatusLine()
        brand = row(self.logo(26), label("Kite Desktop", "heading", wrap=False), STRETCH)
        self._brand = panel(brand, margins=(6, 11))
        self._quit = action("Quit", self.quit, "quiet")
        parts = (self._brand, self._list, self._paused, self._pausing, self._pause, self._quit)
        self._sidebar_parts = column(*parts, spacing=6)
        return panel(self._sidebar_parts, "sidebar")

    def _show_page(self, position: int) -> None:
        self._opening.cancel()
        if (name := self._names[position]) in self.pages:
            self._turn_to(name)
        else:
            self._opening.run(partial(self._open_page, name))

    async def _open_page(self, name: str) -> None:
        await self.prepare(name)
        self._turn_to(name)

    def _turn_to(self, name: str) -> None:
        self._add_page(name)
        self._stack.setCurrentWidget(self.pages[name])

    def _add_page(self, name: str) -> None:
        if self._stack.indexOf(page := self._page(name)) < 0:
            self._stack.addWidget(page)
            page.ensurePolished()

    def _page(self, name: str) -> Page:
        if name not in self.pages:
            self.pages[name] = _page_class(name)(self.core, *self._arguments.get(name, ()))
        return self.pages[name]

    def _review(self) -> None:
        self._on_review()

    def _paused_profiles(self) -> list[str]:
        accounts = self.core.profiles.accounts
        return [name for name in accounts if accounts[name].policy_store.policy.paused]

    @property
    def _is_all_paused(self) -> bool:
        return 0 < len(self._paused_profiles()) == len(self.core.profiles.accounts)

    def _pause_or_resume(self) -> None:
        if self._is_all_paused:
            paused, default = self._paused_profiles(), self.core.profiles.default
            self.navigate_to("limits", default if default in paused else paused[0])
        else:
            self._pausing.run(self._pause_all)

    async def _pause_all(self) -> None:
        await self.core.profiles.open()
        accounts = self.core.profiles.accounts.values()
        await asyncio.gather(*(account.policy_store.pause() for account in accounts))


def _page_class(name: str) -> Callable[..., Page]:
    found: type[Page] = resolve_name(f"{__package__}.{_PAGES[name]}")
    return found
