"""The port that Kite sends a login to, and the redirect URL that goes with it."""

import re

from kite_desktop.accounts.callback_server import PortTaken, bind
from kite_desktop.base.errors import InvalidInput
from kite_desktop.core import Core
from kite_desktop.ui.widgets import STRETCH, column, label
from kite_desktop.ui.windows.controls import Copyable, action, field, labelled
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.settings.saving import save_setting
from kite_desktop.ui.windows.status_line import StatusLine


class PortForm(View):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._port = field("Port", self._change)
        self._port.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 10))
        self._button = action("Change port", self._change)
        self._url = Copyable("Redirect URL")
        self._status = StatusLine()
        url = column(label("Redirect URL", "strong"), self._url, spacing=4)
        port = labelled(self._port, self._button, STRETCH)
        self.setLayout(column(url, port, self._status, spacing=10))

    def refresh(self) -> None:
        self._port.setText(str(self.core.settings.callback_port))
        self._url.set_value(self.core.logins.callback_server.redirect_url)

    def _change(self) -> None:
        self._status.run(self._save, self._button)

    async def _save(self) -> str:
        typed = self._port.text().strip()
        if not (re.fullmatch(r"\d{4,5}", typed) and 1024 <= (port := int(typed)) <= 65535):
            raise InvalidInput("A port is a whole number from 1024 to 65535, such as 21102.")
        if port == self.core.settings.callback_port:
            self.refresh()
            raise InvalidInput("That is the current port. To change it, type another one.")
        await save_setting(self.core.settings, "callback_port", port)
        self.refresh()
        if not self.core.logins.callback_server.is_listening:
            try:
                bind(port).close()
            except PortTaken:
                raise PortTaken(f"Saved, but another program is using port {port}.") from None
        return "Saved. Put the new redirect URL in your app at developers.kite.trade, then log in."
