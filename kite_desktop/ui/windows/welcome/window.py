"""From nothing to a connected assistant, a step at a time."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QProgressBar, QStackedWidget

from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.core import Core
from kite_desktop.ui.widgets import STRETCH, column, label, panel, row
from kite_desktop.ui.windows.base_window import Window
from kite_desktop.ui.windows.controls import action, group, restyle
from kite_desktop.ui.windows.page import MARGINS
from kite_desktop.ui.windows.settings.saving import save_setting
from kite_desktop.ui.windows.welcome.address import AddressStep
from kite_desktop.ui.windows.welcome.connect import ConnectStep
from kite_desktop.ui.windows.welcome.keys import KeysStep
from kite_desktop.ui.windows.welcome.limits import LimitsStep
from kite_desktop.ui.windows.welcome.login import LogInStep
from kite_desktop.ui.windows.welcome.register import RegisterStep
from kite_desktop.ui.windows.welcome.start import StartStep
from kite_desktop.ui.windows.welcome.step import Setup, Step

_STEPS: tuple[type[Step], ...] = (
    RegisterStep,
    KeysStep,
    AddressStep,
    LogInStep,
    LimitsStep,
    ConnectStep,
)


class WelcomeWindow(Window):
    def __init__(
        self, core: Core, on_done: Callable[[str], None], *, is_first_run: bool, profile: str = ""
    ) -> None:
        """`on_done` gets the profile to go on with."""
        title = "Welcome to Kite Desktop" if is_first_run else "Add a Kite account"
        super().__init__(core, title, QSize(700, 620), QSize(580, 440))
        self._on_done = on_done
        self._is_first_run = is_first_run
        self._setup = Setup(core, self._advance, profile)
        self._steps: list[Step] = []  # those reached so far
        self._position = 0

        self._start = StartStep(
            core, self.logo(56), self._begin, self._use_statements, self._practise
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self._start)
        self._progress = QProgressBar(maximum=len(_STEPS), textVisible=False)
        self._progress.setAccessibleName("Progress")
        self._count = label(role="muted", wrap=False)
        self._back = action("Back", self._go_back)
        self._next = action("Continue", self._advance, "primary")
        buttons = panel(
            row(self._count, STRETCH, self._back, self._next), "footer", (MARGINS[0], 12)
        )
        self._footer = group(self._progress, buttons, spacing=0)
        self.setLayout(column(self._stack, self._footer, spacing=0))
        self.refresh_on(core.profiles.changed)
        if is_first_run:
            self._show_start()
        else:
            self._begin()

    def refresh(self) -> None:
        account = self.core.profiles.accounts.get(self._setup.profile)
        if self._setup.profile and not account:
            self.close()  # it was removed in the main window
        step, was = _STEPS[self._position], self._next.text()
        is_skipping = step is LogInStep and not (account and account.session.login)
        text = "Finish" if step is ConnectStep else "Log in later" if is_skipping else "Continue"
        self._next.setText(text)
        restyle(self._next, role="" if is_skipping else "primary")
        if step is LogInStep and (was, text) == ("Log in later", "Continue"):
            self._next.setFocus()

    def _show_start(self) -> None:
        self._stack.setCurrentWidget(self._start)
        self._footer.hide()
        self._start.set_up.setFocus()

    def _begin(self) -> None:
        self._go_to(0)

    def _use_statements(self) -> None:
        if not self._start.status.is_busy:
            self._start.status.run(self._add_profile_without_keys)

    async def _add_profile_without_keys(self) -> None:
        profiles = self.core.profiles
        self._on_done((await profiles.add_without_keys(profiles.unused_name)).name)

    def _practise(self) -> None:
        self._start.status.run(self._open_practice)

    async def _open_practice(self) -> None:
        await save_setting(self.core.settings, "welcomed", True)
        self._on_done(PRACTICE)

    def _go_to(self, position: int) -> None:
        if position == len(self._steps):
            self._steps.append(_STEPS[position](self._setup))
            self._stack.addWidget(self._steps[position])
        self._position = position
        self._stack.setCurrentIndex(position + 1)
        self._progress.setValue(position + 1)
        self._count.setText(f"Step {position + 1} of {len(_STEPS)}")
        self._back.setVisible(position > 0 or self._is_first_run)
        self._footer.show()
        self.refresh()
        self._next.setFocus()
        self._steps[position].enter()

    def _go_back(self) -> None:
        if self._position:
            self._go_to(self._position - 1)
        else:
            self._show_start()

    def _advance(self) -> None:
        if self._next.isEnabled():
            self._steps[self._position].status.run(self._complete_step, self._back, self._next)

    async def _complete_step(self) -> str:
        await self._steps[self._position].complete()
        if self._position + 1 < len(_STEPS):
            for button in (self._back, self._next):
                button.setEnabled(True)  # so that it can take the keyboard
            self._go_to(self._position + 1)
        else:
            self._on_done(self._setup.profile)
        return ""
