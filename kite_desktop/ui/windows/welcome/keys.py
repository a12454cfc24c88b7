"""The app's key and secret, and a name for the profile that will hold them."""

from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.accounts.keys_form import KeysForm
from kite_desktop.ui.windows.controls import field, labelled, section
from kite_desktop.ui.windows.welcome.step import Setup, Step
from kite_desktop.ui.windows.wording import SAVING


class KeysStep(Step):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._form = KeysForm(setup.advance)
        self._name = field("Profile name", setup.advance)
        self._name.setText(setup.profile or self.core.profiles.unused_name)
        self._name.setEnabled(not setup.profile)
        note = label("What assistants will call this account. It can't be changed later.", "small")
        self.lay_out(
            "Enter your app's keys",
            "Both are on your app's page at developers.kite.trade. They go into this computer's "
            "keyring, and no assistant is given them.",
            section(self._form, column(labelled(self._name), note, spacing=4), spacing=12),
        )

    def enter(self) -> None:
        if self.setup.profile:
            self._form.edit(self.setup.account)
        else:
            self._form.key.setFocus()

    async def complete(self) -> None:
        self.status.say(SAVING)
        if self.setup.profile:
            await self._form.save_to(self.setup.account)
            return
        key, secret = self._form.key.text(), self._form.secret.text()
        self.setup.profile = (await self.core.profiles.add(self._name.text(), key, secret)).name
        self._form.secret.clear()
        self._name.setEnabled(False)
