"""A Kite app's key and secret. A stored secret is never put back on screen."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.credentials import AppKeys
from kite_desktop.ui.widgets import column
from kite_desktop.ui.windows.controls import field, labelled


class KeysForm(QWidget):
    def __init__(self, on_enter: Callable[[], None]) -> None:
        super().__init__()
        self.key = field("API key", self._go_to_secret)
        self.secret = field("API secret", on_enter, is_secret=True)
        self.setLayout(column(labelled(self.key), labelled(self.secret), spacing=12))

    def edit(self, account: Account) -> None:
        keys = account.session.keys
        self.key.setText(keys.api_key if keys else "")
        self.secret.clear()
        self.secret.setPlaceholderText("Leave blank to keep the saved one" if keys else "")
        (self.secret if keys else self.key).setFocus()

    async def save_to(self, account: Account) -> None:
        """Store the typed keys for the account. Raises UserError."""
        await account.unlock()
        saved = account.session.keys
        secret = self.secret.text() or (saved.api_secret if saved else "")
        await account.session.set_keys(AppKeys.from_typed(self.key.text(), secret))
        self.secret.clear()

    def _go_to_secret(self) -> None:
        self.secret.setFocus()
