"""One financial year's realised P&L, and its export."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from kite_desktop.accounts.account import Account
from kite_desktop.base.text import counted
from kite_desktop.finance.rupees import rupees, signed_rupees
from kite_desktop.history.export import export_gains
from kite_desktop.history.service import History
from kite_desktop.history.tax import Year
from kite_desktop.insights.history.frame import study
from kite_desktop.insights.report import Report
from kite_desktop.ui.widgets import column, label, row
from kite_desktop.ui.windows.controls import (
    Picker,
    action,
    ask_where_to_save,
    beside,
    restyle,
    section,
)
from kite_desktop.ui.windows.history.charts import MonthChart
from kite_desktop.ui.windows.history.summary import Summary
from kite_desktop.ui.windows.status_line import StatusLine

_FIGURES = {"net": "Net", "gross": "Before charges", "charges": "Charges", "dividends": "Dividends"}


class RealisedPanel(QWidget):
    def __init__(
        self,
        history: History,
        open_account: Callable[[], Awaitable[Account]],
        on_change: Callable[[], None],
    ) -> None:
        super().__init__()
        self.chosen: Year | None = None  # by the person
        self._history = history
        self._open_account = open_account
        self._on_change = on_change
        self._years: list[Year] = []
        self._picker = Picker("Financial year", self._pick)
        self._export = action("Export gains", self._ask_where)
        self._values = {name: label(role="heading", wrap=False) for name in _FIGURES}
        self._chart, self._caveats, self._status = MonthChart(), label(role="small"), StatusLine()
        figures = (
            column(label(title, "small", wrap=False), self._values[name], spacing=0)
            for name, title in _FIGURES.items()
        )
        for value in self._values.values():
            value.setMinimumWidth(1)
        top = beside(label("Realised P&L", "heading"), self._picker, self._export)
        self.setLayout(
            column(section(top, row(*figures), self._chart, self._caveats, self._status))
        )

    def show_summary(self, summary: Summary) -> None:
        self._years, pnl = summary.years, summary.pnl
        self._picker.offer(list(map(str, summary.years)), str(summary.year))
        self._picker.setCurrentText(str(summary.year))
        for name, value in self._values.items():
            value.setText(_whole_rupees(pnl[name], is_signed=name in ("net", "gross")))
            restyle(value, tone="muted" if pnl[name] is None else "")
        if pnl["net"]:
            restyle(self._values["net"], tone="good" if pnl["net"] > 0 else "bad")
        self._chart.show_year(summary.year, {it["month"]: it["net"] for it in pnl["by_month"]})
        left_out = sum(bool(it["sales_left_out"]) for it in pnl["incomplete"])
        has_gaps = any(it.days.overlaps(summary.year) for it in summary.gaps)
        caveats = {
            "Bars are net of charges.": True,
            "Charges are estimated: the tax P&L has Console's own.": pnl["charges_are_estimated"],
            "Some days are missing.": has_gaps,
            f"Sales of {left_out} of the securities below are left out.": left_out,
            "Not checked against your holdings.": not pnl["checked"],
        }
        self._caveats.setText(" ".join(text for text, applies in caveats.items() if applies))

    @property
    def _year(self) -> Year:
        return self._years[self._picker.currentIndex()]

    def _pick(self) -> None:
        self.chosen = self._year
        self._on_change()

    def _ask_where(self) -> None:
        ask_where_to_save(self, "Export gains", f"gains-{self._year}.csv", self._export_to)

    def _export_to(self, file: str) -> None:
        self._status.run(partial(self._write, Path(file)), self._export, saying="Exporting…")

    async def _write(self, file: Path) -> str:
        export = partial(export_gains, year=self._year, file=file)
        account = await self._open_account()
        count = await study(self._history, account, Report(account.clock), export)
        return f"Exported {counted(count, 'row')} to {file}."


def _whole_rupees(amount: float | None, *, is_signed: bool) -> str:
    if amount is None:
        return "Unknown"
    return (signed_rupees if is_signed else rupees)(round(amount)).removesuffix(".00")
