"""Telling the person that the loss limit was reached, and offering ways out. It closes nothing."""

import contextlib
from functools import partial

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.policy import ExitsOnly
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice, Offer
from kite_desktop.base.tasks import Tasks
from kite_desktop.base.text import counted
from kite_desktop.portfolio.pending import PendingOrder, Source
from kite_desktop.portfolio.positions import open_positions
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.gate import Gate
from kite_desktop.trading.own_requests import Planner, ask_person, exit_all
from kite_desktop.trading.plans.cancel import CancelManyRequest, propose_cancel
from kite_desktop.trading.proposals.proposal import MOST_STEPS
from kite_desktop.trading.review import wording

CANCEL_ENTRIES, EXIT_ALL = "Cancel entries…", "Exit all…"

_TITLE = "Daily loss limit reached"
_LISTS = (Part.ORDERS, Part.POSITIONS, Part.HOLDINGS, Part.GTTS, Part.ALERTS)
_READ_TIMEOUT = 5.0
_MOST_NAMED = 4


class LossOffers:
    def __init__(self, gate: Gate, frontend: Frontend) -> None:
        self._gate = gate
        self._frontend = frontend
        self._tasks = Tasks()

    def announce(self, account: Account, state: ExitsOnly) -> None:
        self._tasks.start(self._announce(account, state))

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _announce(self, account: Account, state: ExitsOnly) -> None:
        snapshot = Snapshot(account.catalog.lookup())
        with contextlib.suppress(UserError, TimeoutError):
            async with account.clock.timeout(_READ_TIMEOUT):
                snapshot = await read_snapshot(account, *_LISTS)
        entries = _resting_entries(snapshot)
        body = f"{state} {_what_is_open(snapshot, entries)}"
        self._frontend.notify(Notice(_TITLE, body))

        planners: dict[str, Planner] = {}
        if open_positions(snapshot) or not snapshot.has(Part.POSITIONS):
            planners[EXIT_ALL] = exit_all
        if request := _cancellation_of(list(entries)[:MOST_STEPS]):
            planners[CANCEL_ENTRIES] = partial(propose_cancel, request=request)
        if not planners:
            return
        offer = Offer(f"{_TITLE} on {account.name}", body, *planners)
        if chosen := await self._frontend.choose(offer):
            try:
                await ask_person(self._gate, account, planners[chosen], "Kite Desktop's loss limit")
            except UserError as error:
                self._frontend.notify(Notice("Nothing was sent", str(error)))


def _resting_entries(snapshot: Snapshot) -> dict[Source, PendingOrder]:
    """Orders, GTTs and alerts at Kite that would add exposure, which this app can't hold back."""
    if not snapshot.has(Part.POSITIONS, Part.HOLDINGS):
        return {}  # a stop could not be told from an entry
    ledger = snapshot.ledger
    children = {Source("order", it.order_id) for it in snapshot.orders or () if it.is_cover_stop}
    return {
        each.source: each
        for each in snapshot.pending
        if each.source not in children and each not in ledger.exits(ledger.slot_of(each.order))
    }


def _what_is_open(snapshot: Snapshot, entries: dict[Source, PendingOrder]) -> str:
    names = [
        wording.action(it.order) + {"gtt": " (GTT)", "alert": " (alert)"}.get(source.kind, "")
        for source, it in entries.items()
    ]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    sentences = [f"These can still fill: {', '.join(names[:_MOST_NAMED])}{more}."] * bool(names)
    if positions := len(open_positions(snapshot)):
        sentences.append(f"Nothing was closed: you have {counted(positions, 'open position')}.")
    if not snapshot.has(*_LISTS):
        sentences.append("Not all that is open could be read, so look in Kite.")
    return " ".join([*sentences, "Kite's own app is not bound."])


def _cancellation_of(sources: list[Source]) -> CancelManyRequest | None:
    ids = {
        "order_ids": [it.id for it in sources if it.kind == "order"],
        "trigger_ids": [int(it.id) for it in sources if it.kind == "gtt"],
    }
    given = {name: some for name, some in ids.items() if some}
    return CancelManyRequest.model_validate(given) if given else None
