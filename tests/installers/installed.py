"""What the checks of built installers share. `installers/build.py SYSTEM --check` runs them."""

import asyncio
import contextlib
import json
import os
import subprocess
from datetime import timedelta

from mcp.client import Client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp_types import ElicitResult

from kite_desktop import __version__, practice
from kite_desktop.base.clock import Clock
from kite_desktop.practice.http.server import Options, PracticeServer
from tests.support.assistant import RESTING_BUY, Assistant
from tests.support.statements import fill, history, tradebook
from tests.support.waiting import eventually


def run(*command, **options):
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_older(*programs):
    """Move their code to where the built ones have none, as any other version's would be.

    PyInstaller looks for its archive from the end, so it finds the second copy.
    """
    for program in programs:
        program.write_bytes(program.read_bytes() * 2)


@contextlib.contextmanager
def local_kite(state):
    """Yields a practice Kite, and the variables that point the app at it."""
    with PracticeServer(Options(moving_prices=False)) as server:
        variables = {
            "KITE_DESKTOP_HOME": str(state),
            "KITE_API_ROOT": server.root,
            "KITE_API_KEY": practice.API_KEY,
            "KITE_ACCESS_TOKEN": server.issue_token(),
            "KITE_POLICY": json.dumps({"approval": "client"}),
        }
        yield server, variables


@contextlib.asynccontextmanager
async def approving_assistant(kite, variables):
    async def approve(_context, _form):
        return ElicitResult(action="accept", content={"confirm": True})

    server = StdioServerParameters(command=str(kite), args=["mcp"], env=variables)
    async with Client(stdio_client(server), elicitation_callback=approve) as client:
        yield Assistant(client)


async def read_and_search(assistant):
    """Needs the time zones, the bundled pages and the catalog's worker process."""
    assert assistant.client.server_info.version == __version__
    assert (await assistant.client.list_resources()).resources
    holdings = await assistant.call("portfolio", mode="holdings")
    assert "INFY" in [row["tradingsymbol"] for row in holdings["data"]]

    async def search():
        result = await assistant.raw("market", mode="search", query="infosys")
        return not result.is_error and "NSE:INFY" in result.content[0].text

    await eventually(search, timeout=90)


async def import_a_tradebook(kite, folder, environment):
    """Needs the import's worker process, and python-calamine inside it."""
    today = Clock().today()
    bought, sold = (str(today - timedelta(days)) for days in (730, 1))
    fills = [
        fill(bought, "INFY", 100, 1320.5),
        fill(sold, "ACME", 10, 100),
        fill(sold, "ACME", -10, 150),
    ]
    file = tradebook(folder / "my trades.xlsx", fills, (bought, sold))
    assert "(import 1)" in await asyncio.to_thread(run, kite, "import", file, env=environment)


async def ask_for_returns_and_a_plan(assistant):
    """Needs pyxirr and the candle store. INFY was bought two years ago, and is now at ₹1,500."""
    returns = await history(assistant, "returns")
    (infy,) = returns["by_holding"]
    assert infy["xirr"] == round(100 * ((1500 / 1320.5) ** 0.5 - 1), 2)
    assert infy["benchmark_xirr"] is not None

    plan = await assistant.call("plan", mode="exit", instruments=["NSE:INFY"], preview=True)
    assert any("Sell 100 INFY" in step for step in plan["steps"])


async def trade_through_a_relay_that_starts_the_tray(kite, state, **variables):
    with local_kite(state) as (server, local):
        async with approving_assistant(kite, local | variables) as assistant:
            await read_and_search(assistant)
            await import_a_tradebook(kite, state, os.environ | local | variables)
            await ask_for_returns_and_a_plan(assistant)
            placed = await assistant.call("orders", mode="place", **RESTING_BUY)
            run(kite, "quit", env=os.environ | local)
        (order,) = server.call(lambda account: account.orders())
    assert (order["order_id"], order["status"]) == (placed["order_id"], "OPEN")
