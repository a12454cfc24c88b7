"""What every step of setting up an account has."""

from collections.abc import Callable
from dataclasses import dataclass

from kite_desktop.accounts.account import Account
from kite_desktop.core import Core
from kite_desktop.ui.widgets import STRETCH, Part, column
from kite_desktop.ui.windows.page import View, heading, scrolling_column
from kite_desktop.ui.windows.status_line import StatusLine


@dataclass
class Setup:
    """The state that the steps share."""

    core: Core
    advance: Callable[[], None]
    profile: str = ""  # once it has been added

    @property
    def account(self) -> Account:
        return self.core.profiles.accounts[self.profile]


class Step(View):
    """One screen of the welcome window."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup.core)
        self.setup = setup
        self.status = StatusLine()

    def lay_out(self, title: str, purpose: str, *parts: Part) -> None:
        self.setLayout(
            column(scrolling_column(heading(title, purpose), *parts, self.status, STRETCH))
        )

    def enter(self) -> None:
        """Put the keyboard where the person starts. Otherwise it is on Continue."""

    async def complete(self) -> None:
        """Act on what was entered. A UserError keeps the person on this step."""
