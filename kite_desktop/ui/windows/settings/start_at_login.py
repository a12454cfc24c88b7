"""Starting with the computer. The OS holds this setting, so it is read each time."""

import asyncio

from kite_desktop.base.errors import UserError
from kite_desktop.core import Core
from kite_desktop.desktop.autostart import system_autostart
from kite_desktop.ui.widgets import column
from kite_desktop.ui.windows.controls import check_box, explained
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.status_line import StatusLine


class StartAtLogin(View):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._box = check_box("Start when I log in to this computer", self._toggle)
        self._status = StatusLine()
        explanation = "Kite Desktop waits in the tray, ready for your assistant."
        self.setLayout(column(explained(self._box, explanation), self._status))

    def refresh(self) -> None:
        self._status.run(self._read)

    def _toggle(self) -> None:
        self._status.run(self._write, self._box)

    async def _read(self) -> None:
        self._box.setChecked(await asyncio.to_thread(system_autostart().enabled))

    async def _write(self) -> None:
        entry = system_autostart()
        try:
            await asyncio.to_thread(entry.enable if self._box.isChecked() else entry.disable)
        except UserError:
            await self._read()
            raise
