"""Putting steps in order by what they depend on.

Cover comes before the short, a short is closed before its cover, an entry comes before its stop,
and a sale before the purchase that needs its money.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto

from kite_desktop.portfolio.cover import Contract, Danger
from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import most_that_can_fill
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.proposals.proposal import Step
from kite_desktop.trading.risk.effect import Effect, OrderEffect, danger_raised_by, effect_of
from kite_desktop.trading.risk.value import ZERO


class _Stage(IntEnum):
    CLEAR_THE_WAY = auto()
    EXIT = auto()  # of what covers nothing
    OPEN_LONG = auto()
    CLOSE_COVERING_SHORT = auto()  # short stock or futures, which cover short puts
    OPEN_SHORT = auto()
    CLOSE_COVERING_LONG = auto()
    SELL_OPTION = auto()
    PROTECT = auto()


@dataclass(eq=False)
class _Node:
    step: Step
    slots: set[Slot]
    trade: OrderEffect | None  # its order, if that goes straight on the market
    strains: Danger | None = None  # the move against which it takes on a short or gives up cover
    stage: _Stage = _Stage.CLEAR_THE_WAY
    calls_off: Contract | None = None  # in which it cancels a sale that could have gone short
    ties_up: Contract | None = None  # in which it is a stop order to sell what a short could use

    @property
    def eases(self) -> set[Danger]:
        if not self.trade:
            return set()
        if self.trade.order.is_buy:
            return {self.trade.contract.danger_if_short}
        return set() if self.trade.contract.is_option else {Danger.FALL}

    @property
    def is_exit(self) -> bool:
        return bool(self.trade and not self.trade.opens)


def in_order(steps: Sequence[Step], snapshot: Snapshot) -> list[Step]:
    """The steps as they are to be sent, each with the positions of those that it waits for."""
    if len(steps) == 1:
        return list(steps)
    nodes = _nodes(steps, snapshot)
    given = {node: {nodes[at] for at in node.step.after} for node in nodes}
    ordered = _with_clearers_just_before(_sorted(nodes, given), given)
    waits = {
        node: given[node] | {other for other in ordered[:at] if _depends(node, other)}
        for at, node in enumerate(ordered)
    }
    for node in _short_of_money(ordered, snapshot):
        waits[node] |= {it for it in ordered[: ordered.index(node)] if _raises_money(it)}
    # A stop stays for as long as its exit must wait, so what removes it waits for the same.
    for at, node in enumerate(ordered):
        if node.stage is _Stage.CLEAR_THE_WAY and (exit := _first_cleared_by(node, ordered[at:])):
            waits[node] |= {it for it in waits[exit] if it.trade and it in ordered[:at]}
    return [
        replace(
            node.step,
            after=frozenset(map(ordered.index, waits[node])),
            behind=frozenset(n for n in range(at) if _would_overtake(node, ordered[n])),
            follows=node.stage is _Stage.PROTECT
            and any(it.trade or it.step.action.transfers for it in waits[node]),
        )
        for at, node in enumerate(ordered)
    ]


def _with_clearers_just_before(
    ordered: Sequence[_Node], given: dict[_Node, set[_Node]]
) -> list[_Node]:
    def place(node: _Node) -> tuple[int, bool]:
        is_free = not (given[node] or any(node in waits for waits in given.values()))
        is_movable = node.stage is _Stage.CLEAR_THE_WAY and is_free and not node.calls_off
        exit = _first_cleared_by(node, ordered) if is_movable else None
        return ordered.index(exit or node), not exit

    return sorted(ordered, key=place)


def _first_cleared_by(clearer: _Node, nodes: Sequence[_Node]) -> _Node | None:
    return next((it for it in nodes if it.trade and it.slots & clearer.slots), None)


def _nodes(steps: Sequence[Step], snapshot: Snapshot) -> list[_Node]:
    """Each is judged on the account as it is, less what the exits before it have taken."""
    ledger = snapshot.ledger.copy()
    ledger.remove(target for step in steps for target in step.action.targets)
    nodes = []
    for step in steps:
        action, effect = step.action, effect_of(step, ledger, snapshot)
        slots = {ledger.slot_of(each.order) for each in (*action.adds, *action.replaces)}
        trade = next((each for each in effect.orders if each.pending.is_on_the_market), None)
        nodes.append(node := _Node(step, slots, trade))
        if trade:
            node.strains = danger_raised_by(trade.order, trade.contract, ledger)
        else:
            node.calls_off = _short_called_off(step, snapshot.ledger)
            node.ties_up = None if action.replaces else _cover_tied_up(effect, snapshot.ledger)
        if node.is_exit:
            ledger = effect.after
    for node in nodes:
        if node.is_exit and not _has_shorts(node, nodes, snapshot.ledger):
            node.strains = None
        node.stage = _stage(node, nodes)
    return nodes


def _short_called_off(step: Step, ledger: Ledger) -> Contract | None:
    for sale in (it.order for it in step.action.replaces if it.source.kind == "order"):
        slot = ledger.slot_of(sale)
        sales = (it for it in ledger.pending(slot) if not it.order.is_buy)
        is_short_sale = not (sale.is_buy or slot.is_delivery)
        if is_short_sale and most_that_can_fill(sales) > ledger.held(slot):
            return ledger.contract(slot)
    return None


def _cover_tied_up(effect: Effect, ledger: Ledger) -> Contract | None:
    for each in effect.orders:
        is_sale = each.pending.source.kind == "order" and not each.order.is_buy
        if is_sale and ledger.shortfall(each.contract, each.contract.danger_if_short).short:
            return each.contract
    return None


def _has_shorts(node: _Node, nodes: Sequence[_Node], ledger: Ledger) -> bool:
    """Whether what it closes could be covering anything."""
    if not (node.trade and node.strains):
        return False
    return bool(ledger.shortfall(node.trade.contract, node.strains).short) or any(
        it.strains is node.strains and not it.is_exit and _share_an_underlying(it, node)
        for it in nodes
    )


def _stage(node: _Node, nodes: Sequence[_Node]) -> _Stage:
    if not (trade := node.trade):
        is_in_the_way = not node.step.follows and (
            node.step.leg is None or not node.step.action.adds
        )
        return _Stage.CLEAR_THE_WAY if is_in_the_way else _Stage.PROTECT
    if node.is_exit:
        if not node.strains:
            return _Stage.EXIT
        return _Stage.CLOSE_COVERING_SHORT if trade.order.is_buy else _Stage.CLOSE_COVERING_LONG
    if _is_target(node, nodes):
        return _Stage.PROTECT
    if trade.order.is_buy:
        return _Stage.OPEN_LONG
    return _Stage.SELL_OPTION if trade.contract.is_option else _Stage.OPEN_SHORT


def _is_target(node: _Node, nodes: Sequence[_Node]) -> bool:
    """Whether it is meant to rest, and close what another of the steps opens."""
    return not node.step.at_market and any(
        _are_opposite(node, it) and (it.step.at_market or nodes.index(it) < nodes.index(node))
        for it in nodes
        if not it.is_exit
    )


def _depends(node: _Node, earlier: _Node) -> bool:
    if node.slots & earlier.slots:
        if earlier.stage is _Stage.CLEAR_THE_WAY:
            return node.stage is not _Stage.CLEAR_THE_WAY
        if earlier.trade and (not node.trade or _are_opposite(node, earlier)):
            return True
    if (short := earlier.calls_off) and node.trade and node.strains is short.danger_if_short:
        return short.underlying == node.trade.contract.underlying
    if (cover := node.ties_up) and earlier.trade and cover.danger_if_short in earlier.eases:
        return earlier.step.at_market and cover.underlying == earlier.trade.contract.underlying
    is_needed = node.strains in earlier.eases or _is_rolled_from(node, earlier)
    return is_needed and _share_an_underlying(node, earlier)


def _would_overtake(node: _Node, earlier: _Node) -> bool:
    """Whether, by going first, it would change what the earlier trade was shown to do."""
    if not earlier.trade or earlier.stage is _Stage.PROTECT:
        return False
    takes_its_cover = node.strains is not None and node.strains is earlier.strains
    covers_its_short = earlier.trade.kind == "covers" and bool(node.eases & earlier.eases)
    return (takes_its_cover or covers_its_short) and _share_an_underlying(node, earlier)


def _is_rolled_from(node: _Node, earlier: _Node) -> bool:
    """Whether it reopens in another contract what that closes, and so needs its margin."""
    if not (node.trade and earlier.trade and earlier.is_exit) or node.is_exit:
        return False
    new, old = node.trade, earlier.trade
    return new.contract.kind == old.contract.kind and new.order.is_buy != old.order.is_buy


def _are_opposite(node: _Node, other: _Node) -> bool:
    if not (node.trade and other.trade and node.slots & other.slots):
        return False
    return node.trade.order.is_buy != other.trade.order.is_buy


def _share_an_underlying(node: _Node, other: _Node) -> bool:
    """A contract that we can't identify may be any other's hedge."""
    names = {it.trade.contract.underlying for it in (node, other) if it.trade}
    return len(names) == 1 or None in names


def _short_of_money(ordered: Sequence[_Node], snapshot: Snapshot) -> list[_Node]:
    """The purchases, paid for in full, that the funds at hand don't stretch to."""
    left = (snapshot.funds and snapshot.funds.available_on()) or ZERO
    short = []
    for node in ordered:
        trade = node.trade
        if trade and trade.order.is_buy and (trade.order.is_delivery or trade.contract.is_option):
            left -= trade.worth.gross or ZERO
            if not node.is_exit and (left < 0 or trade.worth.gross is None):
                short.append(node)
    return short


def _raises_money(node: _Node) -> bool:
    return bool(node.is_exit and node.trade and not node.trade.order.is_buy)


def _sorted(nodes: Sequence[_Node], waits: dict[_Node, set[_Node]]) -> list[_Node]:
    """By stage, but never ahead of a step that it waits for."""
    left, placed = sorted(nodes, key=lambda node: node.stage), dict[_Node, None]()
    while left:
        ready = next(node for node in left if waits[node] <= placed.keys())
        left.remove(ready)
        placed[ready] = None
    return list(placed)
