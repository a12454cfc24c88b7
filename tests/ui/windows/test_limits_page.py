from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kite_desktop.base.errors import InvalidInput
from kite_desktop.ui.windows.amounts import read_amount, write_amount
from tests.support.waiting import eventually
from tests.support.windows import fill, find, pick, press, see, text_of


@pytest.mark.parametrize(
    ("amount", "ways"),
    [
        (100_000, ["1,00,000", "100,000", "1 00 000", "₹ 1,00,000/-", "1L", "1 Lakh", "१०००००"]),
        (50_000, ["₹50000", "Rs. 50,000", "INR 50000.00", "50k", ".5 lac", "\u200e50000\xa0"]),
        (250_000, ["2.5 lakh", "2.5 lakhs rupees", "0.025 cr"]),
        (0, ["0"]),
        (None, ["", "  ", "None"]),
    ],
)
def test_amounts_as_people_type_them(amount, ways):
    assert [read_amount(typed, "Cap") for typed in ways] == [amount] * len(ways)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("-5", "negative"),
        ("2,5 lakh", "out of place"),
        ("1.000", "two decimals"),
        ("9" * 50, "at most"),
        *((it, "not an amount") for it in ("lakh", "₹", "$50", "1e9", "nan", "1.000,50", "10²")),
    ],
)
def test_a_doubtful_amount_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_amount(typed, "Cap")


@given(st.decimals(0, 10**12, places=2))
def test_what_is_shown_reads_back_the_same(amount):
    assert read_amount(write_amount(amount), "Cap") == amount


async def test_amounts_are_saved_together_or_not_at_all(rig, open_windows):
    window, policy_store = open_windows(rig, "limits").main, rig.account.policy_store
    await fill(window, "Cap on one order", "2.5 lakh")
    await fill(window, "Cap on one day", "lots", enter=True)
    await see(window, "Cap on one day: 'lots' is not an amount")
    assert not policy_store.policy.has_cap

    policy_store.use(Decimal(1500))
    await press(window, "Read-only")
    await see(window, "₹1,500.00 used today")
    await fill(window, "Cap on one day", "", enter=True)
    await see(window, "Saved.")
    assert (policy_store.policy.max_order_value, policy_store.policy.read_only) == (250_000, True)
    assert (await find(window, "Cap on one order")).text() == "₹2,50,000"

    await fill(window, "Type to confirm above", "", enter=True)
    await see(window, "needs an amount")


async def test_pausing_anywhere_and_resuming_only_in_limits(rig, open_windows):
    window, policy_store = open_windows(rig).main, rig.account.policy_store
    await press(window, "Pause trading")
    await press(window, "Resume in Limits")
    assert policy_store.policy.paused
    await press(window.pages["limits"], "Pause trading")
    await eventually(lambda: not policy_store.policy.paused)


async def test_a_change_that_is_not_stored_is_not_shown(fresh, personal, open_windows, monkeypatch):
    window = open_windows(fresh, "limits").main
    monkeypatch.setattr(fresh.keyring, "entries", None)
    await press(window, "In the client, where it can ask")
    await see(window, "keyring is locked")
    await eventually((await find(window, "In Kite Desktop's dialog")).isChecked)


async def test_a_cap_that_is_still_in_the_keyring_is_not_saved_over(
    fresh, personal, open_windows, restart_at_keyring_prompt
):
    await personal.policy_store.change(max_daily_value=50_000)
    answer_prompt = await restart_at_keyring_prompt()
    window = open_windows(fresh, "limits").main
    await fill(window, "Cap on one order", "5000", enter=True)
    await see(window, "Saving.")
    answer_prompt()
    await see(window, "Saved.")

    policy = fresh.core.profiles.accounts["personal"].policy_store.policy
    assert (policy.max_order_value, policy.max_daily_value) == (5000, 50_000)
    assert (await find(window, "Cap on one day")).text() == "₹50,000"


async def test_each_profile_has_its_own(fresh, personal, open_windows):
    window = open_windows(fresh, "limits").main
    await fill(window, "Cap on one order", "5")
    await pick(window, "Profile", "practice")
    await press(window, "In the client, where it can ask")
    policy_store = fresh.core.profiles.accounts["practice"].policy_store
    await eventually(lambda: policy_store.policy.approval == "client")
    assert (await find(window, "Cap on one order")).text() == ""
    assert personal.policy_store.policy.approval == "desktop"


async def test_a_hold_off_shows_and_can_be_ended(rig, open_windows):
    window, cooldown = open_windows(rig, "limits").main, rig.core.trading.cooldown
    for _ in range(5):
        cooldown.count_decline("default", "Claude")
    await see(window, "until 10:35 IST")
    await press(window, "End the hold")
    await eventually(lambda: "10:35" not in text_of(window))
    assert cooldown.until("default") is None


async def test_exits_only_is_asked_twice_and_then_stays(rig, open_windows):
    window, policy_store = open_windows(rig, "limits").main, rig.account.policy_store
    await press(window, "Exits only for an hour")
    await see(window, "until 11:30 IST? That can't be undone")
    assert not policy_store.exits_only
    await press(window, "Allow only exits")
    await see(window, "Exits only was chosen, so until 11:30 IST")

    rig.clock.advance(3600)
    await eventually(lambda: "11:30" not in text_of(window))


async def test_a_loss_limit_that_is_passed_already_is_asked_twice(rig, open_windows):
    rig.kite.call(lambda kite: kite.set_position("NSE:INFY", "MIS", 10, 1600))
    window, policy_store = open_windows(rig, "limits").main, rig.account.policy_store
    await fill(window, "Daily loss limit", "5k", enter=True)
    await see(window, "Saved.")
    await fill(window, "Daily loss limit", "50", enter=True)
    await see(window, "−₹1,000.00 already")
    assert policy_store.policy.max_daily_loss == 5000

    await press(window, "Allow only exits")
    await see(window, "limit of ₹50.00 was reached")
    await fill(window, "Daily loss limit", "", enter=True)
    await eventually(lambda: not policy_store.policy.max_daily_loss)
    assert policy_store.exits_only
