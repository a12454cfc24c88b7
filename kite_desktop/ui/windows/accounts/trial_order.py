"""An order on the practice account, by the very path that an assistant's would take."""

import asyncio
from functools import partial
from typing import Any

from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import kite_command
from kite_desktop.core import Core
from kite_desktop.desktop.machine import HOME_VARIABLE
from kite_desktop.finance.rupees import price
from kite_desktop.link.mcp_client import ClientError, McpClient
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.connection_check import run_with_client
from kite_desktop.ui.windows.controls import action, beside, section
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.status_line import StatusLine

TRIAL_CLIENT = "Try an order"  # the name that it calls under

_SHARE = "INFY"


class TrialOrder(View):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._entry: Entry | None = None
        self._quantity = 1
        self._button = action("Try an order", self._start, "primary")
        self._status = StatusLine()
        text = column(
            label("See how an assistant asks you", "strong"),
            label(
                f"This reads the price of {_SHARE} and proposes a small purchase, just as an "
                "assistant would. Nothing is sent until you approve it."
            ),
            spacing=3,
        )
        offer = beside(text, self._button)
        offer.setSpacing(20)
        self.setLayout(column(section(offer, self._status, role="feature")))
        self.refresh_on(core.trading.journal.changed)

    def take_focus(self) -> None:
        self._button.setFocus()

    def refresh(self) -> None:
        if entry := self._entry:
            outcome = f"{entry.shown.headline}: {entry.summary}."
            tone = "good" if entry.status in ("accepted", "filled") else "caution"
            self._status.say(f"You approved. {outcome} It is listed under Activity.", tone)

    def _start(self) -> None:
        self._entry = None
        self._status.run(self._try, self._button, saying=f"Reading the price of {_SHARE}…")

    async def _try(self) -> None:
        account = await self.core.profiles.open(PRACTICE)
        await account.unlock()
        if not await account.current_login():
            raise UserError("The practice account is logged out. Choose Log in first.")
        if account.policy_store.policy.read_only:
            raise UserError("The practice account is read-only. You can change that under Limits.")
        command = [*kite_command(), "--profile", PRACTICE, "mcp"]
        talk = partial(self._propose, asyncio.get_running_loop())
        try:
            result = await run_with_client(
                command, TRIAL_CLIENT, {HOME_VARIABLE: str(self.core.folder)}, talk
            )
        except ClientError as error:
            self._status.say(str(error), "caution")
            return
        self._quantity += 1  # the same order again would be warned of as a repeat
        self._entry = await self.core.trading.journal.get(result["approval_id"])
        self.refresh()

    def _propose(self, loop: asyncio.AbstractEventLoop, client: McpClient) -> dict[str, Any]:
        """Place the order through the client. This runs off the GUI thread."""
        quotes = client.call_tool("market", {"mode": "ltp", "instruments": [f"NSE:{_SHARE}"]})
        last_price = price(quotes["data"][f"NSE:{_SHARE}"]["last_price"])
        waiting = f"{_SHARE} is at {last_price}. Approve or decline the order in its window."
        loop.call_soon_threadsafe(self._status.say, waiting)
        return client.place_order(
            {
                "exchange": "NSE",
                "tradingsymbol": _SHARE,
                "transaction_type": "BUY",
                "quantity": self._quantity,
                "product": "CNC",
                "order_type": "MARKET",
            }
        )
