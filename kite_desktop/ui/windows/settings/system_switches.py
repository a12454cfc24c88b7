"""Starting at login, and the menu entry. The OS holds these, so they are read each time."""

import asyncio

from kite_desktop.base.errors import UserError
from kite_desktop.core import Core
from kite_desktop.desktop.autostart import Autostart, system_autostart
from kite_desktop.desktop.machine import Machine
from kite_desktop.desktop.menu_entry import menu_entry
from kite_desktop.ui.widgets import column
from kite_desktop.ui.windows.controls import check_box, explained
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.status_line import StatusLine


class _Switch(View):
    def __init__(self, core: Core, text: str, explanation: str) -> None:
        super().__init__(core)
        self._box = check_box(text, self._toggle)
        self._status = StatusLine()
        self.setLayout(column(explained(self._box, explanation), self._status))

    def find_entry(self) -> Autostart | None:
        """None where there is nothing to switch. It blocks."""
        raise NotImplementedError

    def refresh(self) -> None:
        self._status.run(self._read)

    def _toggle(self) -> None:
        self._status.run(self._write, self._box)

    async def _read(self) -> None:
        if entry := await asyncio.to_thread(self.find_entry):
            self._box.setChecked(await asyncio.to_thread(entry.enabled))
        else:
            self.hide()

    async def _write(self) -> None:
        try:
            if entry := await asyncio.to_thread(self.find_entry):
                await asyncio.to_thread(entry.enable if self._box.isChecked() else entry.disable)
        except UserError:
            await self._read()
            raise


class StartAtLogin(_Switch):
    def __init__(self, core: Core) -> None:
        explanation = "Kite Desktop waits in the tray, ready for your assistant."
        super().__init__(core, "Start when I log in to this computer", explanation)

    def find_entry(self) -> Autostart:
        return system_autostart()


class MenuEntrySwitch(_Switch):
    def __init__(self, core: Core) -> None:
        explanation = "Then you need no terminal to start Kite Desktop."
        super().__init__(core, "Add to the applications menu", explanation)

    def find_entry(self) -> Autostart | None:
        return menu_entry(Machine())
