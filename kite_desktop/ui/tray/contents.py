"""What the icon, its tooltip and its menu say at this moment."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import Figure
from kite_desktop.base.clock import IST
from kite_desktop.base.text import counted
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.core import Core
from kite_desktop.finance.rupees import grouped, price
from kite_desktop.trading.review import wording
from kite_desktop.ui.prompts.approval_queue import ApprovalQueue
from kite_desktop.ui.tray.commands import Commands
from kite_desktop.ui.tray.figures import Absent, TrayFigures, doubt_mark
from kite_desktop.ui.tray.icon import State
from kite_desktop.ui.tray.menu import Item

_MOST_ORDERS = 15


class Contents:
    """The tray's icon state, tooltip and menu items, worked out from the core."""

    def __init__(self, core: Core, approvals: ApprovalQueue, commands: Commands) -> None:
        self.figures: Mapping[Account, TrayFigures] = {}
        self._core = core
        self._approvals = approvals
        self._commands = commands

    @property
    def accounts(self) -> list[Account]:
        """The accounts to list. Beside real ones, the practice account shows only while in use."""
        opened = sorted(self._core.profiles.accounts.values(), key=lambda it: it.is_practice)
        return [it for it in opened if not it.is_practice or it.session.login or len(opened) == 1]

    @property
    def state(self) -> State:
        if self._approvals.count:
            return State.WAITING
        # A practice login must not pass for the real one.
        judged = [it for it in self.accounts if not it.is_practice] or self.accounts
        if not (logged_in := [it for it in judged if it.session.login]):
            return State.LOGGED_OUT
        if any(it.policy_store.exits_only for it in logged_in):
            return State.EXITS_ONLY
        return (
            State.PAUSED
            if any(it.policy_store.policy.paused for it in logged_in)
            else State.LOGGED_IN
        )

    @property
    def tooltip(self) -> str:
        waiting = (
            [f"{counted(count, 'approval')} waiting"] if (count := self._approvals.count) else []
        )
        return "\n".join(["Kite Desktop", *waiting, *map(_summary, self.accounts)])

    def items(self) -> list[Item]:
        calls = list(self._attention_items())
        return [
            *calls,
            *([Item("after attention")] if calls else []),
            *self._profiles(),
            *self._catalog(),
            Item("after profiles"),
            Item("open", "Open Kite Desktop", self._commands.show_window, "O"),
            Item("quit", "Quit", self._core.quit_requested.emit, "Q"),
        ]

    def _attention_items(self) -> Iterator[Item]:
        trading = self._core.trading
        if count := self._approvals.count:
            yield Item(
                "review", f"Review {counted(count, 'approval')}", self._approvals.review, "R"
            )
        if unknown := trading.journal.unsettled():
            text = f"Check {counted(len(unknown), 'unknown outcome')}…"
            yield Item("unknown", text, partial(self._commands.show_window, "activity"), "k")
        for name in self._core.profiles.accounts:
            if until := trading.cooldown.until(name):
                whose = f"{name}’s " * (len(self.accounts) > 1)
                text = f"End the hold on {whose}proposals (until {until.astimezone():%H:%M})"
                yield Item(f"hold {name}", text, partial(trading.cooldown.release, name), "E")

    def _profiles(self) -> Iterator[Item]:
        accounts = self.accounts
        if not accounts:
            yield Item("practice", "Open the practice account", self._commands.open_practice, "p")
        elif len(accounts) == 1:
            yield from self._profile(accounts[0])
        else:
            for it in accounts:
                yield Item(f"profile {it.name}", _summary(it), children=list(self._profile(it)))
            yield Item("before all")
            for it in accounts:
                if not (it.session.login or it.has_no_app):
                    log_in = partial(self._commands.log_in, it.name)
                    yield Item(f"log in {it.name}", f"Log in to {it.name}", log_in, "i")
            if not all(it.policy_store.policy.paused for it in accounts):
                pause = partial(self._commands.pause, *accounts)
                yield Item("pause all", "Pause all trading", pause, "P")

    def _profile(self, account: Account) -> Iterator[Item]:
        commands, name, keys = self._commands, account.name, account.session.keys
        if account.is_practice:
            yield Item("who", "Practice account · made-up money")
        else:
            yield Item("who", f"{name} · {keys.user_id}" if keys and keys.user_id else name)
        if login := account.session.login:
            yield Item("until", f"Logged in until {_in_both_zones(login.expires_at)}")
            yield Item("before figures")
            yield from self._figure_items(account)
            yield Item("exit all", "Exit all positions…", partial(commands.exit_all, account), "x")
            yield Item("after figures")
        elif account.has_no_app:
            yield Item("until", "No Kite app’s keys")
            yield Item("before login")
            yield Item("history", "History…", partial(commands.show_window, "history", name), "H")
        else:
            yield Item("until", "The keyring is locked" if account.keyring_fault else "Logged out")
            yield Item("before login")
            yield Item("log in", "Log in", partial(commands.log_in, name), "i")
            yield Item("link", "Copy login link", partial(commands.copy_login_link, name), "C")
        if state := account.policy_store.exits_only:
            cause = "Loss limit reached: exits" if state.loss else "Exits"
            text = f"{cause} only until {_in_both_zones(state.until)}"
            yield Item("exits only", text, partial(commands.show_window, "limits", name))
        if account.policy_store.policy.paused:  # limits are loosened only in the window
            yield Item(
                "resume", "Resume trading…", partial(commands.show_window, "limits", name), "s"
            )
        else:
            yield Item("pause", "Pause trading", partial(commands.pause, account), "P")
        if login:
            yield Item("log out", "Log out", partial(commands.log_out, account), "L")

    def _figure_items(self, account: Account) -> Iterator[Item]:
        """The rows for funds, the day's P&L and open orders.

        The same rows before and after the figures arrive, so that none moves under a click.
        """
        figures = self.figures.get(account) or TrayFigures(account)
        if self._core.settings.show_amounts_in_menu:
            show = partial(self._commands.show_window, "today", account.name)
            for name, figure in (("Funds", figures.funds), ("Day P&L", figures.day_pnl)):
                yield Item(
                    name, f"{name}: {figure.value if isinstance(figure, Absent) else figure}", show
                )
        if isinstance(orders := figures.open_orders, Absent):
            yield Item("orders", f"Open orders: {orders.value}", children=())
        else:
            count = len(orders.rows)
            rows = [self._cancellation(account, row) for row in orders.rows[:_MOST_ORDERS]]
            if more := count - len(rows):
                rows.append(Item("more", f"and {more} more in Kite’s order book"))
            if unread := len(orders.unreadable):
                rows.append(Item("unread", f"{unread} in Kite’s order book could not be read"))
            text = f"Open orders: {count or 'none'}{doubt_mark(account, Figure.OPEN_ORDERS)}"
            yield Item("orders", text, letter="d", children=rows)

    def _cancellation(self, account: Account, row: OrderStatus) -> Item:
        order = row.unfilled
        trigger = f", trigger {price(order.trigger_price)}" if order.trigger_price else ""
        cancel = partial(self._commands.cancel_order, account, row.order_id)
        return Item(row.order_id, f"Cancel {wording.action_with_price(order)}{trigger}…", cancel)

    def _catalog(self) -> Iterator[Item]:
        for account in self.accounts:
            if (rows := account.catalog.progress) is not None:
                yield Item("catalog", f"Updating instruments… {grouped(rows) if rows else ''}")
                return
            if account.catalog.failure:
                explain = partial(self._commands.show_window, "doctor", account.name)
                yield Item("catalog", "Instruments could not be updated…", explain)
                return


def _summary(account: Account) -> str:
    login = (
        "logged in" if account.session.login else "no keys" if account.has_no_app else "logged out"
    )
    store = account.policy_store
    states = ", paused" * store.policy.paused + ", exits only" * bool(store.exits_only)
    return f"{account.name}: {login}{states}"


def _in_both_zones(moment: datetime) -> str:
    indian, local = moment.astimezone(IST), moment.astimezone()
    here = "" if local.utcoffset() == indian.utcoffset() else f" ({local:%a %H:%M} here)"
    return f"{indian:%H:%M} IST{here}"
