"""Caps and a loss limit, offered before any assistant can propose a trade."""

from kite_desktop.accounts.policy import LIMIT_NAMES
from kite_desktop.base.errors import InvalidInput
from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.amounts import read_amount, write_amount
from kite_desktop.ui.windows.controls import field, labelled, section
from kite_desktop.ui.windows.loss_limit_form import vet_loss_limit
from kite_desktop.ui.windows.welcome.step import Setup, Step

_LIMITS = {
    "max_order_value": "Nothing larger is put to you for approval.",
    "max_daily_value": "The most that a day's orders may add up to.",
    "max_daily_loss": "Once today's positions have lost this much, you can only get out.",
}


class LimitsStep(Step):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._amounts = {
            name: field(LIMIT_NAMES[name], setup.advance, "No limit") for name in _LIMITS
        }
        fields = (
            column(labelled(amount), label(_LIMITS[name], "small"), spacing=4)
            for name, amount in self._amounts.items()
        )
        self.lay_out(
            "Set your limits",
            "No assistant can raise these, and they never block a cancellation or an exit. They "
            "bind only what goes through Kite Desktop.",
            section(*fields, spacing=14),
            label("Write 50000 or 2.5 lakh, or leave it blank. Change them under Limits.", "muted"),
        )

    def enter(self) -> None:
        for name, amount in self._amounts.items():
            amount.setText(write_amount(getattr(self.setup.account.policy_store.policy, name)))
        self._amounts["max_order_value"].setFocus()

    async def complete(self) -> None:
        edits = {
            name: read_amount(amount.text(), amount.accessibleName())
            for name, amount in self._amounts.items()
            if amount.isModified()
        }
        account, loss = self.setup.account, edits.get("max_daily_loss")
        if loss is not None and (warning := await vet_loss_limit(account, loss)):
            raise InvalidInput(warning, "If you mean that, set it afterwards, under Limits.")
        if edits:
            await account.policy_store.change(**edits)
