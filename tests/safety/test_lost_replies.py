"""Approved orders over a wire that fails, before and after Kite has acted."""

import itertools
import random
from collections import Counter
from functools import partial

import pytest

from tests.safety import plans
from tests.safety.client import ERAS, Client, hurried
from tests.safety.scale import scaled
from tests.support.faults import Wire
from tests.support.waiting import eventually

PRICES = {"ITC": 400, "SBIN": 800, "INFY": 1500}
WHERE = ("POST", "/orders")

_EITHER_SIDE = {
    "dropped connection": Wire.drop,
    "time-out": Wire.hang,
    "HTML 502": Wire.bad_gateway,
    "HTML 429": partial(Wire.reply, status=429, body="<h1>Too Many Requests</h1>"),
    "error inside a 200": Wire.error_in_200,
    "200 with no order id": partial(Wire.reply, body={"status": "success", "data": {}}),
    "gateway error in a 400": partial(
        Wire.refuse, status=400, error_type="NetworkException", message="No reply from the OMS"
    ),
}
FAULTS = {
    f"{name}, {'after' if after else 'before'} Kite acted": partial(fault, after=after)
    for name, fault in _EITHER_SIDE.items()
    for after in (False, True)
} | {
    "reply cut short": Wire.cut_short,
    # Kite's own 429 is its word that it did nothing, so it can only come first.
    "Kite's 429": Wire.throttle,
}


@pytest.mark.parametrize("seed", range(scaled(1, 10)))
async def test_no_order_is_repeated_lost_or_wrongly_called_failed(rig, figures, seed):
    chance, quantities = random.Random(seed), itertools.count(1)
    rig.person.always = "approve"
    rig.kite.call(lambda kite: kite.set_cash(10**9))
    faults = itertools.cycle(chance.sample(list(FAULTS), len(FAULTS)))
    told = []  # each approval's id, its orders, and what the caller heard of each

    async with Client(rig.home, ERAS[seed % 2]) as client:
        left = scaled(32, 100)
        while left:
            size = min(left, chance.choice([1, 1, 1, 1, 2, 4]))
            orders = [some_order(chance, next(quantities)) for _ in range(size)]
            left -= size
            name = next(faults)
            reply, has_struck = await send_through(FAULTS[name], rig, client, orders, chance)
            told.append((rig.person.questions[-1].approval.id, orders, verdicts(reply, size)))
            figures[f"fault: {name}"] += has_struck
            figures["baskets"] += size > 1
            if chance.random() < 0.05:
                await rig.restart()
                await client.reconnected()

        await rig.restart()
        await client.reconnected()
        await rig.core.trading.follower.recover()
        await rig.core.trading.follower.refresh(rig.account)

        # No two orders have the same quantity, which names them apart from any tag or id.
        sent = Counter(int(write.fields["quantity"]) for write in rig.wire.writes)
        assert max(sent.values()) == 1
        at_kite = {row["quantity"]: row["order_id"] for row in rig.orders()}
        for approval_id, orders, at_first in told:
            reply = await client.call("orders", mode="approval_status", approval_id=approval_id)
            legs = [] if reply.is_error else reply.value.get("legs", [])
            assert all(leg["state"] != "waiting" for leg in legs)  # a restart ends every wait
            for order, first, last in zip(
                orders, at_first, verdicts(reply, len(orders)), strict=True
            ):
                order_id = at_kite.pop(order["quantity"], None)
                assert first in ("unknown", order_id or "failed")
                assert last in ("unknown", order_id or "failed")
                assert first in ("unknown", last)
                if order_id and "tag" not in order:
                    assert last == order_id
                figures["orders approved"] += 1
                ending = last if last in ("unknown", "failed") else "placed"
                figures[f"{'at' if order_id else 'not at'} Kite, reported as {ending}"] += 1
        assert not at_kite
        assert len(rig.orders()) > len(sent) / 4


@pytest.mark.parametrize("seed", range(scaled(1, 20)))
@pytest.mark.parametrize("set_up", plans.PLANS)
async def test_no_step_of_a_plan_is_repeated_or_misreported(rig, figures, set_up, seed):
    chance = random.Random(f"{set_up.__name__} {seed}")
    rig.person.always = "approve"
    plan = rig.kite.call(set_up)
    method, path = chance.choice(plan.writes)
    name = chance.choice(list(FAULTS))
    struck = FAULTS[name](rig.wire, method, path).hits

    async with Client(rig.home, ERAS[seed % 2]) as client:
        await until_ended(client.call(plan.tool, **plan.arguments), client, rig.clock)
        rig.wire.heal()
        await rig.restart()
        await rig.core.trading.follower.recover()
        await rig.core.trading.follower.refresh(rig.account)

    entry = await rig.core.trading.journal.get(rig.person.questions[0].approval.id)
    assert struck
    plans.check_reported_truly(entry, rig.wire)
    rig.kite.call(plan.check_account)
    figures["plans with a fault in one step"] += 1


def some_order(chance, quantity):
    symbol = chance.choice(list(PRICES))
    side = chance.choice(["BUY", "BUY", "SELL"])
    resting = {"order_type": "LIMIT", "price": PRICES[symbol] + (-10 if side == "BUY" else 10)}
    return {
        "tradingsymbol": symbol,
        "transaction_type": side,
        "quantity": quantity,
        "product": "MIS",
        **chance.choice([resting, {"order_type": "MARKET"}, {"order_type": "MARKET"}]),
        **chance.choice([{}, {}, {"tag": "shared"}]),
    }


async def send_through(fault, rig, client, orders, chance):
    """Returns the reply, and whether the fault struck: a basket can stop short of it."""
    earlier = len(rig.wire.writes)
    rig.wire.hang(*WHERE, times=chance.randrange(len(orders))).release()  # legs that are spared
    struck = fault(rig.wire, *WHERE).hits
    if len(orders) > 1:
        call = client.call("orders", mode="basket", legs=orders)
    else:
        call = client.call("orders", mode="place", **orders[0])

    await eventually(lambda: call.reply.done() or len(rig.wire.writes) > earlier)
    if chance.random() < 0.3:
        rig.wire.bad_gateway("GET", "/orders", times=None)  # so the search for it fails too
    reply = await until_ended(call, client, rig.clock)

    rig.wire.heal()  # a request that timed out lands only now
    return reply, bool(struck)


async def until_ended(call, client, clock):
    reply = await hurried(call, clock)
    while not reply.is_error and reply.value.get("status") == "in_progress":
        approval_id = reply.value["approval_id"]
        call = client.call("orders", mode="approval_status", approval_id=approval_id)
        reply = await hurried(call, clock)
    return reply


def verdicts(reply, size):
    """For each order: its id, "unknown" or "failed". One that waits for a fill may yet go."""
    if reply.is_error:
        return ["unknown" if reply.text.startswith("Order outcome unknown") else "failed"] * size
    return [
        leg.get("order_id") or ("unknown" if leg["state"] in ("unknown", "waiting") else "failed")
        for leg in reply.value.get("legs", [reply.value])
    ]
