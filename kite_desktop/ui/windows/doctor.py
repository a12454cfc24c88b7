"""The checks of the set-up, each failure with its remedy."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout

from kite_desktop import __version__
from kite_desktop.base.redaction import redact
from kite_desktop.base.text import counted, plain
from kite_desktop.core import Core
from kite_desktop.doctor.check import Check
from kite_desktop.ui.widgets import STRETCH, column, label, row
from kite_desktop.ui.windows.controls import action, beside, copy, section
from kite_desktop.ui.windows.page import ProfilePage
from kite_desktop.ui.windows.status_line import StatusLine, discard

_MARKS = {"failed": ("✕", "bad"), "warning": ("!", "caution"), "ok": ("✓", "good")}


class DoctorPage(ProfilePage):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._checks: list[Check] = []
        self._status = StatusLine()
        self._again = action("Run again", self.refresh)
        self._copy = action("Copy as text", self._copy_report)
        self._results = section()
        self._holder = column(self._results)
        self.lay_out(
            self.heading("Doctor", "Checks the set-up, and says how to mend what is wrong."),
            beside(row(self._status), self._again, self._copy),
            self._holder,
        )
        self._results.hide()

    def refresh(self) -> None:
        self._status.run(self._examine, self._again, self._copy, saying="Checking…")

    async def _examine(self) -> None:
        found = await self.core.doctor.examine(await self.open_account())
        self._checks = sorted(found, key=lambda check: list(_MARKS).index(check.state))
        discard(self._results)
        self._results = section(*map(_finding, self._checks))
        self._holder.addWidget(self._results)
        if faults := sum(check.state != "ok" for check in found):
            self._status.say(f"{counted(faults, 'thing')} to look at.", "caution")
        else:
            self._status.say("Everything is in order.", "good")

    def _copy_report(self) -> None:
        lines = [f"Kite Desktop {__version__}, profile '{self.profile}'"]
        lines += [f"[{it.state}] {it.name}: {it.detail} {it.remedy}".strip() for it in self._checks]
        copy(redact("\n".join(lines)))
        self._status.say("Copied.", "good")


def _finding(check: Check) -> QHBoxLayout:
    symbol, tone = _MARKS[check.state]
    mark = label(symbol, "strong", tone=tone, wrap=False)
    mark.setAccessibleName(check.state)
    mark.setFixedWidth(mark.fontMetrics().height())
    mark.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
    texts = [label(check.name, "strong"), label(plain(check.detail, 1000), "muted")]
    if check.remedy:
        texts.append(label(plain(check.remedy, 1000), tone=tone))
    for text in texts:
        text.setMinimumWidth(1)
    return row(mark, column(*texts, STRETCH, spacing=2))
