"""Arranging a proposal: an exit's stops are added to it, and its steps are put in order."""

import asyncio
from dataclasses import replace

from kite_desktop.accounts.account import Account
from kite_desktop.base.clock import Clock
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.models.order import Order
from kite_desktop.portfolio.reader import SnapshotReader
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.planning.ordering import in_order
from kite_desktop.trading.planning.stops import (
    check_no_bracket,
    stop_steps,
    through_its_cover_order,
)
from kite_desktop.trading.proposals.proposal import MOST_STEPS, Proposal, Step
from kite_desktop.trading.risk import readings


def reader_for(account: Account, proposal: Proposal) -> tuple[SnapshotReader, float]:
    """A reader that starts from what the proposal was made from, and the time of that."""
    start, ids = proposal.snapshot, proposal.instrument_ids
    if start and not (start.is_free_plan or start.quotes.keys() >= set(ids)):
        start = replace(start, read_at={k: v for k, v in start.read_at.items() if k != Part.QUOTES})
    reader = SnapshotReader(account, start)
    reader.instruments = ids
    reader.spots = set(filter(None, map(reader.snapshot.lookup.spot_id, ids)))
    return reader, min(reader.snapshot.read_at.values(), default=account.clock.monotonic())


async def read_for_arranging(
    proposal: Proposal, reader: SnapshotReader, clock: Clock, since: float
) -> None:
    """Wait for what tells an exit from an entry, and only briefly for the rest."""
    if not (required := readings.required_parts(proposal.steps)):
        return
    wanted = readings.parts_to_show(proposal)
    if len(proposal.steps) == 1:
        has_limit = any(it.is_on_the_market and it.order.limit for it in proposal.actions[0].adds)
        wanted -= {Part.FUNDS} if has_limit else {Part.FUNDS, Part.QUOTES}
    await asyncio.gather(
        reader.refresh(required, since), readings.refresh_briefly(reader, clock, wanted, since)
    )
    # A Kite that is slow to give one list is slow to give the stops too.
    await readings.refresh_briefly(reader, clock, {Part.GTTS} - _tried(reader), since)


def arrange(proposal: Proposal, snapshot: Snapshot) -> Proposal:
    """Raises InvalidInput if the steps can't be made safe."""
    if not proposal.steps:
        raise InvalidInput(". ".join([proposal.headline, *proposal.left_out]) + ".")
    steps = [_marked(step, snapshot) for step in proposal.steps]
    if not proposal.keep_stops:
        if len(steps) == 1:
            steps = [through_its_cover_order(steps[0], snapshot)]
        steps += stop_steps(steps, snapshot)
    if len(steps) > MOST_STEPS:
        raise InvalidInput(
            f"With its stops it comes to {len(steps)} steps, and one approval takes at most "
            f"{MOST_STEPS}. Split it. Nothing was sent."
        )
    steps = in_order(steps, snapshot)
    check_no_bracket(steps, snapshot)
    return replace(proposal, steps=tuple(steps), snapshot=None)


def _tried(reader: SnapshotReader) -> set[Part]:
    return {*reader.snapshot.read_at, *reader.snapshot.failures}


def _marked(step: Step, snapshot: Snapshot) -> Step:
    """Whether it is at the market is settled now, so that no move in price changes its kind."""
    adds = step.action.adds
    fills_now = bool(adds) and all(
        each.is_on_the_market and _is_marketable(each.order, snapshot) for each in adds
    )
    return replace(step, at_market=step.at_market or fills_now)


def _is_marketable(order: Order, snapshot: Snapshot) -> bool:
    if order.variety == "amo":
        return False
    if not order.limit:
        return True
    last = snapshot.last_price(order.instrument_id)
    return bool(last and (order.limit >= last.value if order.is_buy else order.limit <= last.value))
