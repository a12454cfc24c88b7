"""The positions, open orders and holdings, each with the plans that its buttons propose."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.finance.rupees import grouped
from kite_desktop.insights.today import Held, Today
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.trading.own_requests import Planner, exit_all
from kite_desktop.trading.plans.cancel import CancelManyRequest, propose_cancel
from kite_desktop.trading.plans.exit import ExitRequest, propose_exit
from kite_desktop.trading.plans.protect import ProtectRequest, propose_protect
from kite_desktop.trading.proposals.proposal import MOST_STEPS, Proposal
from kite_desktop.ui.widgets import column, label, row
from kite_desktop.ui.windows.controls import action, field, group
from kite_desktop.ui.windows.today import lines
from kite_desktop.ui.windows.today.table import Table

_NOT_LISTED = "Kite did not list them."
_NEAR, _FOR_OPTIONS = "2", "30"  # percent, where none is typed


class Book(QWidget):
    def __init__(self, propose: Callable[[Planner], None], redraw: Callable[[], None]) -> None:
        super().__init__()
        self._propose, self._redraw = propose, redraw
        self._lacking: list[Slot] = []
        self._near, near = _percent_field("Stop distance for positions", "")
        self._near.setPlaceholderText("auto")
        self._near.setToolTip(
            f"From the last price. Auto is {_NEAR}%, or {_FOR_OPTIONS}% for options"
        )
        self._far, far = _percent_field("Stop distance for holdings", "8")
        self._filter = field("Find a holding", self._narrow, "Find")
        self._filter.setMaxLength(40)
        self._filter.setMaximumWidth(self.fontMetrics().averageCharWidth() * 16)
        self._filter.textEdited.connect(self._narrow)
        self._exit_all = action("Exit all", self._exit_everything, "primary", tone="sell")
        self._cancel_all = action("Cancel all", self._cancel_everything)
        self._add_stops = action("Add stops", self._protect_holdings)
        self._position_tools = group(row(near, self._exit_all))
        self._holding_tools = group(row(self._filter, far, self._add_stops))

        exit_or_stop = {lines.ADD_STOP: self._protect_one, "Exit": self._exit}
        held = lines.HELD_HEADINGS, lines.held_line, exit_or_stop
        open_ = lines.ORDER_HEADINGS, lines.order_line, {"Cancel": self._cancel}
        self._positions = Table("Positions", *held, [self._position_tools], redraw, page_size=20)
        self._orders = Table("Open orders", *open_, [self._cancel_all], redraw)
        self._holdings = Table("Holdings", *held, [self._holding_tools], redraw)
        self.setLayout(column(self._positions, self._orders, self._holdings, spacing=12))

    async def show_today(self, today: Today) -> None:
        positions, orders, holdings = today.positions, today.open_orders, today.holdings
        # A list that failed must not take away the way out.
        self._position_tools.setVisible(positions != [] or "positions" in today.gaps)
        self._cancel_all.setVisible(orders != [] or "orders" in today.gaps)
        self._holding_tools.setVisible(bool(holdings))
        self._lacking = [it.slot for it in holdings or () if it.lacks_a_stop]
        self._add_stops.setEnabled(bool(self._lacking))

        def summary(part: str, rows: Sequence[object] | None, noun: str, lacking: int = 0) -> str:
            if not rows:
                return _NOT_LISTED if rows is None or part in today.gaps else "None"
            count = f"{grouped(len(rows))} {noun}{'s' * (len(rows) > 1)}"
            return count + f", {grouped(lacking)} without a stop" * bool(lacking)

        bare = sum(it.lacks_a_stop for it in positions or ())
        about = summary("positions", positions, "position", bare)
        await self._positions.show_items(positions or (), about)
        await self._orders.show_items(orders or (), summary("orders", orders, "order"))
        wanted = self._filter.text().strip().upper()
        found = [it for it in holdings or () if wanted in it.slot.tradingsymbol]
        about = summary("holdings", holdings, "holding", len(self._lacking))
        await self._holdings.show_items(found, about if found or not holdings else "None matches")

    def _narrow(self) -> None:
        self._holdings.turn_to_start()
        self._redraw()

    def _exit(self, held: Held) -> None:
        given = {"instruments": [held.slot.instrument_id], "product": held.slot.product}
        self._propose(partial(propose_exit, request=ExitRequest.model_validate(given)))

    def _exit_everything(self) -> None:
        self._propose(exit_all)

    def _cancel(self, order: OrderStatus) -> None:
        request = CancelManyRequest(order_ids=[order.order_id])
        self._propose(partial(propose_cancel, request=request))

    def _cancel_everything(self) -> None:
        self._propose(partial(propose_cancel, request=CancelManyRequest(all=True)))

    def _protect_one(self, held: Held) -> None:
        is_option = held.derivative and held.derivative.is_option
        near = self._near.text() or (_FOR_OPTIONS if is_option else _NEAR)
        percent = self._far.text() if held.slot.is_delivery else near
        self._propose(partial(_protect, [held.slot], percent))

    def _protect_holdings(self) -> None:
        """One product at a time, since a plan with none would take in intraday positions too."""
        product = min(slot.product for slot in self._lacking)
        slots = [slot for slot in self._lacking if slot.product == product]
        self._propose(partial(_protect, slots[:MOST_STEPS], self._far.text()))


async def _protect(slots: list[Slot], percent: str, account: Account) -> Proposal:
    if not Decimal(f"0{percent}"):
        raise InvalidInput("Give the stop's distance from the last price, such as 8%.")
    given = {
        "instruments": [slot.instrument_id for slot in slots],
        "product": slots[0].product,
        "stop_percent": float(percent),
    }
    return await propose_protect(account, ProtectRequest.model_validate(given))


def _percent_field(name: str, usual: str) -> tuple[QLineEdit, QWidget]:
    """The field, and it with its words."""
    box = QLineEdit(usual)
    box.setAccessibleName(name)
    box.setToolTip("How far from the last price a new stop goes")
    box.setValidator(QRegularExpressionValidator(QRegularExpression(r"\d{0,2}(\.\d{0,2})?"), box))
    box.setFixedWidth(box.fontMetrics().averageCharWidth() * 5 + 20)
    words = (label(text, "muted", wrap=False) for text in ("Stops at", "%"))
    return box, group(row(next(words), box, next(words), spacing=5))
