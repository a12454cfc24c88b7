"""`plan protect`: placing, resizing and tightening stops, so that each share has exactly one."""

import asyncio
from collections import Counter
from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import Arguments, Number, Price, Symbol
from kite_desktop.base.text import counted
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.gaps import all_known_about, unreadable_symbols
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.skipped_stops import skipped_stops
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.plans import naming
from kite_desktop.trading.plans.arguments import Instruments, PlanRequest, Product, number_within
from kite_desktop.trading.plans.closing import cancel, sellable, why_not_all
from kite_desktop.trading.plans.covering import Levels, cover_once
from kite_desktop.trading.plans.draft import Draft, Unworkable
from kite_desktop.trading.plans.reading import (
    LISTS,
    read_for_plan,
    require,
)
from kite_desktop.trading.plans.stops import NO_TARGET_FOR_MIS, Stops
from kite_desktop.trading.proposals.gtts.actions import PlaceGtt
from kite_desktop.trading.proposals.proposal import MOST_STEPS, Proposal

Percent = Annotated[Number, number_within(1000, "a percentage above 0, such as 8")]

_MOST_ACTIVE_GTTS = 500


class OneStop(Arguments):
    instrument: Symbol
    stop: Price
    target: Price | None = None


class ProtectRequest(PlanRequest):
    stop_percent: Percent | None = Field(None, description="From the last price")
    target_percent: Percent | None = None
    instruments: Instruments | None = None
    stops: Annotated[list[OneStop], Field(min_length=1, max_length=MOST_STEPS)] | None = None
    product: Product | None = None

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        self.require_one_of("stop_percent", "stops")
        if self.stops and (self.instruments or self.target_percent):
            raise ValueError("instruments and target_percent go with stop_percent, not with stops")
        return self

    @property
    def names(self) -> list[str]:
        return self.instruments or [each.instrument for each in self.stops or ()]


async def propose_protect(account: Account, request: ProtectRequest) -> Proposal:
    def quoting(snapshot: Snapshot) -> list[str]:
        return [_where(slot, snapshot).instrument_id for slot in _chosen(request, snapshot)]

    snapshot = await read_for_plan(account, [*LISTS, Part.QUOTES], quoting)
    return await asyncio.to_thread(plan_protect, request, snapshot)


def plan_protect(request: ProtectRequest, snapshot: Snapshot) -> Proposal:
    draft, chosen = Draft(snapshot), _chosen(request, snapshot)
    require(snapshot, Part.POSITIONS, Part.ORDERS)
    if not chosen or any(slot.is_delivery for slot in chosen):
        require(snapshot, Part.HOLDINGS)
    if any(slot.product != "MIS" for slot in chosen):
        require(snapshot, Part.GTTS)
    _check_names(draft, request, chosen)
    if chosen and not snapshot.has(Part.ALERTS):
        draft.warn("Kite did not list the alerts, so one that acts as a stop was not counted.")
    outcomes: dict[Slot, str] = {}
    skipped = skipped_stops(snapshot)
    # Not all may fit in one approval. First come those that lose an order, then the largest.
    for slot in sorted(chosen, key=lambda it: (it not in skipped, -_value(it, snapshot))):
        start = len(draft.steps)
        with draft.item(slot.tradingsymbol, is_required=bool(chosen[slot])):
            _protect(draft, slot, request, chosen[slot], skipped.get(slot, []))
        if draft.steps[start:]:
            outcomes[slot] = _outcome(draft, slot, start)
    has_targets = bool(request.target_percent) or all(it and it.target for it in chosen.values())
    headline = _headline(outcomes, has_targets=has_targets)
    return draft.finish(headline, if_empty="There is no stop to place or change")


def _chosen(request: ProtectRequest, snapshot: Snapshot) -> dict[Slot, OneStop | None]:
    """Each with the caller's own triggers, if it has any."""
    slots = [it for it in snapshot.ledger.open_slots() if request.product in (None, it.product)]
    if not request.names:
        return dict.fromkeys(slot for slot in slots if slot.is_delivery or request.product)
    given = {each.instrument: each for each in request.stops or ()}
    return {
        slot: given.get(name)
        for name in request.names
        for slot in naming.slots_named(name, slots, snapshot)
    }


def _check_names(draft: Draft, request: ProtectRequest, chosen: dict[Slot, OneStop | None]) -> None:
    snapshot, validator = draft.snapshot, draft.validator
    naming.check_distinct(request.names, validator)
    for name in request.names:
        if not naming.slots_named(name, chosen, snapshot):
            validator.tradable(*naming.listing_of(name, snapshot.lookup))
            draft.leave_out(name, "Kite lists none as held")
    for symbol in [] if request.names else unreadable_symbols(snapshot.holdings):
        draft.leave_out(symbol, "Kite's row for it could not be read")
    if request.target_percent and any(slot.product == "MIS" for slot in chosen):
        validator.faults.append(f"target_percent: {NO_TARGET_FOR_MIS}")
    if (request.stop_percent or 0) >= 100 and any(snapshot.ledger.held(it) > 0 for it in chosen):
        validator.faults.append(
            "stop_percent: for a long, it must be below 100. For shorts alone, give instruments"
        )


