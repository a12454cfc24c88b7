"""The first screen: a real account, or the practice one."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget

from kite_desktop.core import Core
from kite_desktop.ui.widgets import STRETCH, column, label, row
from kite_desktop.ui.windows.controls import action, beside, section
from kite_desktop.ui.windows.page import scrolling_column
from kite_desktop.ui.windows.settings.system_switches import MenuEntrySwitch
from kite_desktop.ui.windows.status_line import StatusLine
from kite_desktop.ui.windows.wording import NOT_AFFILIATED


class StartStep(QWidget):
    def __init__(
        self,
        core: Core,
        logo: QLabel,
        on_set_up: Callable[[], None],
        on_statements: Callable[[], None],
        on_practise: Callable[[], None],
    ) -> None:
        super().__init__()
        self.status = StatusLine()
        self.set_up = action("Set up my account", on_set_up, "primary")
        title = label("Welcome to Kite Desktop", "title")
        promise = label(
            "Let an AI assistant read your Zerodha account and propose trades.\n"
            "No trade is placed until you approve it.\n"
            "What an assistant reads goes to the company that makes it.",
            "muted",
        )
        small_print = label(NOT_AFFILIATED, "small")
        for centred in (logo, title, promise, small_print):
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choices = row(
            _choice(
                "Use my Zerodha account",
                "Register a free Kite app, log in on Zerodha's page, and connect your assistant.",
                self.set_up,
            ),
            _choice(
                "Look around first",
                "Try an order on a simulated account, with no login and no real money.",
                action("Open the practice account", on_practise),
            ),
            spacing=14,
        )
        choices.setContentsMargins(0, 16, 0, 0)
        without_app = column(
            label("No Kite app?", "strong"),
            label("Ask about past profit, returns and tax from Console's downloads.", "muted"),
            spacing=2,
        )
        statements = section(beside(without_app, action("Start with my statements", on_statements)))
        parts = (
            STRETCH,
            logo,
            title,
            promise,
            choices,
            statements,
            MenuEntrySwitch(core),
            self.status,
            STRETCH,
            small_print,
        )
        self.setLayout(column(scrolling_column(*parts)))


def _choice(title: str, text: str, button: QPushButton) -> QFrame:
    return section(label(title, "heading"), label(text, "muted"), STRETCH, button, spacing=12)
