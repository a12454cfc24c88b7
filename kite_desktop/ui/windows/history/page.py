"""Past trades: importing them, what they cover and add up to, and mending what they lack."""

import asyncio
from functools import partial

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QGridLayout

from kite_desktop.accounts.account import Account
from kite_desktop.base.slices import in_slices
from kite_desktop.core import Core
from kite_desktop.history.holdings_check import Holdings
from kite_desktop.history.live import live_holdings
from kite_desktop.history.statement import SEGMENT_NAMES
from kite_desktop.insights.report import Report
from kite_desktop.ui.widgets import STRETCH, column, label, row
from kite_desktop.ui.windows.controls import (
    action,
    field,
    group,
    reveal,
    section,
    tab_in_reading_order,
)
from kite_desktop.ui.windows.history.charts import CoverageBar
from kite_desktop.ui.windows.history.importing import ImportPanel
from kite_desktop.ui.windows.history.mending import MendingPanel
from kite_desktop.ui.windows.history.realised import RealisedPanel
from kite_desktop.ui.windows.history.rows import ActionRow, Rows
from kite_desktop.ui.windows.history.summary import Summary, summarise
from kite_desktop.ui.windows.page import ProfilePage
from kite_desktop.ui.windows.status_line import StatusLine

_MOST_GAPS = 6
_EVERY_ROW = 10**6
_HOLDINGS_KEEP_FOR = 60.0  # seconds, so that each click doesn't ask Kite again
_DOWNLOADS = {
    "Reports > Tax P&L": "One for each year. It has realised gains, charges and dividends.",
    "Reports > Tradebook": "One for each year since your oldest purchase, and F&O apart. It has "
    "purchase dates, for lots, returns and harvesting.",
    "Portfolio > Holdings": "Today's. It checks your lots, and prices them without a login.",
}


class HistoryPage(ProfilePage):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.setAcceptDrops(True)
        self._shown_profile = ""
        self._live: tuple[float, Holdings] | None = None
        self._is_stale = False
        self._loading, self._undoing, self._adding = StatusLine(), StatusLine(), StatusLine()
        self.importing = ImportPanel(core, self.open_account)
        self._realised = RealisedPanel(core.history, self.open_account, self.refresh)
        self._mending = MendingPanel(core.history, self.open_account)
        self._coverage, self._imports = Rows(6), Rows(0)
        self._name = field("Name of the new profile", self._add_profile, "huf")
        self._other = group(
            label("Another account's statements need a profile of their own.", "muted"),
            row(self._name, action("Add profile", self._add_profile), STRETCH),
            self._adding,
        )
        self._other.setVisible(not core.profiles.is_fixed)
        self._known = group(
            self._realised,
            section(label("Days covered", "heading"), self._coverage),
            self._mending,
            section(label("Imports", "heading"), self._imports, self._undoing, self._other),
            spacing=12,
        )
        self._guide = _guide()
        for hidden in (self._known, self._guide):
            hidden.hide()
        purpose = "Kite forgets trades each night. Zerodha Console has them all."
        parts = (self.importing, self._loading, self._guide, self._known)
        self.lay_out(self.heading("History", purpose), *parts)
        self.refresh_on(core.profiles.changed, core.history.changed)

    def refresh(self) -> None:
        if self.profile != self._shown_profile:
            self._shown_profile, self._live, self._realised.chosen = self.profile, None, None
            self._known.hide()
            self.importing.outcomes.clear()
            self._mending.close_form()
            self._loading.cancel()
        self._is_stale = True
        if not self._loading.is_busy:
            self._loading.run(self._load, saying="" if self._known.isVisible() else "Loading…")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _files_in(event) and not self.importing.is_busy:
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.importing.import_files(_files_in(event))

    async def _load(self) -> str:
        while self._is_stale:
            self._is_stale = False
            account = await self.open_account()
            report = Report(account.clock, _EVERY_ROW)
            live = await self._holdings(account, report)
            work = partial(summarise, report=report, wanted=self._realised.chosen)
            await self._show(await self.core.history.study(account, work, live))
        return ""

    async def _holdings(self, account: Account, report: Report) -> Holdings | None:
        now = account.clock.monotonic()
        if not self._live or now - self._live[0] > _HOLDINGS_KEEP_FOR:
            live = await report.read("holdings", live_holdings(self.core.history, account))
            self._live = (now, live) if live else None
        return self._live[1] if self._live else None

    async def _show(self, summary: Summary) -> None:
        parts = (self._realised.show_summary, self._mending.show_summary, self._show_coverage)
        async for show in in_slices((*parts, self._show_imports)):
            show(summary)
        await asyncio.sleep(0)
        contents = summary.contents
        self._guide.setVisible(not contents.imports)
        await reveal(self._known, bool(summary.span or contents.imports or contents.set_aside))
        tab_in_reading_order(self)

    def _show_imports(self, summary: Summary) -> None:
        self._imports.clear()
        contents = summary.contents
        for each in sorted((*contents.imports, *contents.set_aside), key=lambda it: -it.number):
            heading, undo = (
                each.heading,
                partial(self._undoing.run, partial(self._undo, each.number)),
            )
            unused = f". Client {heading.client_id}'s, so not used" * (each in contents.set_aside)
            details = label(f"{heading.size}, {heading.days}{unused}", "muted")
            text = row(label(heading.name, "strong", wrap=False), details)
            text.setStretch(1, 1)
            self._imports.add(ActionRow(text, "Undo", f"import {each.number}", undo))

    def _show_coverage(self, summary: Summary) -> None:
        self._coverage.clear()
        if not summary.span:
            self._coverage.add(label("None yet. Import a tradebook or a tax P&L.", "muted"))
            return
        bars = QGridLayout()
        bars.setHorizontalSpacing(12)
        for position, (segment, covered) in enumerate(summary.covered.items()):
            bars.addWidget(label(SEGMENT_NAMES[segment], wrap=False), position, 0)
            bars.addWidget(CoverageBar(summary.span, covered), position, 1)
        first, today = (label(it, "small", wrap=False) for it in (str(summary.span.first), "Today"))
        bars.addLayout(row(first, STRETCH, today), len(summary.covered), 1)
        bars.setColumnStretch(1, 1)
        self._coverage.add(bars)
        if not summary.gaps:
            self._coverage.add(label("No day is missing.", tone="good"))
            return
        downloads = [label(gap.download) for gap in summary.gaps[:_MOST_GAPS]]
        if rest := summary.gaps[_MOST_GAPS:]:
            downloads.append(label(f"And {len(rest)} more. One download can fill many.", "muted"))
        self._coverage.add(
            column(label("To fill the gaps, download", "section"), *downloads, spacing=4)
        )

    async def _undo(self, number: int) -> str:
        heading = await self.core.history.undo(await self.open_account(), number)
        self.importing.outcomes.clear()
        return f"Taken out: {heading}."

    def _add_profile(self) -> None:
        self._adding.run(self._make_profile)

    async def _make_profile(self) -> str:
        account = await self.core.profiles.add_without_keys(self._name.text())
        self._name.clear()
        self.select_profile(account.name)
        return ""


def _guide() -> QFrame:
    steps = (
        column(label(where, "strong"), label(why, "muted"), spacing=2)
        for where, why in _DOWNLOADS.items()
    )
    then = label("Then connect an assistant under Clients, and ask it what you made last year.")
    return section(label("What to download from Console", "heading"), *steps, then)


def _files_in(event: QDropEvent) -> list[str]:
    return [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
