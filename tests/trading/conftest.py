import httpx
import pytest

from tests.support.trader import Trader


@pytest.fixture
def make_trader(make_rig):
    async def make(**options):
        rig = await make_rig(**options)
        return Trader(rig, await rig.connect())

    return make


@pytest.fixture
def trader(rig, assistant):
    return Trader(rig, assistant)


@pytest.fixture
async def holder(make_trader):
    """Long 100 TCS intraday, and allowed nothing but exits."""
    trader = await make_trader(policy={"max_order_value": 0})
    trader.kite.set_position("NSE:TCS", "MIS", 100, 3200)
    return trader


@pytest.fixture
async def browser():
    async with httpx.AsyncClient(follow_redirects=True, trust_env=False, verify=False) as client:
        yield client
