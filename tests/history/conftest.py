import pytest


@pytest.fixture
async def keyless(make_rig):
    """The app with one profile, which has no Kite app. It is Tuesday 5 January 2027."""
    rig = await make_rig(logged_in=False)
    rig.account = await rig.core.profiles.add_without_keys("mine")
    return rig


@pytest.fixture
async def reader(keyless):
    return await keyless.connect()
