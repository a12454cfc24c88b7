"""Which assistants' apps can reach the accounts."""

from kite_desktop.core import Core
from kite_desktop.ui.windows.clients.listing import ClientList
from kite_desktop.ui.windows.page import ProfilePage


class ClientsPage(ProfilePage):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._list = ClientList(core, self.profile)
        purpose = "A client is the app where you talk to an assistant. Connect the ones you use."
        self.lay_out(self.heading("Clients", purpose), self._list)
        self.refresh_on(core.profiles.changed)

    def refresh(self) -> None:
        self._list.choose_profile(self.profile)
