"""Choosing files to import, and what became of each."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QProgressBar, QWidget

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import plain
from kite_desktop.core import Core
from kite_desktop.finance.rupees import grouped
from kite_desktop.ui.widgets import STRETCH, column, label, row
from kite_desktop.ui.windows.controls import action, section
from kite_desktop.ui.windows.history.rows import Rows
from kite_desktop.ui.windows.link_button import LinkButton
from kite_desktop.ui.windows.status_line import StatusLine

_CONSOLE = "https://console.zerodha.com/reports/tradebook"
_WHICH_FILES = "Tradebooks, tax P&Ls and holdings, as XLSX or CSV. Names and PANs are not kept."


class ImportPanel(QWidget):
    def __init__(self, core: Core, open_account: Callable[[], Awaitable[Account]]) -> None:
        super().__init__()
        self._core = core
        self._open_account = open_account
        self._choose = action("Choose files", self._ask_which, "primary")
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Progress")
        self._progress.hide()
        self._status, self._opening, self.outcomes = StatusLine(), StatusLine(), Rows()
        invitation = column(
            label("Drop Console's downloads here", "heading"),
            label(_WHICH_FILES, "muted"),
            spacing=4,
        )
        console = LinkButton(core, "Open Console", _CONSOLE, self._opening)
        buttons = row(self._choose, console, STRETCH)
        parts = (invitation, buttons, self._progress, self._status, self._opening, self.outcomes)
        self.setLayout(column(section(*parts, role="feature")))

    @property
    def is_busy(self) -> bool:
        return self._status.is_busy

    def import_files(self, files: list[str]) -> None:
        self._status.run(partial(self._import, list(map(Path, files))), self._choose)

    async def _import(self, files: list[Path]) -> str:
        account = await self._open_account()
        self.outcomes.clear()
        self._progress.setRange(0, len(files) if len(files) > 1 else 0)
        self._progress.show()
        try:
            for done, file in enumerate(files):
                self._progress.setValue(done)
                text, tone = await self._outcome(account, file, is_last=file is files[-1])
                line = label(plain(f"{file.name}: {text}", 1000), tone=tone)
                line.setMinimumWidth(1)  # or a long name would widen the page
                self.outcomes.add(line)
        finally:
            self._progress.hide()
        return ""

    async def _outcome(self, account: Account, file: Path, *, is_last: bool) -> tuple[str, str]:
        def tell(rows: int) -> None:
            self._status.say(f"Reading {file.name}… {grouped(rows)} rows so far")

        self._status.say(f"Reading {file.name}…")
        try:
            _, heading, is_new = await self._core.history.import_file(
                account, file, tell, is_last=is_last
            )
        except UserError as error:
            return f"not imported. {error}", "bad"
        if not is_new:
            return "already imported.", "muted"
        return " ".join((f"{heading}.", *heading.remarks)), "good"

    def _ask_which(self) -> None:
        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DownloadLocation)
        dialog = QFileDialog(
            self, "Import from Console", folder, "Downloads (*.xlsx *.csv);;All (*)"
        )
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.filesSelected.connect(self.import_files)
        dialog.open()
