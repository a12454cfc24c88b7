import contextlib
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from kite_desktop.server.sdk import import_sdk
from tests.support.clock import MovableClock

import_sdk()  # as the tray does, so that every test would notice a part that it leaves out

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
def home():
    """A state folder with a short path: socket addresses are limited to about 100 bytes."""
    folder = Path(tempfile.mkdtemp(prefix="kd-")).resolve()
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
async def make_rig(home, clock):
    """Starts the app with options of the test's choosing. See `Rig`."""
    from tests.support.rig import Rig  # it imports the whole app, which most tests don't need

    async with contextlib.AsyncExitStack() as stack:
        yield lambda **options: stack.enter_async_context(Rig(home, clock, **options))


@pytest.fixture
async def rig(make_rig):
    return await make_rig()


@pytest.fixture
async def assistant(rig):
    return await rig.connect()


@pytest.fixture(scope="session")
def zerodha_data():
    """Zerodha's published response samples and a real instrument dump, where they are at hand."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("Zerodha's samples are not beside this checkout")
    return folder
