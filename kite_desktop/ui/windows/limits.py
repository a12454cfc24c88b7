"""A profile's policy. This page is the only place where it is loosened."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QFrame

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import InvalidInput
from kite_desktop.core import Core
from kite_desktop.finance.rupees import rupees
from kite_desktop.ui.widgets import STRETCH, column, label, row
from kite_desktop.ui.windows.amounts import read_amount, write_amount
from kite_desktop.ui.windows.controls import (
    action,
    beside,
    check_box,
    explained,
    field,
    group,
    labelled,
    radio,
    section,
)
from kite_desktop.ui.windows.keyring_notice import KeyringNotice
from kite_desktop.ui.windows.loss_limit_form import LossLimitForm
from kite_desktop.ui.windows.page import ProfilePage
from kite_desktop.ui.windows.status_line import StatusLine
from kite_desktop.ui.windows.wording import SAVING

_IN_CLIENT = (
    "Less safe. Kite Desktop can't tell whether you answered or the client did, and some clients "
    "can be set to say yes by themselves. Orders that need typing still come to the dialog."
)


class LimitsPage(ProfilePage):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._shown: Account | None = None
        self._opening, self._switching = StatusLine(), StatusLine()
        self._choosing, self._saving = StatusLine(), StatusLine()
        self._held = label(tone="caution")
        end = action("End the hold", self._end_hold)
        self._hold = section(beside(self._held, end), role="caution")
        self._loss = LossLimitForm()
        forms = (self._build_switches(), self._build_amounts(), self._loss, self._build_approval())
        self._form = group(*forms, spacing=12)
        self.lay_out(
            self.heading("Limits", "Only you can loosen these, and only here. No assistant can."),
            KeyringNotice(core),
            self._opening,
            self._hold,
            self._form,
        )
        self._hold.hide()
        trading = core.trading
        self.refresh_on(core.profiles.changed, trading.gate.changed, trading.cooldown.changed)

    def refresh(self) -> None:
        account = self.core.profiles.accounts.get(self.profile)
        self._form.setEnabled(account is not None and not account.keyring_fault)
        if not account:
            self._opening.run(self._open)
            return
        policy, is_another = account.policy_store.policy, account is not self._shown
        self._shown = account
        self._loss.show_account(account)
        self._paused.setChecked(policy.paused)
        self._read_only.setChecked(policy.read_only)
        (self._in_client if policy.approval == "client" else self._in_dialog).setChecked(True)
        for name, amount in self._amounts.items():
            if is_another or not amount.isModified():
                amount.setText(write_amount(getattr(policy, name)))
        if is_another:
            self._saving.say()
        self._used.setText(f"{rupees(account.policy_store.used_today)} used today")
        until = self.core.trading.cooldown.until(account.name)
        self._hold.setVisible(until is not None)
        if until:
            self._held.setText(
                f"You declined several proposals in a row, so until {until:%H:%M} IST only "
                "cancellations and exits will ask you."
            )
            self.refresh_in((until - self.core.clock.now()).total_seconds())

    def _build_switches(self) -> QFrame:
        self._paused = check_box("Pause trading", self._switch_pause)
        self._read_only = check_box("Read-only", self._switch_read_only)
        return section(
            explained(self._paused, "Assistants can still read, and ask to cancel an order."),
            explained(self._read_only, "Assistants can only read. They get no way to trade."),
            self._switching,
        )

    def _build_amounts(self) -> QFrame:
        self._amounts = {
            "max_order_value": field("Cap on one order", self._save, "No cap"),
            "max_daily_value": field("Cap on one day", self._save, "No cap"),
            "type_to_confirm_above": field("Type to confirm above", self._save),
        }
        self._used = label(role="small")
        notes = (
            label("Blank for none", "small"),
            self._used,
            label("You also type the quantity", "small"),
        )
        fields = row(spacing=12)
        for amount, note in zip(self._amounts.values(), notes, strict=True):
            amount.textEdited.connect(self._note_edit)
            fields.addLayout(column(labelled(amount), note, STRETCH, spacing=4), 1)
        self._save_button = action("Save amounts", self._save)
        footer = row(self._save_button, self._saving, STRETCH, spacing=12)
        footer.setStretchFactor(self._saving, 100)
        about = "Write 50000, 1,00,000 or 2.5 lakh. A cap never blocks a cancellation or an exit."
        return section(label("Amounts", "heading"), label(about, "muted"), fields, footer)

    def _build_approval(self) -> QFrame:
        self._in_dialog = radio("In Kite Desktop's dialog", self._choose_approval)
        self._in_client = radio("In the client, where it can ask", self._choose_approval)
        return section(
            label("Where you approve", "heading"),
            explained(self._in_dialog, "Recommended. It shows exactly what will be sent."),
            explained(self._in_client, _IN_CLIENT),
            self._choosing,
        )

    async def _open(self) -> None:
        await self.open_account()

    def _switch_pause(self) -> None:
        self._switching.run(partial(self._change, paused=self._paused.isChecked()))

    def _switch_read_only(self) -> None:
        self._switching.run(partial(self._change, read_only=self._read_only.isChecked()))

    def _choose_approval(self) -> None:
        approval = "client" if self._in_client.isChecked() else "desktop"
        self._choosing.run(partial(self._change, approval=approval))

    def _note_edit(self) -> None:
        self._saving.say("Not saved yet.", "caution")

    def _save(self) -> None:
        self._saving.run(self._save_amounts, self._save_button, saying=SAVING)

    async def _save_amounts(self) -> str:
        amounts = {
            name: read_amount(amount.text(), amount.accessibleName())
            for name, amount in self._amounts.items()
        }
        if amounts["type_to_confirm_above"] is None:
            raise InvalidInput("Type to confirm above needs an amount. With 0, you always type.")
        # Only what was edited: until the keyring has been read, the rest are just defaults.
        shown = self.core.profiles.accounts[self.profile].policy_store.policy
        await self._change(
            **{name: it for name, it in amounts.items() if it != getattr(shown, name)}
        )
        for amount in self._amounts.values():
            amount.setModified(False)
        self.refresh()
        return "Saved."

    async def _change(self, **changes: object) -> None:
        policy_store = self.core.profiles.accounts[self.profile].policy_store
        change = policy_store.pause() if changes.get("paused") else policy_store.change(**changes)
        try:
            await asyncio.shield(change)  # a second click must not leave it half stored
        finally:
            self.refresh_in(0)  # what is in force, whether or not it was stored

    def _end_hold(self) -> None:
        self.core.trading.cooldown.release(self.profile)
