"""The first login."""

from kite_desktop.ui.widgets import label
from kite_desktop.ui.windows.accounts.card import describe_login
from kite_desktop.ui.windows.accounts.login_panel import LoginPanel
from kite_desktop.ui.windows.controls import restyle, section
from kite_desktop.ui.windows.keyring_notice import KeyringNotice
from kite_desktop.ui.windows.settings.system_switches import StartAtLogin
from kite_desktop.ui.windows.welcome.step import Setup, Step

_STUCK = (
    "If Kite's page says that the API key is invalid, choose Edit keys. If it doesn't come back "
    "to Kite Desktop, go back and check your app's redirect URL."
)


class LogInStep(Step):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._who = label(role="strong")
        self._panel = LoginPanel(self.core, setup.profile)
        self._advice = label(_STUCK, "small")
        self.lay_out(
            "Log in to Kite",
            "You log in on Zerodha's own page, once each day. Kite Desktop never sees your "
            "password or your TOTP.",
            section(self._who, self._panel, self._advice, spacing=12),
            section(StartAtLogin(self.core)),
            KeyringNotice(self.core),
        )
        self.refresh_on(self.core.profiles.changed)

    def enter(self) -> None:
        self._panel.take_focus()

    def refresh(self) -> None:
        if account := self.core.profiles.accounts.get(self.setup.profile):
            self._who.setText(describe_login(account.name, account))
            restyle(self._who, tone="good" if account.session.login else "")
            self._advice.setVisible(not account.session.login)
