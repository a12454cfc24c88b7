"""The review's note that a sale from holdings is nearly long-term."""

from collections import Counter

from kite_desktop.history.long_term import long_term_note
from kite_desktop.history.service import History
from kite_desktop.portfolio.shares import Share
from kite_desktop.trading.approval.approval import Approval


async def add_tax_note(approval: Approval, history: History) -> None:
    """It joins the review when it is ready. Nothing waits for it, and it disarms nothing."""
    await approval.assessment.settled.wait()
    exposure = approval.assessment.exposure
    sales: Counter[Share] = Counter()
    for each in exposure.orders:
        order = each.order
        is_sale = order.is_delivery and not order.is_buy and each.pending.is_on_the_market
        if is_sale and (
            share := exposure.snapshot.shares.find(order.exchange, order.tradingsymbol)
        ):
            sales[share] += order.quantity
    if note := await long_term_note(history, approval.account, sales):
        approval.notes.append(note)
        approval.changed.emit()
