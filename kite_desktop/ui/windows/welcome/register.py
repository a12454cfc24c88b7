"""Registering a Kite app, which Zerodha asks each person to do for themselves."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout

from kite_desktop.ui.widgets import STRETCH, Part, column, label, row
from kite_desktop.ui.windows.controls import Copyable, rule, section
from kite_desktop.ui.windows.link_button import LinkButton
from kite_desktop.ui.windows.welcome.step import Setup, Step

_CONSOLE = "developers.kite.trade"
_PLANS = (
    "Personal, which is free and covers your portfolio and orders. Connect, at ₹500 a month, "
    "adds live prices and charts."
)


class RegisterStep(Step):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._open = LinkButton(self.core, f"Open {_CONSOLE}", f"https://{_CONSOLE}", self.status)
        self._url = Copyable("Redirect URL")
        self.lay_out(
            "Register a Kite app",
            "Zerodha gives each person their own keys. You do this only once.",
            section(
                _numbered(1, "Sign up on Zerodha's developer site", row(self._open, STRETCH)),
                rule(),
                _numbered(2, "Create a new app, and fill in its form", self._build_form()),
                spacing=14,
            ),
        )

    def enter(self) -> None:
        self._url.set_value(self.core.logins.callback_server.redirect_url)
        self._open.setFocus()

    def _build_form(self) -> QGridLayout:
        answers = {
            "Type": label(_PLANS),
            "App name": label("Anything, such as Kite Desktop"),
            "Zerodha Client ID": label("The user ID that you log in to Kite with"),
            "Redirect URL": self._url,
            "Postback URL": label("Leave it empty"),
            "Description": label("Anything, such as Personal use"),
        }
        form = QGridLayout()
        form.setSpacing(12)
        form.setColumnStretch(1, 1)
        for line, (name, answer) in enumerate(answers.items()):
            form.addWidget(label(name, "muted", wrap=False), line, 0)
            form.addWidget(answer, line, 1)
        return form


def _numbered(number: int, title: str, detail: Part) -> QHBoxLayout:
    badge = label(str(number), "number", wrap=False)
    badge.setFixedSize(24, 24)
    badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
    instruction = label(title, "strong")
    instruction.setMinimumHeight(24)
    layout = row(badge, column(instruction, detail, spacing=6), spacing=12)
    layout.setAlignment(badge, Qt.AlignmentFlag.AlignTop)
    return layout
