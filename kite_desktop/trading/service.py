"""The parts of an order's path, put together."""

from pathlib import Path

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.callback_server import CallbackServer
from kite_desktop.base.clock import Clock
from kite_desktop.base.frontend import Frontend
from kite_desktop.base.tasks import Tasks
from kite_desktop.history.service import History
from kite_desktop.trading.approval.approval import Approver
from kite_desktop.trading.approval.cooldown import Cooldown
from kite_desktop.trading.bare_exits import BareExits
from kite_desktop.trading.execution.announcer import Announcer
from kite_desktop.trading.execution.browser_handover import Handover
from kite_desktop.trading.execution.executor import Executor
from kite_desktop.trading.execution.follower import Follower
from kite_desktop.trading.gate import Gate
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.loss_offers import LossOffers
from kite_desktop.trading.loss_watch import LossWatch


class Trading:
    def __init__(
        self,
        folder: Path,
        clock: Clock,
        frontend: Frontend,
        dialog: Approver,
        loopback: CallbackServer,
        history: History,
    ) -> None:
        self.journal = Journal(folder)
        self._announcer = Announcer(self.journal, frontend)
        self.follower = Follower(self.journal, self._announcer)
        self.cooldown = Cooldown(clock, frontend)
        self._handover = Handover(frontend, loopback, self.journal)
        executor = Executor(self.journal, self.follower, self._announcer, self._handover, frontend)
        self.gate = Gate(
            dialog, self.journal, executor, self.follower, self._announcer, self.cooldown, history
        )
        self._bare_exits = BareExits(self.gate, frontend)
        self._loss_offers, self._loss_watches = LossOffers(self.gate, frontend), Tasks()
        executor.left_bare.connect(self._bare_exits.offer)

    def start(self) -> None:
        self.follower.start()

    def watch(self, account: Account) -> None:
        account.changed.connect(self.gate.halt_if_invalid)
        account.session.changed.connect(lambda: self.follower.follow(account))
        self.follower.follow(account)
        loss_watch = LossWatch(account, self._loss_watches)
        loss_watch.reached.connect(self._loss_offers.announce)
        self.journal.changed.connect(loss_watch.note_entry)

    async def close(self) -> None:
        await self.gate.close()
        await self._bare_exits.close()
        await self._loss_offers.close()
        await self._handover.close()
        await self.follower.close()
        await self._loss_watches.cancel()
        await self._announcer.close()
        await self.journal.close()
