"""One profile: who is logged in, and what can be done with it."""

from collections.abc import Callable

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.catalog.catalog import Catalog
from kite_desktop.core import Core
from kite_desktop.finance.rupees import grouped
from kite_desktop.ui.widgets import STRETCH, column, label, row
from kite_desktop.ui.windows.accounts.login_panel import LoginPanel, logs_itself_in
from kite_desktop.ui.windows.accounts.trial_order import TrialOrder
from kite_desktop.ui.windows.controls import action, beside, restyle, section
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.status_line import StatusLine


class AccountCard(View):
    def __init__(
        self,
        core: Core,
        profile: str,
        on_remove: Callable[[str], None],
        on_set_up: Callable[[str], None],
    ) -> None:
        super().__init__(core)
        self._profile = profile
        self._on_remove = on_remove
        self._on_set_up = on_set_up
        self._default = label("Default", "badge", wrap=False)
        self._restriction = label(role="badge", tone="caution", wrap=False)
        self._who, self._catalog = label(), label(role="small")
        self._status = StatusLine()
        self._make_default = action(
            "Make default", self._choose, "quiet", name=f"Make {profile} the default"
        )
        self._remove = action("Remove", self._ask, "quiet", tone="bad", name=f"Remove {profile}")
        self._set_up = action("Add a Kite app", self._add_app, name=f"Add a Kite app to {profile}")
        self._login = LoginPanel(core, profile, self._set_up, self._remove)
        self._trial = TrialOrder(core) if profile == PRACTICE else None

        self._keep = action("Keep it", self._keep_it)
        warning = (
            f"Remove '{profile}'? This logs it out and erases its keys and limits from this "
            "computer. Its orders at Kite, its activity and its history stay."
        )
        confirm = action("Remove profile", self._remove_it, "primary", tone="bad")
        self._question = section(
            label(warning, tone="caution"), row(self._keep, confirm, STRETCH), role="caution"
        )

        name = label(profile, "heading", wrap=False)
        name.setMinimumWidth(1)
        simulated = [label("No real money", "badge", wrap=False)] if self._trial else []
        title = row(name, *simulated, self._default, self._restriction, STRETCH)
        about = beside(column(title, self._who, self._catalog, spacing=4), self._make_default)
        trial = [self._trial] if self._trial else []
        card = section(about, *trial, self._login, self._status, self._question, spacing=12)
        self.setLayout(column(card))
        self._question.hide()
        self.refresh_on(core.profiles.changed)

    def take_focus(self) -> None:
        if self._trial:
            self._trial.take_focus()
        else:
            self._login.take_focus()

    def refresh(self) -> None:
        profiles = self.core.profiles
        account = profiles.accounts.get(self._profile)
        is_own = self._profile != PRACTICE and not profiles.is_fixed
        is_default = self._profile == profiles.default
        self._default.setVisible(is_default and len(profiles.names) > 1)
        self._make_default.setVisible(is_own and not is_default)
        self._remove.setVisible(is_own)
        self._set_up.setVisible(bool(account and account.has_no_app))
        self._login.setVisible(not logs_itself_in(self._profile, account))
        self._who.setText(describe_login(self._profile, account))
        restyle(self._who, tone="good" if account and account.session.login else "muted")
        self._restriction.setText(_restriction(account) if account else "")
        self._catalog.setText(_describe_catalog(account.catalog) if account else "")
        for each in (self._restriction, self._catalog):
            each.setVisible(bool(each.text()))
        if account:
            self.refresh_on(account.catalog.changed)

    def _choose(self) -> None:
        self._status.run(self._become_default, self._make_default)

    async def _become_default(self) -> None:
        await self.core.profiles.set_default(self._profile)

    def _add_app(self) -> None:
        self._on_set_up(self._profile)

    def _ask(self) -> None:
        self._question.show()
        self._keep.setFocus()

    def _keep_it(self) -> None:
        self._remove.setFocus()
        self._question.hide()

    def _remove_it(self) -> None:
        self._on_remove(self._profile)


def describe_login(profile: str, account: Account | None) -> str:
    if account and (login := account.session.login):
        until = f"{login.expires_at:%H:%M IST on %A}"
        return f"Logged in as {login.user_name} ({login.user_id}) until {until}"
    if not account or logs_itself_in(profile, account):
        return "A simulated account with made-up prices"
    if account.keyring_fault:
        return "Waiting for the keyring"
    if account.has_no_app:
        return "No Kite app's keys, so assistants see only imported statements"
    state = "The login has ended" if account.session.status == "expired" else "Not logged in"
    keys = account.session.keys
    return f"{state} ({keys.user_id})" if keys and keys.user_id else state


def _restriction(account: Account) -> str:
    policy = account.policy_store.policy
    return "Read-only" if policy.read_only else "Paused" if policy.paused else ""


def _describe_catalog(catalog: Catalog) -> str:
    if catalog.progress is not None:
        so_far = f" {grouped(catalog.progress)} so far" if catalog.progress else ""
        return f"Downloading today's instruments…{so_far}"
    if catalog.failure:
        return catalog.failure
    if index := catalog.index:
        return f"{grouped(index.size)} instruments, as of {index.loaded_at:%d %b, %H:%M}"
    return ""
