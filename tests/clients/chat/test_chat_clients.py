"""The chat clients that people use, judged by what reaches the model behind them."""

import platform
import sys
from pathlib import Path

import pytest

from kite_desktop.server import replies
from kite_desktop.server.mcp_server import INSTRUCTIONS
from tests.clients.chat.programs import EVERY_CLIENT
from tests.support.assistant import RESTING_BUY, value_of
from tests.support.command_line import run_kite
from tests.support.node import node_project

pytestmark = [
    pytest.mark.downloads,
    pytest.mark.chat_clients,
    pytest.mark.timeout(900),  # the first run installs the clients
    pytest.mark.skipif(
        (sys.platform, platform.machine()) != ("linux", "x86_64"),
        reason="package.json has the clients' builds for Linux on x86-64",
    ),
]

TWO_YEARS = {"interval": "day", "from_date": "2025-01-01", "to_date": "2026-12-31"}


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    return node_project(Path(__file__).parent, tmp_path_factory.mktemp("node"), "--ignore-scripts")


def large_reads(ids):
    return [
        ("insights", {"mode": "holdings"}),
        ("plan", {"mode": "protect", "instruments": ids[:100], "stop_percent": 8, "preview": True}),
        ("portfolio", {"mode": "holdings"}),
        ("market", {"mode": "historical", "id": "NSE:INFY", **TWO_YEARS}),
        ("market", {"mode": "option_chain", "underlying": "NIFTY"}),
        ("market", {"mode": "quote", "instruments": ids}),
        ("market", {"mode": "ohlc", "instruments": ids}),
        ("market", {"mode": "search", "query": "NSE:"}),
    ]


@pytest.fixture
def sent(monkeypatch):
    """The value of each reply that the server makes, in order."""
    values, fitted = [], replies.fitted

    def overheard(*arguments):
        values.append(value_of(reply := fitted(*arguments)))
        return reply

    monkeypatch.setattr(replies, "fitted", overheard)
    return values


@pytest.mark.parametrize("kind", EVERY_CLIENT, ids=lambda kind: kind.id)
async def test_it_reads_200_holdings_plans_and_orders(node, make_rig, sent, tmp_path, kind):
    rig = await make_rig(holdings=200)
    rig.person.always = "approve"
    client = kind(node, tmp_path, "kite-default")
    connected = await run_kite(rig.home, "connect", client.id, env=client.home_variables)
    assert connected.code == 0, connected.err
    tools = await (await rig.connect()).tools()
    held = await rig.account.kite.holdings()
    calls = [
        *large_reads([f"{row['exchange']}:{row['tradingsymbol']}" for row in held]),
        ("orders", {"mode": "place", **RESTING_BUY}),
    ]

    received = await client.run(tools, [*calls, ("mutual_funds", {"mode": "holdings"})])

    assert INSTRUCTIONS in received.request
    for name, tool in tools.items():
        assert client.name(name) in received.request
        for line in tool.description.splitlines():
            assert line in received.request, name

    *results, funds = received.results
    holdings, plan, *_, placed = seen = [client.value_in(result) for result in results]
    assert seen == sent[:-1]
    assert (holdings["shares"]["count"], holdings["cut"]) == (200, {})
    assert (plan["submitted"], len(plan["steps"]) > 90) == (False, True)

    (question,), (booked,) = rig.person.questions, rig.orders()
    assert (placed["order_id"], len(rig.wire.writes)) == (booked["order_id"], 1)

    # What comes beside a result reaches the model too.
    assert "Kite's `pnl` is not to be used" in funds
    assert (question.approval.id in funds) == (client.id in ("gemini", "opencode"))
