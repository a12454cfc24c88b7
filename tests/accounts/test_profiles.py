import asyncio
import threading

import pytest

from kite_desktop import practice
from kite_desktop.accounts.venues import LocalKite
from kite_desktop.base.errors import InvalidInput, UserError
from kite_desktop.broker.rate_limiter import Lane
from tests.support.command_line import run_kite
from tests.support.logging_in import add_profile, browse, log_in, redirect_from
from tests.support.stillness import time_standing_still
from tests.support.waiting import eventually


async def profile_of(assistant):
    result = await assistant.raw("session", mode="status")
    return None if result.is_error else result.structured_content["profile"]


async def test_practice_logs_itself_in_once_and_after_a_logout_uses_the_browser(rig):
    async with rig.visit() as assistant:
        status = await assistant.call("session", mode="status")
        assert (status["profile"], status["practice"]) == ("practice", True)
        assert (await assistant.call("portfolio", mode="holdings"))["data"]

    await rig.restart()
    async with rig.visit() as assistant:
        assert await assistant.call("portfolio", mode="profile")
        assert (await assistant.call("session", mode="logout"))["session_id"] == status[
            "session_id"
        ]

    await rig.restart()
    async with rig.visit() as assistant:
        assert (await assistant.error("portfolio", mode="profile")).startswith("Login required")
        await log_in(rig, await rig.core.profiles.open())
        assert await assistant.call("portfolio", mode="profile")
    assert not rig.wire.requests  # none of it went to the stand-in for Zerodha


async def test_the_default_is_the_first_real_profile_until_another_is_chosen(rig):
    assert rig.core.profiles.default == "practice"
    await add_profile(rig, " Personal ")
    await add_profile(rig, "huf")
    assert rig.core.profiles.default == "personal"
    await rig.core.profiles.set_default("huf")
    with pytest.raises(InvalidInput):
        await rig.core.profiles.set_default("practice")

    await rig.restart()
    profiles = rig.core.profiles
    assert (profiles.names, profiles.default) == (["personal", "huf", "practice"], "huf")
    await profiles.remove("HUF")
    await add_profile(rig, "huf")
    assert profiles.default == "personal"


@pytest.mark.usefixtures("account")
async def test_what_cannot_be_a_profile_is_refused_with_nothing_stored(rig):
    stored = dict(rig.keyring.entries)
    for name, key, secret, reason in [
        ("PERSONAL", "key1", "secret1", "already a profile"),
        ("practice", "key1", "secret1", "already a profile"),
        ("../x", "key1", "secret1", "up to 32 letters"),
        ("huf", "", "secret1", "API key should be"),
        ("huf", "key1", "two words", "API secret should be"),
        ("huf", "same", "same", "are the same"),
    ]:
        with pytest.raises(InvalidInput, match=reason):
            await rig.core.profiles.add(name, key, secret)
    with pytest.raises(InvalidInput, match="can't be removed"):
        await rig.core.profiles.remove(" Practice")
    assert rig.keyring.entries == stored


async def test_keys_are_read_as_they_are_pasted(rig):
    account = await add_profile(rig, secret=f'\u200b"{practice.API_SECRET}"\r\n')
    assert (await log_in(rig, account)).status_code == 200


async def test_adding_twice_at_once_adds_once(rig):
    _, second = await asyncio.gather(add_profile(rig), add_profile(rig), return_exceptions=True)
    assert isinstance(second, InvalidInput)
    assert rig.core.settings.profiles == ["personal"]


@pytest.mark.usefixtures("logged_in")
async def test_removing_logs_out_erases_and_ends_its_clients_access(rig):
    assistant = await rig.connect()
    await rig.core.profiles.remove("personal")
    assert rig.keyring.entries == {}
    assert rig.wire.sent("DELETE", "/session/token")
    assert "no profile named 'personal'" in await assistant.error("portfolio", mode="profile")


async def test_a_login_page_left_open_does_not_bring_a_removed_profile_back(rig, account):
    link = await rig.core.log_in(account)
    await rig.core.profiles.remove("personal")
    assert (await browse(await redirect_from(link.url))).status_code == 400
    assert rig.keyring.entries == {}


