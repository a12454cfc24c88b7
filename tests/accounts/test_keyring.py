"""A keyring that is locked, absent, stuck or damaged loses nothing and loosens nothing."""

import json
import threading

import pytest

from kite_desktop.accounts.vault import KeyringUnavailable, MemoryKeyring
from kite_desktop.broker.route import Route
from tests.support.assistant import RESTING_BUY
from tests.support.logging_in import add_profile, log_in
from tests.support.waiting import eventually


class GuardedKeyring(MemoryKeyring):
    """Starts locked. One that `prompts` waits to be unlocked, and otherwise it refuses."""

    def __init__(self, entries, *, prompts=False):
        self._entries, self._prompts = entries, prompts
        self.unlocked = threading.Event()

    @property
    def entries(self):
        if not self.unlocked.wait(60 if self._prompts else 0):
            raise PermissionError("locked")
        return self._entries


def address_of(rig, entry):
    (address,) = (each for each in rig.keyring.entries if f" personal/{entry} " in each[0])
    return address


async def reopened(rig):
    await rig.restart()
    account = await rig.core.profiles.open("personal")
    await account.restored()
    return account


@pytest.fixture
async def limited(logged_in):
    await logged_in.policy_store.change(max_daily_value=5000)
    logged_in.policy_store.use(1200)
    await logged_in.policy_store.store_usage()
    await logged_in.set_route(Route(ip_version=6, proxy="127.0.0.1:3128"))


def assert_limits_hold(account):
    policy = account.policy_store.policy
    assert (policy.max_daily_value, account.policy_store.used_today) == (5000, 1200)
    assert (account.route.ip_version, account.route.proxy) == (6, "http://127.0.0.1:3128")


@pytest.mark.usefixtures("limited")
async def test_a_locked_keyring_is_named_and_everything_returns_once_it_is_unlocked(rig):
    stored = dict(rig.keyring.entries)
    rig.keyring = GuardedKeyring(rig.keyring.entries)
    account = await reopened(rig)
    assistant = await rig.connect()

    assert "The OS keyring is locked" in await assistant.error("portfolio", mode="profile")
    assert "locked" in rig.person.notices[-1].body
    assert account.policy_store.policy.paused
    for attempt in (rig.core.log_in(account), account.policy_store.change(paused=False)):
        with pytest.raises(KeyringUnavailable, match="Unlock it"):
            await attempt

    rig.keyring.unlocked.set()
    assert await rig.core.log_in(account) is None
    assert await assistant.call("portfolio", mode="profile")
    assert_limits_hold(account)
    assert not account.policy_store.policy.paused
    assert rig.keyring.entries == stored


@pytest.mark.usefixtures("limited")
async def test_a_pause_made_while_locked_holds_after_unlocking(rig):
    rig.keyring = GuardedKeyring(rig.keyring.entries)
    account = await reopened(rig)
    with pytest.raises(KeyringUnavailable):
        await account.policy_store.pause()
    rig.keyring.unlocked.set()
    await account.unlock()
    assert account.policy_store.policy.paused
    assert_limits_hold(account)


@pytest.mark.usefixtures("limited")
async def test_an_unanswered_unlock_prompt_hangs_no_client(rig):
    rig.keyring = GuardedKeyring(rig.keyring.entries, prompts=True)
    await rig.restart()
    account = await rig.core.profiles.open()
    await eventually(lambda: rig.clock.advance(1) or account.keyring_fault)
    assistant = await rig.connect()
    assert "waiting to be unlocked" in await assistant.error("portfolio", mode="profile")

    rig.keyring.unlocked.set()
    await eventually(lambda: account.session.login)
    assert await assistant.call("portfolio", mode="profile")
    assert_limits_hold(account)


async def test_no_profile_is_added_to_a_locked_keyring(rig):
    rig.keyring = GuardedKeyring({})
    await rig.restart()
    with pytest.raises(KeyringUnavailable):
        await add_profile(rig)
    assert rig.core.profiles.names == ["practice"]


async def test_with_no_keyring_secrets_last_until_quitting(rig):
    rig.keyring = None
    await rig.restart()
    account = await add_profile(rig)
    await log_in(rig, account)
    assert account.session.login
    assert not rig.core.vault.in_keyring

    account = await reopened(rig)
    assert (account.session.keys, account.policy_store.policy.paused) == (None, True)


@pytest.mark.usefixtures("limited")
@pytest.mark.parametrize(
    "damage", [None, "", "[]", '{"format": 1}', '{"format": 1, "value": {"max_daily_value": -1}}']
)
async def test_an_unreadable_policy_starts_paused_and_keeps_the_days_use(rig, damage):
    rig.keyring.entries[address_of(rig, "policy")] = damage
    account = await reopened(rig)
    assistant = await rig.connect()
    assert await assistant.call("portfolio", mode="profile")
    assert "[paused]" in await assistant.error("orders", mode="place", **RESTING_BUY)
    assert account.policy_store.used_today == 1200


@pytest.mark.usefixtures("limited")
async def test_an_unreadable_days_use_starts_paused_and_keeps_the_limits(rig):
    rig.keyring.entries[address_of(rig, "usage")] = "{"
    policy = (await reopened(rig)).policy_store.policy
    assert (policy.paused, policy.max_daily_value) == (True, 5000)


@pytest.mark.usefixtures("limited")
async def test_a_damaged_login_only_needs_logging_in_again(rig):
    rig.keyring.entries[address_of(rig, "login")] = "{"
    account = await reopened(rig)
    assert account.session.login is None
    assert (await log_in(rig, account)).status_code == 200
    assert_limits_hold(account)


@pytest.mark.usefixtures("limited")
@pytest.mark.parametrize("entry", ["policy", "keys", "login"])
async def test_what_a_newer_version_saved_is_named_and_left_alone(rig, entry):
    rig.keyring.entries[address_of(rig, entry)] = json.dumps({"format": 3, "value": {}})
    stored = dict(rig.keyring.entries)
    account = await reopened(rig)
    error = await (await rig.connect()).error("portfolio", mode="profile")
    assert "A newer Kite Desktop" in error
    with pytest.raises(KeyringUnavailable, match="Upgrade"):
        await rig.core.log_in(account)
    assert rig.keyring.entries == stored
