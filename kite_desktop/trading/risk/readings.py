"""Which parts of the account a step's effect depends on, and waiting for them."""

import contextlib
from collections.abc import Collection, Iterable

from kite_desktop.base.clock import Clock
from kite_desktop.portfolio.reader import SnapshotReader
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.trading.proposals.proposal import Proposal, Step
from kite_desktop.trading.risk.effect import Effect, parts_behind

SHORT_WAIT = 2.0  # for what is only good to know


def required_parts(steps: Iterable[Step]) -> set[Part]:
    """Without these, it can't be told whether the steps open or close anything."""
    return {
        part for step in steps for each in step.action.adds for part in parts_behind(each.order)
    }


def parts_to_show(proposal: Proposal) -> set[Part]:
    """All that a first reading asks for."""
    actions = proposal.actions
    adds = [each for action in actions for each in action.adds]
    parts = required_parts(proposal.steps)
    if parts or any(each.trigger for action in actions for each in action.replaces):
        parts |= {Part.ORDERS, Part.POSITIONS, Part.HOLDINGS, Part.GTTS, Part.ALERTS}
    if adds:
        parts |= {Part.POSITIONS, Part.HOLDINGS, Part.QUOTES, Part.FUNDS}
    return parts


def vital_parts(step: Step, effect: Effect) -> set[Part]:
    """What must be read again to trust the effect that the step was shown with."""
    parts = required_parts([step])
    if not effect.only_removes:  # that is still judged by what is held, with an old list of GTTs
        parts |= step.action.needs - {Part.QUOTES}
    if step.follows or step.refits:
        parts |= {part for each in step.action.replaces for part in parts_behind(each.order)}
    for each in effect.orders:
        contract, ledger = each.contract, effect.after
        has_shares = not each.order.is_buy and ledger.holds_shares_of(contract.underlying)
        if has_shares and ledger.shortfall(contract, contract.danger_if_short).short:
            parts.add(Part.HOLDINGS)  # they are cover
        if each.worth.follows_the_market and not (each.gets_out or each.worth.is_estimate):
            parts.add(Part.QUOTES)
    return parts


def parts_to_check(step: Step, effect: Effect) -> set[Part]:
    """The vital parts, and those that are worth a short wait."""
    parts = vital_parts(step, effect) | step.action.needs
    for each in effect.orders:
        if each.worth.is_estimate and not each.gets_out:
            parts |= {Part.QUOTES, Part.POSITIONS, Part.HOLDINGS}
        is_order = each.pending.source.kind == "order"
        could_exit = each.room or (each.held or 0) * each.order.signed_quantity < 0
        if could_exit and not (is_order and (step.at_market or each.slot.is_delivery)):
            parts.add(Part.GTTS)
    return parts


def only_protects_shares(effect: Effect) -> bool:
    """Whether it is a GTT on CNC shares. That trades nothing now, and can never open a short."""
    return effect.gets_out and {
        (each.pending.source.kind, each.order.product) for each in effect.orders
    } == {("gtt", "CNC")}


async def refresh_briefly(
    reader: SnapshotReader, clock: Clock, parts: Collection[Part], since: float
) -> None:
    with contextlib.suppress(TimeoutError):
        async with clock.timeout(SHORT_WAIT):
            await reader.refresh(parts, since)