async def test_losing_the_settings_file_does_not_shed_a_profiles_limits(rig, account):
    await account.policy_store.change(max_order_value=1000)
    (rig.home / "settings.json").unlink()
    await rig.restart()
    assert (await add_profile(rig)).policy_store.policy.max_order_value == 1000


@pytest.mark.usefixtures("account")
@pytest.mark.parametrize("command", ["mcp", "status", "login", "logout"])
async def test_an_unknown_name_lists_the_known_ones(rig, command):
    done = await run_kite(rig.home, "--profile", "hof", command)
    assert (done.code, done.out) == (2, "")
    assert "no profile named 'hof'. Known profiles: personal, practice" in done.err


async def test_each_has_its_own_login_and_policy_and_they_share_a_catalog(rig, logged_in):
    huf = await add_profile(rig, "huf")
    ours, theirs = await rig.connect(), await rig.connect("--profile", "huf")
    assert "'huf' is not logged in" in await theirs.error("portfolio", mode="profile")

    await log_in(rig, huf)
    await huf.policy_store.pause()
    for each, is_paused in [(ours, False), (theirs, True)]:
        assert (await each.call("session", mode="status"))["policy"]["paused"] is is_paused
        assert (await each.call("market", mode="search", query="NSE:INFY"))["data"]
    assert len(rig.wire.sent("GET", "/instruments")) == 1

    await theirs.call("session", mode="logout")
    assert await ours.call("portfolio", mode="profile")


async def test_each_has_its_own_rate_limits(make_rig):
    rig = await make_rig(logged_in=False, rate_limits=True)
    personal, huf = await add_profile(rig), await add_profile(rig, "huf")
    with time_standing_still(rig.clock):
        await personal.kite.rate_limiter.turn(Lane.QUOTES)
        waiting = asyncio.ensure_future(personal.kite.rate_limiter.turn(Lane.QUOTES))
        await asyncio.ensure_future(huf.kite.rate_limiter.turn(Lane.QUOTES))
        assert not waiting.done()
        waiting.cancel()


@pytest.mark.usefixtures("account")
async def test_a_client_keeps_its_profile_when_the_default_changes_and_the_app_restarts(rig):
    bound = await rig.connect()
    await add_profile(rig, "huf")
    await rig.core.profiles.set_default("huf")
    assert await profile_of(bound) == "personal"
    await rig.restart()
    assert await eventually(lambda: profile_of(bound)) == "personal"
    assert await profile_of(await rig.connect()) == "huf"


async def test_beside_another_kite_there_is_one_profile_and_the_keyring_is_left_alone(make_rig):
    rig = await make_rig(policy={"max_order_value": 1000})
    status = await (await rig.connect()).call("session", mode="status")
    assert (status["profile"], status["policy"]["max_order_value"]) == ("default", 1000)
    await rig.set_policy(paused=True)
    with pytest.raises(InvalidInput, match="KITE_API_ROOT"):
        await add_profile(rig)
    with pytest.raises(InvalidInput, match="Known profiles: default"):
        await rig.core.profiles.open("practice")
    assert rig.keyring.entries == {}


@pytest.mark.parametrize("policy", ["{", '{"max_order_valu": 1}', '{"approval": "never"}'])
def test_a_mistake_in_the_policy_variable_is_refused(home, monkeypatch, policy):
    monkeypatch.setenv("KITE_DESKTOP_HOME", str(home))
    monkeypatch.setenv("KITE_API_ROOT", "http://127.0.0.1:8000")
    monkeypatch.setenv("KITE_API_KEY", "key")
    monkeypatch.setenv("KITE_ACCESS_TOKEN", "token")
    monkeypatch.setenv("KITE_POLICY", policy)
    with pytest.raises(UserError, match=r"KITE_POLICY can't be used: \w"):
        LocalKite.from_environment()


async def test_giving_up_on_opening_practice_leaves_no_server_behind(rig):
    def servers():
        return {thread for thread in threading.enumerate() if thread.name == "practice"}

    before = servers()
    opening = asyncio.ensure_future(rig.core.profiles.open("practice"))
    await asyncio.sleep(0)
    opening.cancel()
    await eventually(lambda: servers() - before)

    await rig.core.profiles.open("practice")
    await rig.stop()

    assert servers() == before
