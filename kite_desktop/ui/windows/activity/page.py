"""Every proposal, and what became of it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QSplitter, QTableView, QWidget

from kite_desktop.base.text import counted
from kite_desktop.core import Core
from kite_desktop.finance.rupees import grouped
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.journal.store import Filter
from kite_desktop.ui.widgets import column, label, panel, row, scrolling
from kite_desktop.ui.windows.activity.entry_view import entry_view
from kite_desktop.ui.windows.activity.export import export
from kite_desktop.ui.windows.activity.model import PROPOSAL, ActivityModel
from kite_desktop.ui.windows.controls import Picker, action, ask_where_to_save, beside, field
from kite_desktop.ui.windows.page import MARGINS, Page, heading
from kite_desktop.ui.windows.status_line import StatusLine

_ALL_PROFILES = "All profiles"
_STATUSES = {
    "Any status": (),
    "Waiting": ("pending", "sending"),
    "Went through": ("accepted", "filled", "partial"),
    "Unknown": ("unknown", "handed_over"),
    "Cancelled": ("cancelled",),
    "Refused by Kite": ("refused", "rejected"),
    "Declined": ("declined",),
    "Blocked": ("blocked",),
    "Lapsed or unsent": ("expired", "withdrawn", "unsent"),
}
_WIDEST = {0: "00 May 00, 00:00", 2: "⚠ Handed over", 3: "Claude Desktop", 4: "personal"}


class ActivityPage(Page):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._journal = core.trading.journal
        self._entry: Entry | None = None
        self.model = ActivityModel(self, self._journal, self._show_older)
        self._loading, self._paging, self._updating = StatusLine(), StatusLine(), StatusLine()
        self._reading, self._dismissing, self._exporting = StatusLine(), StatusLine(), StatusLine()

        self._export = action("Export as CSV", self._ask_where)
        self._search = field("Search", self._apply_filter, "Search")
        self._search.setMaxLength(200)
        self._search.textChanged.connect(self._apply_filter)
        self._profile = Picker("Profile", self._apply_filter)
        self._status = Picker("Status", self._apply_filter)
        self._status.addItems(list(_STATUSES))
        self._doubts = label(tone="caution")
        show = action("Show", self._show_unsettled, name="Show what is unknown")
        self._notice = panel(beside(self._doubts, show), "caution", (14, 6))

        self.table = self._build_table()
        self._empty = label(role="muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table.viewport().setLayout(column(self._empty))
        self._details = scrolling(QWidget(), "Details")
        self._details.setProperty("role", "card")
        panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        panes.addWidget(self.table)
        panes.addWidget(self._details)
        panes.setSizes([2000, 3000])
        self._details.hide()

        purpose = "Everything that an assistant proposed, and what became of it."
        parts = column(
            heading("Activity", purpose, self._export),
            self._notice,
            row(self._search, self._profile, self._status),
            *(self._loading, self._paging, self._updating),
            *(self._reading, self._dismissing, self._exporting),
            panes,
            spacing=10,
        )
        parts.setStretchFactor(panes, 1)
        self.setLayout(column(panel(parts, margins=MARGINS)))
        self.refresh_on(core.profiles.changed, self._journal.changed)
        self.listen(self._journal.changed, self._take_change)

    def select_profile(self, profile: str) -> None:
        self._profile.setCurrentText(profile)
        self._apply_filter()

    def refresh(self) -> None:
        self._profile.offer([_ALL_PROFILES, *self.core.profiles.names], _ALL_PROFILES)
        count = len(self.core.trading.journal.unsettled())
        self._doubts.setText(f"{counted(count, 'proposal')} may or may not have gone through.")
        self._notice.setVisible(count > 0)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._apply_filter()

    def _build_table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Proposals")
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() * 2)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(PROPOSAL, QHeaderView.ResizeMode.Stretch)
        for position, sample in _WIDEST.items():
            header.resizeSection(position, self.fontMetrics().horizontalAdvance(sample) + 14)
        table.selectionModel().selectionChanged.connect(self._show_selection)
        table.selectionModel().currentRowChanged.connect(self._select_current)
        return table

    def _chosen_filter(self) -> Filter:
        profile = self._profile.currentText() if self._profile.currentIndex() else None
        return Filter(self._search.text(), profile, _STATUSES[self._status.currentText()])

    def _apply_filter(self) -> None:
        # One search at a time, however fast the typing: orders are journalled in the same queue.
        if not self._loading.is_busy:
            self._loading.run(self._load)

    async def _load(self) -> None:
        self._empty.hide()
        await self.model.load(self._chosen_filter())
        while self.model.matching != self._chosen_filter():
            await self.model.load(self._chosen_filter())
        self._note_emptiness()
        self._select(self._entry)

    def _note_emptiness(self) -> None:
        is_filtered = self.model.matching != Filter()
        self._empty.setText("Nothing matches." if is_filtered else "Nothing has been proposed yet.")
        self._empty.setVisible(not self.model.lines)

    def _show_older(self) -> None:
        self._paging.run(self.model.load_older)

    def _take_change(self, entry: Entry) -> None:
        if not self.model.update(entry):
            self._updating.run(self._load_newer)
        if self._entry and self._entry.id == entry.id:
            self._show_entry(entry)

    async def _load_newer(self) -> None:
        await self.model.load_newer()
        self._note_emptiness()

    def _select(self, entry: Entry | None) -> None:
        position = self.model.position_of(entry.id) if entry else None
        if position is None:
            self._entry = None
            self._details.hide()
            self.table.selectionModel().clear()
        else:
            self.table.setCurrentIndex(self.model.index(position, 0, QModelIndex()))

    def _select_current(self, current: QModelIndex) -> None:
        self.table.selectRow(current.row())  # tabbing in would leave the first row unselected

    def _show_selection(self) -> None:
        if selected := self.table.selectionModel().selectedRows():
            self._reading.run(partial(self._read_entry, self.model.lines[selected[0].row()].id))

    async def _read_entry(self, entry_id: str) -> None:
        if entry := await self._journal.get(entry_id):
            self._show_entry(entry)

    def _show_entry(self, entry: Entry) -> None:
        self._entry = entry
        self._details.setWidget(entry_view(entry, self._dismiss))
        self._details.show()

    def _show_unsettled(self) -> None:
        entry = self.core.trading.journal.unsettled()[-1]
        self._select(entry)
        self._show_entry(entry)
        self._details.setFocus()

    def _dismiss(self) -> None:
        if self._entry:
            self._details.setFocus()
            self._dismissing.run(partial(self.core.trading.follower.dismiss, self._entry))

    def _ask_where(self) -> None:
        name = f"kite-activity-{self.core.clock.today()}.csv"
        ask_where_to_save(self, "Export activity", name, self._export_to)

    def _export_to(self, file: str) -> None:
        self._exporting.run(partial(self._write, Path(file)), self._export, saying="Exporting…")

    async def _write(self, file: Path) -> str:
        count = await export(self._journal, self._chosen_filter(), file)
        return f"Exported {grouped(count)} {'proposal' if count == 1 else 'proposals'} to {file}."
