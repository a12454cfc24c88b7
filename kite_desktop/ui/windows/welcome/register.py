"""Registering a Kite app, which Zerodha asks each person to do for themselves."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout

from kite_desktop.base.errors import UserError
from kite_desktop.ui.widgets import STRETCH, Part, column, label, row
from kite_desktop.ui.windows.controls import Copyable, action, rule, section
from kite_desktop.ui.windows.welcome.step import Setup, Step

_CONSOLE = "developers.kite.trade"


class RegisterStep(Step):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._open = action(f"Open {_CONSOLE}", self._open_console)
        self._url = Copyable("Redirect URL")
        plans = (
            "Personal is free and covers your portfolio and orders. "
            "Connect, at ₹500 a month, adds live prices and charts."
        )
        self.lay_out(
            "Register a Kite app",
            "Zerodha gives each person their own keys. You do this only once.",
            section(
                _numbered(1, "Sign up on Zerodha's developer site", row(self._open, STRETCH)),
                rule(),
                _numbered(2, "Create an app for your Zerodha client ID", label(plans, "muted")),
                rule(),
                _numbered(3, "Give it exactly this redirect URL", self._url),
                spacing=14,
            ),
        )

    def enter(self) -> None:
        self._url.set_value(self.core.logins.callback_server.redirect_url)
        self._open.setFocus()

    def _open_console(self) -> None:
        self.status.run(self._browse, self._open)

    async def _browse(self) -> None:
        if not await self.core.frontend.open_url(f"https://{_CONSOLE}"):
            raise UserError(f"No browser would open. Go to {_CONSOLE} in yours.")


def _numbered(number: int, title: str, detail: Part) -> QHBoxLayout:
    badge = label(str(number), "number", wrap=False)
    badge.setFixedSize(24, 24)
    badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
    instruction = label(title, "strong")
    instruction.setMinimumHeight(24)
    layout = row(badge, column(instruction, detail, spacing=6), spacing=12)
    layout.setAlignment(badge, Qt.AlignmentFlag.AlignTop)
    return layout
