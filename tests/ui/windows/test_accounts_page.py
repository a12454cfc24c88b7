import pytest
from PySide6.QtGui import QGuiApplication

from kite_desktop import practice
from tests.support.waiting import eventually
from tests.support.windows import fill, find, name_of, names, press, see, text_of


async def test_trying_an_order_reports_a_fill_and_a_refusal(fresh, open_windows):
    windows = open_windows(fresh, "accounts", "practice")
    window, reviews = windows.main, []
    windows.review_requested.connect(lambda: reviews.append(True))
    assert name_of(window.focusWidget()) == "Try an order"

    await press(window, "Try an order")
    question = await fresh.person.next_question()
    await see(window, "INFY is at ₹")
    await see(window, "1 approval waiting")
    (await find(window, "Review")).click()
    assert reviews
    question.approve()
    await see(window, "1 of 1 filled at ₹")
    assert name_of(window.focusWidget()) == "Try an order"

    await press(window, "Try an order")
    (await fresh.person.next_question()).decline()
    await see(window, "You declined. Nothing was sent.")


async def test_trying_an_order_says_when_the_account_is_read_only(fresh, open_windows):
    await (await fresh.core.profiles.open("practice")).policy_store.change(read_only=True)
    window = open_windows(fresh, "accounts", "practice").main
    await press(window, "Try an order")
    await see(window, "The practice account is read-only")


async def test_quitting_ends_the_trial_orders_process(fresh, open_windows):
    windows = open_windows(fresh, "accounts", "practice")
    await press(windows.main, "Try an order")
    question = await fresh.person.next_question()
    windows.close()
    await eventually(lambda: not question.is_open)


async def test_the_login_link_can_be_copied(fresh, personal, open_windows):
    window = open_windows(fresh).main
    await press(window, "Copy personal login link")
    await see(window, "Link copied")
    assert QGuiApplication.clipboard().text().startswith(f"{fresh.kite.root}/connect/login")
    assert not fresh.person.opened_urls
    assert "practice" not in fresh.core.profiles.accounts


async def test_logging_out(rig, open_windows):
    window = open_windows(rig, "accounts").main
    await see(window, "instruments, as of")
    await press(window, "Log out of default")
    await see(window, "Not logged in")
    assert rig.account.session.login is None


async def test_adding_choosing_and_removing_a_profile(fresh, personal, open_windows):
    windows, profiles = open_windows(fresh), fresh.core.profiles
    await press(windows.main, "Add a Kite account")
    await press(windows.welcome, "Continue")
    await fill(windows.welcome, "API key", "other_key")
    await fill(windows.welcome, "API secret", "other_secret")
    await fill(windows.welcome, "Profile name", "HUF", enter=True)
    await press(windows.main, "Make huf the default")
    await eventually(lambda: profiles.default == "huf")

    await press(windows.main, "Remove huf")
    await press(windows.main, "Keep it")
    assert "huf" in profiles.names
    await press(windows.main, "Remove huf")
    await press(windows.main, "Remove profile")
    await see(windows.main, "Removed 'huf'")
    assert profiles.names == ["personal", "practice"]
    await eventually(lambda: "Log in to huf" not in names(windows.main))
    assert not windows.welcome.isVisible()


async def test_a_blank_secret_keeps_the_saved_one(fresh, personal, open_windows):
    window = open_windows(fresh).main
    await press(window, "Edit personal keys")
    await fill(window, "API key", "another_key")
    await press(window, "Save keys")
    await see(window, "Keys saved")
    keys = personal.session.keys
    assert (keys.api_key, keys.api_secret) == ("another_key", practice.API_SECRET)


async def test_a_locked_keyring_can_be_unlocked(fresh, personal, open_windows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fresh.keyring, "entries", None)
        await fresh.restart()
        window = open_windows(fresh).main
        await see(window, "keyring is locked")
    await press(window, "Unlock")
    await eventually(lambda: "keyring" not in text_of(window))
    assert fresh.core.profiles.accounts["personal"].session.keys
