"""The form for an opening lot, a split or a bonus."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.finance.rupees import digits, parse_rupees
from kite_desktop.history.console import cells
from kite_desktop.history.corrections import Correction
from kite_desktop.ui.widgets import STRETCH, column, label, row
from kite_desktop.ui.windows.controls import Picker, action, field, group, labelled, rule, scroll_to

_KINDS = {
    "Opening lot": "Shares that no tradebook has: bought earlier, allotted, gifted or moved here.",
    "Split": "Each lot keeps its date and its total cost. Give the ex-date.",
    "Bonus": "The new shares cost nothing, and are held from the ex-date.",
}


class CorrectionForm(QWidget):
    def __init__(self, on_add: Callable[[], None]) -> None:
        super().__init__()
        self._kind = Picker("What is missing", self._show_kind)
        self._kind.addItems(list(_KINDS))
        self._symbol = field("Symbol", on_add, "INFY")
        self._day = field("Date", on_add, "2021-03-31")
        self._quantity = field("Quantity", on_add)
        self._price = field("Price paid", on_add)
        self._value_in_2018 = field("High on 31 Jan 2018", on_add, "If bought by then")
        self._before = field("For every", on_add, "1")
        self._after = field("You were left with", on_add, "5")
        self._added = field("You were given", on_add, "1")
        self._hint = label(role="muted")
        self.add = action("Add", on_add, "primary", name="Add the correction")

        self._lot = group(row(*map(labelled, (self._quantity, self._price, self._value_in_2018))))
        self._split, self._bonus = group(labelled(self._after)), group(labelled(self._added))
        self._ratio = group(row(labelled(self._before), self._split, self._bonus))
        first = row(*map(labelled, (self._kind, self._symbol, self._day)))
        buttons = row(self.add, action("Cancel", self.hide), STRETCH)
        self.setLayout(
            column(rule(), first, self._lot, self._ratio, self._hint, buttons, spacing=10)
        )
        self.hide()

    def open_for(self, symbol: str, shortfall: float) -> None:
        for each in self.findChildren(QLineEdit):
            each.clear()
        self._symbol.setText(symbol)
        self._quantity.setText(digits(round(shortfall, 4)) if shortfall > 0 else "")
        self._show_kind()
        self.show()
        (self._kind if symbol else self._symbol).setFocus()
        QTimer.singleShot(0, self, self._come_into_view)

    def correction(self, today: date) -> Correction:
        """Raises InvalidInput."""
        if not (symbol := plain(self._symbol.text(), 100).upper().rpartition(":")[2].strip()):
            raise InvalidInput("Give the symbol, such as INFY.")
        day = _past_day(self._day.text(), today)
        match self._kind.currentText():
            case "Split":
                return Correction("split", symbol, day, _count(self._after), _count(self._before))
            case "Bonus":
                return Correction("bonus", symbol, day, _count(self._added), _count(self._before))
        quantity, price = _count(self._quantity), _amount(self._price)
        value = _amount(self._value_in_2018) if self._value_in_2018.text().strip() else None
        return Correction("lot", symbol, day, quantity, None, price, value)

    def _come_into_view(self) -> None:
        scroll_to(self)

    def _show_kind(self) -> None:
        kind = self._kind.currentText()
        self._hint.setText(_KINDS[kind])
        self._lot.setVisible(kind == "Opening lot")
        self._ratio.setVisible(kind != "Opening lot")
        self._split.setVisible(kind == "Split")
        self._bonus.setVisible(kind == "Bonus")


def _amount(typed: QLineEdit) -> Decimal:
    return parse_rupees(typed.text(), typed.accessibleName(), is_price=True)


def _count(typed: QLineEdit) -> Decimal:
    try:
        if (count := cells.number(typed.text().strip(), decimal_comma=False)) >= Decimal("0.001"):
            return count
    except ValueError:
        pass
    raise InvalidInput(f"{typed.accessibleName()}: give a number above 0, such as 10.")


def _past_day(typed: str, today: date) -> date:
    try:
        days = set(filter(None, cells.day_readings(typed)))
    except ValueError:
        days = set()
    if len(days) != 1:
        raise InvalidInput("Date: write it as 2021-03-31 or 31 Mar 2021.")
    if (day := days.pop()) > today:
        raise InvalidInput("Date: it can't be after today.")
    return day
