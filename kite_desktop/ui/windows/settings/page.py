"""Preferences. Nothing here loosens a limit."""

from functools import partial

from kite_desktop import __version__
from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.core import Core
from kite_desktop.core.logs import LOG_FILE
from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.controls import (
    Copyable,
    action,
    beside,
    check_box,
    explained,
    section,
    tab_in_reading_order,
)
from kite_desktop.ui.windows.keyring_notice import KeyringNotice
from kite_desktop.ui.windows.page import Page, heading
from kite_desktop.ui.windows.settings.port_form import PortForm
from kite_desktop.ui.windows.settings.route_form import RouteForm
from kite_desktop.ui.windows.settings.saving import save_setting
from kite_desktop.ui.windows.settings.system_switches import MenuEntrySwitch, StartAtLogin
from kite_desktop.ui.windows.status_line import StatusLine, discard
from kite_desktop.ui.windows.wording import NOT_AFFILIATED


class SettingsPage(Page):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._reminder = check_box("Remind me to log in to Kite", self._toggle)
        self._amounts = check_box("Show amounts in the tray menu", self._toggle)
        self._boxes = {"morning_reminder": self._reminder, "show_amounts_in_menu": self._amounts}
        self._saving, self._opening = StatusLine(), StatusLine()
        self._forms: dict[Account, RouteForm] = {}  # a removed profile's name can come back
        self._routes = column(spacing=12)
        folder = Copyable("Log folder")
        folder.set_value(str(core.folder))
        self.lay_out(
            heading("Settings", f"Version {__version__}. {NOT_AFFILIATED}"),
            KeyringNotice(core),
            section(
                label("Every day", "heading"),
                StartAtLogin(core),
                MenuEntrySwitch(core),
                explained(self._reminder, "One quiet notification on weekday mornings."),
                explained(self._amounts, "Your funds and the day's profit or loss."),
                self._saving,
            ),
            section(
                label("Login", "heading"),
                label("Your Kite app must have exactly this redirect URL.", "muted"),
                PortForm(core),
            ),
            self._routes,
            section(
                label("Log", "heading"),
                label(f"{LOG_FILE} is in this folder. It holds no secrets.", "muted"),
                beside(folder, action("Open folder", self._open_folder)),
                self._opening,
            ),
        )
        self.refresh_on(core.profiles.changed)

    def refresh(self) -> None:
        for name, box in self._boxes.items():
            box.setChecked(getattr(self.core.settings, name))
        accounts = [it for it in self.core.profiles.accounts.values() if not it.venue.keys]
        for account in self._forms.keys() - accounts:
            discard(self._forms.pop(account))
        for account in accounts:
            if account not in self._forms:
                self._forms[account] = RouteForm(self.core, account)
                self._routes.addWidget(self._forms[account])
                tab_in_reading_order(self)

    def _toggle(self) -> None:
        # Read now: a refresh may put the boxes back before the work starts.
        choices = {name: box.isChecked() for name, box in self._boxes.items()}
        self._saving.run(partial(self._save, choices), *self._boxes.values())

    async def _save(self, choices: dict[str, bool]) -> None:
        try:
            for name, is_on in choices.items():
                if is_on != getattr(self.core.settings, name):
                    await save_setting(self.core.settings, name, is_on)
        finally:
            self.refresh_in(0)

    def _open_folder(self) -> None:
        self._opening.run(self._show_folder)

    async def _show_folder(self) -> None:
        if not await self.core.frontend.open_url(self.core.folder.as_uri()):
            raise UserError("No program would open it. Copy the folder's name instead.")
