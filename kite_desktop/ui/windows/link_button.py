"""A button that opens a page in the person's browser."""

from PySide6.QtWidgets import QPushButton

from kite_desktop.base.errors import UserError
from kite_desktop.core import Core
from kite_desktop.ui.windows.status_line import StatusLine


class LinkButton(QPushButton):
    def __init__(self, core: Core, text: str, url: str, status: StatusLine) -> None:
        """`status` gives the address if no browser opens."""
        super().__init__(text, autoDefault=True)
        self.setToolTip(url)
        self._core, self._url, self._status = core, url, status
        self.clicked.connect(self._open)

    def _open(self) -> None:
        self._status.run(self._browse, self)

    async def _browse(self) -> None:
        if not await self._core.frontend.open_url(self._url):
            raise UserError(f"No browser would open. Go to {self._url} in yours.")
