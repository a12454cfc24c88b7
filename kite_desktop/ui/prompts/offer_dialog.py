"""A question about a next step. Nothing that it offers sends an order by itself."""

import asyncio

from kite_desktop.base.frontend import Offer
from kite_desktop.base.text import plain
from kite_desktop.ui.prompts.prompt import Prompt
from kite_desktop.ui.widgets import STRETCH, button, column, label, panel, row

_WIDTH = 480


class OfferDialog(Prompt):
    def __init__(self, offer: Offer) -> None:
        super().__init__(offer.title)
        self.answer: asyncio.Future[str | None] = asyncio.Future()  # the label accepted
        self._offer = offer
        text = column(label(offer.title, "heading"), label(plain(offer.body, 1000)), STRETCH)
        decline, accept = (
            button("Not now", self.decline),
            button(offer.accept_label, self.accept, "primary"),
        )
        others = [button(offer.other_label, self._accept_other)] if offer.other_label else []
        footer = panel(row(self.key_hint, STRETCH, decline, *others, accept), "footer", (20, 12))
        self.setLayout(column(panel(text, margins=(20, 18)), footer, spacing=0))
        decline.setFocus()

    def accept(self) -> None:
        self._finish(self._offer.accept_label)

    def _accept_other(self) -> None:
        self._finish(self._offer.other_label)

    def decline(self) -> None:
        self._finish(None)

    def _finish(self, accepted: str | None) -> None:
        if not self.answer.done():
            self.answer.set_result(accepted)


async def put_offer(offer: Offer) -> str | None:
    dialog = OfferDialog(offer)
    try:
        dialog.ensurePolished()
        dialog.position(_WIDTH, dialog.heightForWidth(_WIDTH))
        dialog.present()
        return await dialog.answer
    finally:
        dialog.dismiss()
