"""Connecting the first client."""

from kite_desktop.ui.windows.clients.listing import ClientList
from kite_desktop.ui.windows.welcome.step import Setup, Step


class ConnectStep(Step):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.lay_out(
            "Connect your assistant",
            "Choose the app where you talk to it, then quit that app completely. Closing its "
            "window is often not enough.",
            ClientList(self.core, setup.profile),
        )
