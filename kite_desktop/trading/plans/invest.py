"""`plan invest`: spreading an amount over shares by weight."""

import asyncio
from dataclasses import replace

from kite_desktop.accounts.account import Account
from kite_desktop.base.text import counted
from kite_desktop.finance.rupees import rupees
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.plans.allocation import allocate, value_of
from kite_desktop.trading.plans.arguments import Rupees
from kite_desktop.trading.plans.draft import Draft, invalid, whole_rupees
from kite_desktop.trading.plans.reading import read_for_plan
from kite_desktop.trading.plans.weights import WeightedRequest, priced_targets
from kite_desktop.trading.proposals.proposal import Proposal


class InvestRequest(WeightedRequest):
    amount: Rupees


async def propose_invest(account: Account, request: InvestRequest) -> Proposal:
    snapshot = await read_for_plan(account, [Part.QUOTES], request.instrument_ids)
    return await asyncio.to_thread(plan_invest, request, snapshot)


def plan_invest(request: InvestRequest, snapshot: Snapshot) -> Proposal:
    draft = Draft(snapshot)
    priced = priced_targets(draft, request)
    targets = list(priced.values())
    # The part of a share that has no price stays unspent, so that it can be bought later.
    money = request.amount * sum(it.weight for it in targets)
    money /= sum(each.weight for each in request.weights)
    quantities = allocate(money, targets)
    if targets and not any(quantities):
        slot, cheapest = min(priced.items(), key=lambda it: it[1].price * it[1].lot)
        raise invalid(
            f"amount: {rupees(request.amount)} is too small for one share; the least that can be "
            f"bought is {slot.tradingsymbol}, for {rupees(cheapest.price * cheapest.lot)}"
        )
    for (slot, target), quantity in zip(priced.items(), quantities, strict=True):
        if not quantity:
            cost = rupees(target.price * target.lot)
            draft.leave_out(slot.tradingsymbol, f"its part of the amount is less than its {cost}")
        with draft.item(slot.tradingsymbol, is_required=True):
            draft.trade(slot, quantity)
    bought = [slot.tradingsymbol for slot, it in zip(priced, quantities, strict=True) if it]
    what = bought[0] if len(bought) == 1 else counted(len(bought), "stock")
    headline = f"Invest {whole_rupees(value_of(quantities, targets))} in {what}"
    return replace(draft.finish(headline, if_empty="Nothing can be bought"), budget=request.amount)
