"""A position, a holding and an open order as rows of the page. What is unknown is a dash."""

from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.finance.rupees import grouped, price, rupees, signed_rupees
from kite_desktop.insights.today import Held
from kite_desktop.portfolio.sums import Rupees
from kite_desktop.ui.windows.today.table import Cell, Line

UNKNOWN = "—"
ADD_STOP = "Add stop"
HELD_HEADINGS = ("Instrument", "Quantity", "Total P&L", "Stop")
ORDER_HEADINGS = ("Instrument", "Quantity", "Price")

_KINDS = {"CE": "call", "PE": "put", "FUT": "future"}


def amount(figure: Rupees) -> str:
    return UNKNOWN if figure is None else rupees(figure)


def gain(figure: Rupees, note: str = "") -> Cell:
    tone = "" if not figure else "good" if figure > 0 else "bad"
    return Cell(UNKNOWN if figure is None else signed_rupees(figure), note, tone)


def held_line(held: Held) -> Line:
    slot, listed = held.slot, held.derivative
    where = f"{slot.exchange} · {slot.product}"
    title = Cell(slot.tradingsymbol, where)
    if listed and listed.expiry and listed.instrument_type in _KINDS:
        strike = f" {grouped(listed.strike)}" if listed.strike else ""
        title = Cell(
            f"{listed.name}{strike} {_KINDS[listed.instrument_type]}",
            f"{listed.expiry.day} {listed.expiry:%b} · {where}",
        )
    last = f"LTP {price(held.last_price)}" if held.last_price else "no price"
    size = grouped(abs(held.quantity)) + " short" * (held.quantity < 0)
    cells = (title, Cell(size, last), gain(held.pnl), _stop(held))
    is_covered = held.status in ("covered", "over_covered")
    return Line(f"{slot.tradingsymbol} {slot.product}", cells, (ADD_STOP,) * is_covered)


def order_line(row: OrderStatus) -> Line:
    order = row.unfilled
    size = f"{order.transaction_type.capitalize()} {grouped(order.quantity)}"
    filled = f"{grouped(row.filled_quantity)} filled" if row.filled_quantity else ""
    trigger = f"trigger {price(order.trigger_price)}" if order.trigger_price else ""
    cells = (
        Cell(order.tradingsymbol, f"{order.exchange} · {order.product} · {row.status.lower()}"),
        Cell(size, filled, "buy" if order.is_buy else "sell"),
        Cell(price(order.limit) if order.limit else "Market", trigger),
    )
    return Line(f"{size.lower()} {order.tradingsymbol}", cells)


def _stop(held: Held) -> Cell:
    if not held.triggers:
        return Cell("Unknown" if held.status == "unknown" else "None", tone="caution")
    nearest, *others = held.triggers
    if held.status == "covered":
        return Cell(price(nearest), f"and {len(others)} more" * bool(others))
    part = f"for {grouped(held.stopped)} of {grouped(abs(held.quantity))}"
    return Cell(price(nearest), part, "caution")
