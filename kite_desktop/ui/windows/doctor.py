"""The checks of the set-up, each failure with its remedy, as a button where it can be one."""

import asyncio
import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from kite_desktop import __version__
from kite_desktop.base.redaction import redact
from kite_desktop.base.text import counted, plain
from kite_desktop.core import Core
from kite_desktop.doctor.check import Check, Fix, LogIn, OpenPage, OpenSite, Repair
from kite_desktop.ui.widgets import STRETCH, column, label, row
from kite_desktop.ui.windows.accounts.login_panel import LoginPanel
from kite_desktop.ui.windows.controls import action, beside, copy, section, tab_in_reading_order
from kite_desktop.ui.windows.link_button import LinkButton
from kite_desktop.ui.windows.page import ProfilePage
from kite_desktop.ui.windows.status_line import StatusLine, discard

_MARKS = {"failed": ("✕", "bad"), "warning": ("!", "caution"), "ok": ("✓", "good")}
_COMMAND = re.compile("`([^`]*)`")


class DoctorPage(ProfilePage):
    def __init__(self, core: Core, on_navigate: Callable[[str, str], None]) -> None:
        """`on_navigate` gets a page and a profile."""
        super().__init__(core)
        self._on_navigate = on_navigate
        self._awaits_login = False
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
        self.listen(core.profiles.changed, self._notice_login)

    def refresh(self) -> None:
        self._status.run(self._examine, self._again, self._copy, saying="Checking…")

    async def _examine(self) -> None:
        account = await self.open_account()
        found = await self.core.doctor.examine(account)
        self._awaits_login = not account.session.login
        self._checks = sorted(found, key=lambda check: list(_MARKS).index(check.state))
        discard(self._results)
        self._results = section(*map(self._finding, self._checks))
        self._holder.addWidget(self._results)
        tab_in_reading_order(self)
        if faults := sum(check.state != "ok" for check in found):
            self._status.say(f"{counted(faults, 'thing')} to look at.", "caution")
        else:
            self._status.say("Everything is in order.", "good")

    def _copy_report(self) -> None:
        lines = [f"Kite Desktop {__version__}, profile '{self.profile}'"]
        lines += [f"[{it.state}] {it.name}: {it.detail} {it.remedy}".strip() for it in self._checks]
        copy(redact("\n".join(lines)))
        self._status.say("Copied.", "good")

    def _notice_login(self, *_details: object) -> None:
        account = self.core.profiles.accounts.get(self.profile)
        if self._awaits_login and account and account.session.login:
            self._awaits_login = False
            self.refresh_in(0)

    def _finding(self, check: Check) -> QHBoxLayout:
        symbol, tone = _MARKS[check.state]
        mark = label(symbol, "strong", tone=tone, wrap=False)
        mark.setAccessibleName(check.state)
        mark.setFixedWidth(mark.fontMetrics().height())
        mark.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
        texts = [label(check.name, "strong"), label(_readable(check.detail), "muted")]
        # A button does what the command would.
        if check.remedy and not (check.fixes and _COMMAND.search(check.remedy)):
            texts.append(label(_readable(check.remedy), tone=tone))
        for text in texts:
            text.setMinimumWidth(1)
        parts = column(*texts, spacing=2)
        if check.fixes:
            parts.addSpacing(4)
            parts.addLayout(row(*(self._control(check, fix) for fix in check.fixes), STRETCH))
        return row(mark, column(parts, STRETCH, spacing=0))

    def _control(self, check: Check, fix: Fix) -> QWidget:
        match fix:
            case LogIn():
                return LoginPanel(self.core, self.profile)
            case OpenSite(host):
                return LinkButton(self.core, f"Open {host}", f"https://{host}", self._status)
            case OpenPage(page):
                return self._button(f"Go to {page.capitalize()}", check, fix)
            case Repair(text):
                return self._button(text, check, fix)

    def _button(self, text: str, check: Check, fix: OpenPage | Repair) -> QPushButton:
        button = action(text, self._apply_fix, name=f"{text}: {check.name}")
        button.setProperty("fix", fix)
        return button

    def _apply_fix(self) -> None:
        match self.sender().property("fix"):
            case OpenPage(page):
                self._on_navigate(page, self.profile)
            case Repair() as repair:
                self._status.run(partial(self._repair, repair), self._again, self._results)

    async def _repair(self, repair: Repair) -> str:
        await asyncio.to_thread(repair.run)
        await self._examine()
        return repair.afterwards


def _readable(text: str) -> str:
    return _COMMAND.sub(r"“\1”", plain(text, 1000))
