"""A tray that has served a great many calls and clients is no bigger than it was early on."""

import asyncio
import itertools

from tests.safety.client import ERAS, YES
from tests.safety.proposals import place
from tests.safety.scale import scaled
from tests.support.waiting import eventually

ROUNDS = scaled(4, 50)
CALLS_IN_A_ROUND, VISITS_IN_A_ROUND = scaled((500, 8), (2000, 20))
WARM_UP = scaled(1, 5)  # rounds, in which caches fill and modules load
MOST_GROWTH = 8 * 2**20

# Kite allows ten requests a second, so most of the calls are ones that the tray answers itself.
LOCAL = [
    ("session", {"mode": "status"}),
    ("market", {"mode": "search", "search_mode": "get_by_id", "id": "NSE:INFY"}),
    ("market", {"mode": "search", "query": "bank", "limit": 5}),
    ("orders", {"mode": "approval_status", "approval_id": "unknown"}),
    ("orders", {"mode": "place"}),
]
AT_KITE = [
    ("portfolio", {"mode": "holdings"}),
    ("market", {"mode": "ltp", "instruments": ["NSE:INFY"]}),
    ("gtt", {"mode": "delete", "trigger_id": 1}),
]


async def test_memory_and_descriptors_stay_flat(make_tray, figures):
    tray = await make_tray(approval="client")
    regulars = [await tray.connect(era, has_forms=True) for era in ERAS]
    sizes = itertools.count()

    for number in range(1, ROUNDS + 1):
        await asyncio.gather(
            *[keep_calling(client, CALLS_IN_A_ROUND // 4, figures) for client in regulars * 2],
            come_and_go(tray, figures),
        )
        call = await asked(regulars[number % 2], next(sizes))
        assert (await call.answer(YES)).value["order_id"]
        figures["orders"] += 1
        tray.wire.forget()
        if number == WARM_UP:
            memory, descriptors = tray.process.memory_info().rss, held_open(tray)

    await eventually(lambda: held_open(tray) <= descriptors)
    figures["descriptors after the warm-up"] = descriptors
    figures["descriptors at the end"] = held_open(tray)
    figures["KiB resident after the warm-up"] = memory // 1024
    figures["KiB resident at the end"] = tray.process.memory_info().rss // 1024
    assert tray.process.memory_info().rss - memory < MOST_GROWTH
    assert len(tray.process.net_connections("tcp")) <= 8


async def keep_calling(client, count, figures):
    for number in range(count):
        choices = LOCAL if number % 250 else AT_KITE
        tool, arguments = choices[figures["calls"] % len(choices)]
        figures["calls"] += 1
        assert "hit a fault" not in (await client.call(tool, **arguments)).text


async def come_and_go(tray, figures):
    """Clients that leave politely, die with a call in flight, or die with a form open."""
    for number in range(VISITS_IN_A_ROUND):
        async with tray.visit(ERAS[figures["reconnections"] // 3 % 2], has_forms=True) as client:
            await client.ask("tools/list")
            if number == 0:
                await asked(client, 5000 + figures["reconnections"])
            elif number % 2:
                client.call("market", mode="search", query="nifty")
                await client.process.stdin.drain()
            else:
                await client.close()
        figures["reconnections"] += 1


async def asked(client, serial):
    """A call whose form is open. No two are the same, which would need the dialog."""
    tool, arguments = place(None, 1)
    call = client.call(
        tool,
        **arguments
        | {"price": round(1300 + serial % 1000 / 10, 2), "quantity": 1 + serial // 1000},
    )
    await eventually(lambda: call.form or call.reply.done())
    assert call.form, call.reply.result().text
    return call


def held_open(tray):
    """Descriptors, apart from the pool of connections to Kite, which comes and goes."""
    return tray.process.num_fds() - len(tray.process.net_connections("tcp"))
