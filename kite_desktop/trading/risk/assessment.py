"""A proposal's exposure, filled in as Kite answers and kept fresh while a person looks at it."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.signals import Signal
from kite_desktop.base.tasks import Tasks
from kite_desktop.portfolio.pending import PendingOrder
from kite_desktop.portfolio.reader import SnapshotReader
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.risk import readings
from kite_desktop.trading.risk.changes import what_changed
from kite_desktop.trading.risk.exposure import Exposure, measure_exposure, measure_exposure_in_turns
from kite_desktop.trading.risk.margins import Margins, read_margins

Unlisted = Callable[[Snapshot], Iterable[PendingOrder]]
Objection = Callable[[Exposure], object]

_TIMEOUT = 8.0
_REFRESH_EVERY = 2.0


class Assessment:
    """`exposure` is the latest. `shown` is the one that the person is taken to have read: it moves
    on only with a change that matters, so that small ones can't add up unnoticed.
    """

    def __init__(
        self, account: Account, proposal: Proposal, reader: SnapshotReader, asked_at: float
    ) -> None:
        self.reader = reader
        self.exposure = self.shown = measure_exposure(proposal, reader.snapshot)
        self.only_reducing: set[int] = set()  # the steps that were shown as exits or stops
        self.news: str | None = None  # the last change that mattered
        self.revision = 0  # how many there have been
        self.has_ddpi: bool | None = None  # read only if it sets a trigger that sells holdings
        self.changed: Signal[[]] = Signal()
        self.settled = asyncio.Event()
        self._account = account
        self.proposal = proposal
        self._asked_at = asked_at
        self._parts = readings.parts_to_show(proposal)
        self._margins = Margins()
        self._unlisted: Unlisted = _none_unlisted
        self._objection: Objection = lambda _: None
        self._is_frozen = False
        self._tasks = Tasks()
        self._updating: asyncio.Task[None] | None = None
        self._refreshing: asyncio.Task[None] | None = None
        if proposal.shape == "plan":  # its exits were sized as exits, whatever else is under way
            self._accept(self.exposure)
        if not self._parts:
            self.settled.set()

    @property
    def is_settled(self) -> bool:
        return self.settled.is_set()

    def start(self, unlisted: Unlisted, objection: Objection) -> None:
        """`objection` is what the policy says to an exposure. A change in that matters too."""
        self._unlisted, self._objection = unlisted, objection
        if not self.is_settled:
            self._tasks.start(self._gather())
            self._tasks.start(self._settle_after(_TIMEOUT))
            self._update()

    async def caught_up(self) -> None:
        """Return once `exposure` counts all that has arrived, and our own unlisted orders."""
        while self._updating and not self._updating.done():
            await asyncio.wait([self._updating])

    def hurry(self) -> None:
        """A person is looking at it: whatever hasn't arrived in two seconds is unknown."""
        if not self.is_settled:
            self._tasks.start(self._settle_after(readings.SHORT_WAIT))

    def keep_fresh(self) -> None:
        """Read the account and the prices again every two seconds, until it is frozen."""
        if self._parts and not (self._refreshing or self._is_frozen):
            self._refreshing = self._tasks.start(self._refresh_for_ever())

    def freeze(self) -> None:
        """The person has answered what is on the screen now."""
        self._is_frozen = True
        if self._refreshing:
            self._refreshing.cancel()

    async def close(self) -> None:
        self.freeze()
        try:
            await self._tasks.cancel()
        finally:
            # These lead back to it, and a cycle would keep its snapshots until a full collection.
            self._unlisted, self._updating, self._refreshing = _none_unlisted, None, None
        await self.reader.close()

    async def _gather(self) -> None:
        self.reader.changed.connect(self._update)
        try:
            await asyncio.gather(
                self.reader.refresh(self._parts, self._asked_at),
                self._read_margins(),
                self._read_ddpi(),
            )
            await self.caught_up()
        finally:
            self._settle()

    async def _read_margins(self) -> None:
        self._margins = await read_margins(self._account, self.proposal)
        self._update()

    async def _read_ddpi(self) -> None:
        if self.proposal.sells_holdings_later:
            with contextlib.suppress(UserError):
                self.has_ddpi = (await self._account.parsed.user()).has_ddpi

    async def _settle_after(self, seconds: float) -> None:
        await self._account.clock.sleep(seconds)
        await self.caught_up()
        self._settle()

    def _settle(self) -> None:
        if not self.is_settled:
            self.reader.changed.disconnect(self._update)
            self.settled.set()
            self._accept(self.exposure)
            self.changed.emit()

    def _update(self) -> None:
        """Measure it again, in place of any measuring that this news has overtaken."""
        if self._updating:
            self._updating.cancel()
        if not self.is_settled:
            self._updating = self._tasks.start(self._show_latest())

    async def _show_latest(self) -> None:
        exposure = await self._measure()
        if not self.is_settled:
            self.exposure = self.shown = exposure
            self.changed.emit()

    async def _refresh_for_ever(self) -> None:
        await self.settled.wait()
        clock, last = self._account.clock, self._asked_at
        while True:
            await clock.sleep(last + _REFRESH_EVERY - clock.monotonic())
            last = clock.monotonic()
            with contextlib.suppress(TimeoutError):
                async with clock.timeout(_REFRESH_EVERY):
                    await self.reader.refresh(self._live_parts(), last)
            self._take_in(await self._measure())

    def _live_parts(self) -> set[Part]:
        """No more than the last check needs, so that Kite's rate limit has room left for that."""
        pairs = list(zip(self.shown.steps, self.shown.effects, strict=True))
        parts = {part for pair in pairs for part in readings.parts_to_check(*pair)}
        unread = self._parts - self.reader.snapshot.read_at.keys()
        watched = {Part.QUOTES} if self.proposal.instrument_ids else {Part.POSITIONS}
        if any(step.at_market and effect.only_reduces for step, effect in pairs):
            watched.add(Part.GTTS)  # one that is set meanwhile would be left behind
        return (parts | unread | watched) - {Part.ALERTS}

    def _take_in(self, now: Exposure) -> None:
        news = what_changed(self.shown, now)
        if not (news or now.gets_out) and self._objection(now) != self._objection(self.shown):
            news = "Its value has moved past one of your limits."
        self.exposure = now
        if news:
            self.news, self.revision = news, self.revision + 1
            self._accept(now)
        self.changed.emit()

    def _accept(self, exposure: Exposure) -> None:
        self.shown = exposure
        self.only_reducing |= {at for at, it in enumerate(exposure.effects) if it.only_reduces}

    async def _measure(self) -> Exposure:
        snapshot = self.reader.snapshot
        await snapshot.prepare()
        unlisted = self._unlisted(snapshot)
        return await measure_exposure_in_turns(
            self.proposal, snapshot, self._margins, unlisted, self.only_reducing
        )


def _none_unlisted(_snapshot: Snapshot) -> Iterable[PendingOrder]:
    return ()
