"""Says so when secrets can't be read from the OS keyring, or can't be kept there."""

from kite_desktop.accounts.account import Account
from kite_desktop.core import Core
from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.controls import action, beside, section
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.status_line import StatusLine

_LOCKED = (
    "Your computer's keyring is locked, so your saved keys, logins and limits can't be read. "
    "Trading stays paused until you unlock it."
)
_ABSENT = (
    "This computer has no keyring, so your keys, logins and limits are kept in memory only. "
    "You will have to enter them again after Kite Desktop quits."
)
_LOCAL = "KITE_API_ROOT is set, so this is not Zerodha. The login and limits are in memory only."


class KeyringNotice(View):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._text = label(tone="caution")
        self._button = action("Unlock", self._unlock)
        self._status = StatusLine()
        self._notice = section(beside(self._text, self._button), self._status, role="caution")
        self.setLayout(column(self._notice))
        self.refresh_on(core.profiles.changed)

    def refresh(self) -> None:
        is_locked = bool(self._locked_out())
        in_memory = _LOCAL if self.core.profiles.is_fixed else _ABSENT
        self._text.setText(_LOCKED if is_locked else in_memory)
        self._button.setVisible(is_locked)
        self._notice.setVisible(is_locked or not self.core.vault.in_keyring)

    def _locked_out(self) -> list[Account]:
        return [it for it in self.core.profiles.accounts.values() if it.keyring_fault]

    def _unlock(self) -> None:
        self._status.run(self._read_again, self._button, saying="Waiting for the keyring…")

    async def _read_again(self) -> str:
        for account in self._locked_out():
            await account.unlock()
        return ""
