"""A yes-or-no question about a next step. Nothing that it offers sends an order by itself."""

import asyncio

from kite_desktop.base.frontend import Offer
from kite_desktop.base.text import plain
from kite_desktop.ui.prompts.prompt import Prompt
from kite_desktop.ui.widgets import STRETCH, button, column, label, panel, row

_WIDTH = 480


class OfferDialog(Prompt):
    def __init__(self, offer: Offer) -> None:
        super().__init__(offer.title)
        self.answer: asyncio.Future[bool] = asyncio.Future()
        text = column(label(offer.title, "heading"), label(plain(offer.body, 1000)), STRETCH)
        decline, accept = (
            button("Not now", self.decline),
            button(offer.accept_label, self.accept, "primary"),
        )
        footer = panel(row(STRETCH, decline, accept), "footer", (20, 12))
        self.setLayout(column(panel(text, margins=(20, 18)), footer, spacing=0))
        decline.setFocus()

    def accept(self) -> None:
        self._finish(True)

    def decline(self) -> None:
        self._finish(False)

    def _finish(self, is_accepted: bool) -> None:
        if not self.answer.done():
            self.answer.set_result(is_accepted)


async def put_offer(offer: Offer) -> bool:
    dialog = OfferDialog(offer)
    try:
        dialog.ensurePolished()
        dialog.present(_WIDTH, dialog.heightForWidth(_WIDTH))
        return await dialog.answer
    finally:
        dialog.dismiss()
