"""The three figures at the top of the page."""

from PySide6.QtWidgets import QProgressBar, QWidget

from kite_desktop.accounts.account import Account
from kite_desktop.finance.rupees import grouped, rupees
from kite_desktop.insights.today import Today
from kite_desktop.portfolio.sums import Scope
from kite_desktop.trading.risk.daily_loss import loss_left
from kite_desktop.ui.widgets import STRETCH, card, label, row
from kite_desktop.ui.windows.controls import restyle
from kite_desktop.ui.windows.today.lines import amount, gain
from kite_desktop.ui.windows.today.table import Cell

_TITLES = ("Positions today", "Funds available", "Holdings")


class Figures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._labels = [(label(role="figure", wrap=False), label(role="small")) for _ in _TITLES]
        self._used = QProgressBar(textVisible=False)
        self._used.setAccessibleName("Loss limit used")
        self._used.setProperty("tone", "bad")
        cards = row(spacing=12)
        for title, (figure, note) in zip(_TITLES, self._labels, strict=True):
            bar = [self._used] if title is _TITLES[0] else []
            cards.addWidget(card(label(title, "muted"), figure, *bar, note, STRETCH, spacing=3), 1)
        self.setLayout(cards)

    def show_today(self, account: Account, today: Today) -> None:
        limit, left = account.policy_store.policy.max_daily_loss, loss_left(account, today.day_pnl)
        self._used.setVisible(bool(limit) and left is not None)
        if not limit:
            note = "No loss limit is set"
        elif left is None:
            note = f"Unknown, so the ₹{grouped(limit)} loss limit blocks new trades"
        else:
            note = f"{rupees(left)} left of ₹{grouped(limit)} limit"
            self._used.setValue(max(round(100 * (1 - left / limit)), 0))
        cells = (gain(today.day_pnl, note), _funds(today), _holdings(today))
        for (figure, small), cell in zip(self._labels, cells, strict=True):
            figure.setText(cell.text)
            small.setText(cell.note)
            restyle(figure, tone=cell.tone)


def _funds(today: Today) -> Cell:
    if not (funds := today.funds):
        return Cell(amount(None))
    commodity = f"; {amount(funds.commodity.available)} in commodity" * funds.has_commodity_ledger
    return Cell(amount(funds.equity.available), f"{amount(funds.equity.used)} in use{commodity}")


def _holdings(today: Today) -> Cell:
    if not (totals := today.totals):
        return Cell(amount(None))
    left_out = sum(it.scope is not Scope.TOTAL_PNL for it in totals.left_out)
    caveat = f"; {grouped(left_out)} left out" * bool(left_out)
    return Cell(amount(totals.value), f"{gain(totals.day_pnl).text} today{caveat}")
