"""The journal's lines, newest first, read a page at a time as the person scrolls."""

import bisect
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.journal.store import EntrySummary, Filter, Journal
from kite_desktop.ui import theme
from kite_desktop.ui.windows.wording import STATUSES

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

COLUMNS = ("Time (IST)", "Proposal", "Status", "Asked by", "Profile")
PROPOSAL, STATUS = 1, 2
PAGE = 200

_ROOT = QModelIndex()
_DRAWN = frozenset({Role.DisplayRole, Role.ForegroundRole, Role.BackgroundRole})


class ActivityModel(QAbstractTableModel):
    """The table of journal entries. Its coroutines raise StorageError."""

    def __init__(self, parent: QObject, journal: Journal, on_end: Callable[[], None]) -> None:
        """`on_end` is called when the view has room for older lines."""
        super().__init__(parent)
        self.lines: list[EntrySummary] = []
        self.matching = Filter()
        self._journal = journal
        self._on_end = on_end
        self._numbers: dict[str, int] = {}  # by id
        self._has_older = False

    async def load(self, matching: Filter) -> None:
        self._has_older = False
        lines = await self._journal.lines(matching, PAGE)
        self.beginResetModel()
        self.matching, self.lines, self._has_older = matching, lines, len(lines) == PAGE
        self._numbers = {line.id: line.number for line in lines}
        self.endResetModel()

    async def load_older(self) -> None:
        matching, last = self.matching, self.lines[-1]
        lines = await self._journal.lines(matching, PAGE, last.number)
        if matching is self.matching and last.number == self.lines[-1].number:
            self._has_older = len(lines) == PAGE
            self._insert(len(self.lines), lines)

    async def load_newer(self) -> None:
        """Add what has come to match, without moving the selection."""
        matching = self.matching
        lines = await self._journal.lines(matching, PAGE)
        if matching is not self.matching:
            return
        if len(lines) == PAGE and lines[-1].id not in self._numbers:
            await self.load(matching)  # there may be a gap
            return
        for line in lines:
            if line.id not in self._numbers:
                self._insert(self._position(line.number), [line])

    def update(self, entry: Entry) -> bool:
        """Refresh an entry's row, and say if it has one. It stays even if it no longer matches."""
        if (position := self.position_of(entry.id)) is None:
            return False
        self.lines[position] = replace(
            self.lines[position],
            decision=entry.decision,
            status=entry.status,
            summary=entry.summary,
        )
        self.dataChanged.emit(self.index(position, 0), self.index(position, len(COLUMNS) - 1))
        return True

    def position_of(self, entry_id: str) -> int | None:
        return self._position(self._numbers[entry_id]) if entry_id in self._numbers else None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(COLUMNS)

    def canFetchMore(self, parent: Index) -> bool:
        return self._has_older

    def fetchMore(self, parent: Index) -> None:
        self._on_end()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        is_title = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return COLUMNS[section] if is_title else None

    def data(self, index: Index, role: int = 0) -> object:
        if role not in _DRAWN:
            return None
        line, colours = self.lines[index.row()], theme.colours()
        entry = self._journal.open_entries.get(line.id)
        is_unsettled = entry is not None and entry.is_unsettled
        if role == Role.DisplayRole:
            return _text(line, index.column(), is_unsettled)
        if role == Role.BackgroundRole:
            return QColor(colours.caution_wash) if is_unsettled else None
        return QColor(colours.caution if is_unsettled else _ink(line, index.column(), colours))

    def _position(self, number: int) -> int:
        return bisect.bisect_left(self.lines, -number, key=lambda line: -line.number)

    def _insert(self, position: int, lines: list[EntrySummary]) -> None:
        if lines:
            self.beginInsertRows(_ROOT, position, position + len(lines) - 1)
            self.lines[position:position] = lines
            self._numbers.update((line.id, line.number) for line in lines)
            self.endInsertRows()


def _text(line: EntrySummary, column: int, is_unsettled: bool) -> str:
    if column == 0:
        return f"{line.created_at:%d %b %y, %H:%M}"
    status = ("⚠ " if is_unsettled else "") + STATUSES[line.status]
    return (line.headline, status, line.client, line.profile)[column - 1]


def _ink(line: EntrySummary, column: int, colours: theme.Colours) -> str:
    if column == STATUS:
        if line.status in ("filled", "accepted"):
            return colours.good
        if line.status in ("refused", "rejected", "blocked"):
            return colours.bad
    return colours.text if column in (PROPOSAL, STATUS) else colours.muted
