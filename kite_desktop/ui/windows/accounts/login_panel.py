"""Logging a profile in and out, with the remedy for each failure beside it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.callback_server import PortTaken
from kite_desktop.accounts.session import KeysNeeded
from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.base.errors import UserError
from kite_desktop.core import Core
from kite_desktop.ui.widgets import STRETCH, column, row
from kite_desktop.ui.windows.accounts.keys_form import KeysForm
from kite_desktop.ui.windows.controls import action, copy, group, rule
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.settings.port_form import PortForm
from kite_desktop.ui.windows.status_line import StatusLine
from kite_desktop.ui.windows.wording import SAVING

_IN_BROWSER = "Finish logging in on Kite's page in your browser."
_COPIED = "Link copied. Paste it into a browser on this computer within 15 minutes."


class LoginPanel(View):
    def __init__(self, core: Core, profile: str, *more_buttons: QWidget) -> None:
        super().__init__(core)
        self._profile = profile
        self._log_in = action("Log in", self._open_link, "primary", name=f"Log in to {profile}")
        self._copy = action("Copy login link", self._copy_link, name=f"Copy {profile} login link")
        self._log_out = action("Log out", self._end_login, name=f"Log out of {profile}")
        self._edit = action("Edit keys", self._edit_keys, "quiet", name=f"Edit {profile} keys")
        self._status = StatusLine()

        self._port = group(rule(), PortForm(core), spacing=12)
        self._keys = KeysForm(self._save_keys)
        self._save = action("Save keys", self._save_keys, "primary")
        buttons = row(self._save, action("Cancel", self._close_editor), STRETCH)
        self._editor = group(rule(), self._keys, buttons, spacing=12)

        main = row(self._log_in, self._copy, self._log_out, STRETCH, self._edit, *more_buttons)
        self.setLayout(column(main, self._status, self._port, self._editor, spacing=10))
        for hidden in (self._port, self._editor):
            hidden.hide()
        self._edit.setVisible(profile != PRACTICE and not core.profiles.is_fixed)
        self.refresh_on(core.profiles.changed)
        self.listen(core.logins.failed, self._show_failure)

    def take_focus(self) -> None:
        self.refresh()
        if not self._log_in.isHidden():
            self._log_in.setFocus()

    def refresh(self) -> None:
        account = self.core.profiles.accounts.get(self._profile)
        is_in = bool(account and account.session.login)
        can_log_in = not (
            logs_itself_in(self._profile, account) or (account and account.has_no_app)
        )
        self._log_out.setVisible(is_in)
        for each in (self._copy, self._log_in):
            each.setVisible(can_log_in and not is_in)
            each.setEnabled(self._editor.isHidden())  # keys that are not saved yet would not count

    def _open_link(self) -> None:
        self._status.run(partial(self._wait_for_login, in_browser=True))

    def _copy_link(self) -> None:
        self._status.run(partial(self._wait_for_login, in_browser=False))

    async def _wait_for_login(self, *, in_browser: bool) -> str | None:
        account = await self.core.profiles.open(self._profile)
        self._port.hide()
        try:
            if link := await self.core.logins.begin(account):
                if in_browser and await self.core.frontend.open_url(link.url):
                    self._status.say(_IN_BROWSER)
                else:
                    copy(link.url)
                    self._status.say(f"No browser would open. {_COPIED}" if in_browser else _COPIED)
                await link.finished()
        except UserError as error:
            self._show_failure(account, error)
            return None
        return ""

    def _show_failure(self, account: Account, error: UserError) -> None:
        if account.name == self._profile:
            self._status.say(str(error), "bad")
            self._port.setVisible(isinstance(error, PortTaken))
            if isinstance(error, KeysNeeded) and self._editor.isHidden():
                self._edit_keys()
                self._keys.secret.setPlaceholderText("")  # the saved one is not worth keeping

    def _end_login(self) -> None:
        self._status.run(self._log_out_of_kite, self._log_out)

    async def _log_out_of_kite(self) -> None:
        await self._account.session.log_out()

    def _edit_keys(self) -> None:
        self._editor.show()
        self._keys.edit(self._account)
        self.refresh()

    def _save_keys(self) -> None:
        self._status.run(self._store_keys, self._save, saying=SAVING)

    async def _store_keys(self) -> str:
        await self._keys.save_to(self._account)
        self._close_editor()
        return "Keys saved." if self._account.session.login else "Keys saved. Now log in."

    def _close_editor(self) -> None:
        self._edit.setFocus()
        self._keys.secret.clear()
        self._editor.hide()
        self.take_focus()

    @property
    def _account(self) -> Account:
        return self.core.profiles.accounts[self._profile]


def logs_itself_in(profile: str, account: Account | None) -> bool:
    return profile == PRACTICE and not (account and account.session.keys)
