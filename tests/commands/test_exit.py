import pytest

from tests.support.command_line import run_kite
from tests.support.trader import Trader


@pytest.fixture
def trader(rig):
    trader = Trader(rig, None)
    trader.kite.set_position("NSE:SBIN", "MIS", 100, 800)
    trader.kite.set_position(trader.future("NIFTY"), "NRML", -130, 26000)
    rig.person.always = "approve"
    return trader


def held(trader):
    return trader.position("NSE:SBIN"), trader.position(trader.future("NIFTY"))


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("--all", (0, 0)),
        ("--underlying nifty --fraction 0.5", (100, -65)),
        ("sbin --product mis", (0, -130)),
    ],
)
async def test_it_closes_what_is_named(trader, line, left):
    done = await run_kite(trader.rig.home, "orders", "exit", *line.split())
    assert (done.code, held(trader)) == (0, left)
    assert done.out.startswith("Exit ")


async def test_a_dry_run_a_decline_and_a_bare_command_send_nothing(trader):
    home, trader.person.always = trader.rig.home, "decline"
    dry = await run_kite(home, "orders", "exit", "--all", "--dry-run")
    assert (dry.code, trader.person.questions) == (0, [])
    assert "Sell 100 SBIN at" in dry.out
    assert (await run_kite(home, "orders", "exit", "--all")).code == 1
    assert (await run_kite(home, "orders", "exit")).code == 2
    assert not trader.wire.writes


async def test_a_step_that_fails_is_a_failure_and_nothing_to_exit_is_not(trader):
    trader.kite.reject_next_order("NSE:SBIN", "Circuit limit.")
    done = await run_kite(trader.rig.home, "orders", "exit", "--all")
    assert (done.code, held(trader)) == (1, (100, 0))
    assert "Circuit limit" in done.out

    done = await run_kite(trader.rig.home, "orders", "exit", "--underlying", "NIFTY")
    assert (done.code, done.out.strip()) == (0, "There is nothing to exit.")