def _protect(
    draft: Draft,
    slot: Slot,
    request: ProtectRequest,
    given: OneStop | None,
    skipped: list[OrderStatus],
) -> None:
    snapshot = draft.snapshot
    lists = (snapshot.orders, snapshot.positions, snapshot.gtts, snapshot.holdings)
    if not all_known_about(slot.tradingsymbol, (it for it in lists if it and not it.is_null)):
        raise Unworkable("one of Kite's rows about it could not be read")
    held, quantity = snapshot.ledger.held(slot), sellable(snapshot, slot)
    if not request.names and _is_a_hedge(slot, snapshot):
        raise Unworkable(
            "it covers a short, which a stop could leave bare; name it to set or move one"
        )
    if reason := why_not_all(snapshot, slot):
        draft.leave_out(f"{grouped(abs(held) - quantity)} {slot.tradingsymbol}", reason)
    if not quantity:
        return
    stops = Stops.of(draft, _where(slot, snapshot), 1 if held > 0 else -1)
    if given:
        stops.check(given.stop, given.target)
        levels = Levels(given.stop, given.target, are_exact=True)
    else:
        assert request.stop_percent
        target = stops.target_at(request.target_percent) if request.target_percent else None
        levels = Levels(stops.stop_at(request.stop_percent), target, are_exact=False)
    cover_once(stops, quantity, levels, after=_cancel_skipped(draft, skipped))
    if slot.is_delivery:
        _warn_of_tied_up_shares(draft, slot, skipped)
    new = sum(type(step.action) is PlaceGtt for step in draft.steps)
    if new and new + sum(row.is_active for row in snapshot.gtts or ()) > _MOST_ACTIVE_GTTS:
        raise Unworkable(f"Kite allows {_MOST_ACTIVE_GTTS} active GTTs")


def _is_a_hedge(slot: Slot, snapshot: Snapshot) -> bool:
    """Whether it is a long option that can cover a short. Decay alone would fire its stop.

    Other cover is no reason to spare it, since that may be stopped out too.
    """
    ledger = snapshot.ledger.without_pending()
    contract = ledger.contract(slot)
    is_long_option = contract.is_option and ledger.held(slot) > 0
    return is_long_option and ledger.shortfall(contract, contract.danger_if_short).short > 0


def _cancel_skipped(draft: Draft, skipped: list[OrderStatus]) -> list[int]:
    """A stop that fired and still rests could fill as well as the new one, or tie up its shares."""
    if any(row.is_cover_stop for row in skipped):  # cancelling that would exit at the market
        raise Unworkable("its cover order's stop has fired and not filled, so exit it")
    for row in skipped:
        name = f"{row.tradingsymbol} order {row.order_id}"
        draft.warn(f"{name} is a stop that fired and has not filled, so it is cancelled.")
    return [cancel(draft, row) for row in skipped]


def _warn_of_tied_up_shares(draft: Draft, slot: Slot, skipped: list[OrderStatus]) -> None:
    cancelled = {row.order_id for row in skipped}
    for each in draft.snapshot.ledger.exits(slot):
        if each.is_on_the_market and each.source.id not in cancelled:
            draft.warn(
                f"{slot.tradingsymbol} order {each.source.id} ties up "
                f"{counted(each.order.quantity, 'share')}. While it is open, Kite would refuse "
                "a stop that needs them."
            )


def _where(slot: Slot, snapshot: Snapshot) -> Slot:
    """Kite takes an MTF GTT only on NSE, whichever exchange it lists the holding under."""
    if slot.product != "MTF":
        return slot
    on_nse = slot._replace(exchange="NSE")
    return on_nse if snapshot.ledger.canonical(on_nse) == slot else slot


def _value(slot: Slot, snapshot: Snapshot) -> Decimal:
    last = snapshot.last_price(slot.instrument_id)
    return abs(snapshot.ledger.held(slot)) * last.value if last else Decimal(0)


def _outcome(draft: Draft, slot: Slot, start: int) -> str:
    """What the steps from `start` do, as a headline's verb."""
    if not (old := draft.snapshot.ledger.stops(slot)):
        return "Put"
    new = [each for step in draft.steps[start:] for each in step.action.adds if each.is_stop]
    pairs = [(was, now) for was in old for now in new if was.source == now.source]
    if any(now.is_looser_than(was) for was, now in pairs):
        return "Loosen"
    return "Tighten" if any(was.is_looser_than(now) for was, now in pairs) else "Adjust"


def _headline(outcomes: dict[Slot, str], *, has_targets: bool) -> str:
    """Such as "Put stops on 12 holdings, tighten 3"."""
    one, many = (", with a target", ", with targets") if has_targets else ("", "")
    if len(outcomes) < 2:
        phrases = (
            f"{verb} {'a' if verb == 'Put' else 'the'} stop on {slot.tradingsymbol}{one}"
            for slot, verb in outcomes.items()
        )
        return "".join(phrases)
    counts = Counter(outcomes.values())
    first, *others = (it for it in ("Put", "Tighten", "Loosen", "Adjust") if counts[it])
    noun = "holding" if all(slot.is_delivery for slot in outcomes) else "position"
    stops = "a stop" if counts[first] == 1 else "stops"
    rest = "".join(f", {verb.lower()} {counts[verb]}" for verb in others)
    return f"{first} {stops} on {counted(counts[first], noun)}{rest}{many}"
