"""Whether orders can go straight to Kite, which takes them only from a whitelisted address."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QRadioButton

from kite_desktop.ui.windows.controls import explained, section
from kite_desktop.ui.windows.welcome.step import Setup, Step


class AddressStep(Step):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._unsure, self._no, self._yes = map(QRadioButton, ("I'm not sure", "No", "Yes"))
        self._unsure.setChecked(True)
        self.lay_out(
            "Do you have a static IP address?",
            "Kite takes orders from apps only at a fixed internet address, which most homes "
            "don't have. Reading your account works from anywhere.",
            section(
                explained(
                    self._unsure,
                    "Kite Desktop tries to send each order that you approve. If Kite refuses "
                    "your address, it offers to finish the order on Kite's own page.",
                ),
                explained(
                    self._no,
                    "Each order that you approve opens on Kite's own page, already filled in, "
                    "and you place it there.",
                ),
                explained(
                    self._yes,
                    "Approved orders go straight to Kite. Add the address at "
                    "developers.kite.trade, under Profile, IP Whitelist.",
                ),
                spacing=14,
            ),
        )

    def enter(self) -> None:
        next(it for it in (self._unsure, self._no, self._yes) if it.isChecked()).setFocus()

    async def complete(self) -> None:
        account = self.setup.account
        answer = {"static_ip": not self._no.isChecked()}
        await account.set_route(account.route.model_copy(update=answer))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.setup.advance()
        else:
            super().keyPressEvent(event)
