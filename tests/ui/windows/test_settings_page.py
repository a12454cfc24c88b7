import pytest
from PySide6.QtGui import QGuiApplication

from kite_desktop.accounts.settings import Settings
from kite_desktop.broker.route import Route
from tests.support.logging_in import add_profile
from tests.support.waiting import eventually
from tests.support.windows import fill, find, names, press, see


async def test_preferences_are_saved(rig, open_windows):
    window = open_windows(rig, "settings").main
    await press(window, "Remind me to log in to Kite")
    await press(window, "Show amounts in the tray menu")
    window.pages["settings"].refresh()  # as any news from an account may, at any moment
    await eventually(lambda: not Settings.load(rig.home).show_amounts_in_menu)
    assert not Settings.load(rig.home).morning_reminder


async def test_a_proxys_password_is_masked_and_kept(fresh, personal, open_windows):
    window = open_windows(fresh, "settings").main
    await fill(window, "Proxy", "me:hunter%402@127.0.0.1:3128", enter=True)
    await see(window, "Saved.")
    assert (await find(window, "Proxy")).text() == "http://127.0.0.1:3128"
    assert "hunter" not in (await find(window, "Proxy password")).displayText()

    await press(window, "IPv6")
    await press(window, "Send orders straight to Kite")
    await see(window, "Not saved yet")
    await press(window, "Save connection of personal")
    await see(window, "Saved.")
    proxy = "http://me:hunter%402@127.0.0.1:3128"
    assert personal.route == Route(static_ip=False, ip_version=6, proxy=proxy)

    await fill(window, "Proxy", "no port", enter=True)
    await see(window, "Write the proxy as host:port")
    assert personal.route.proxy == proxy


async def test_a_profile_that_is_added_again_has_a_connection_of_its_own(
    fresh, personal, open_windows
):
    await personal.set_route(Route(proxy="127.0.0.1:3128"))
    window = open_windows(fresh, "settings").main
    await find(window, "Proxy")
    window.navigate_to("accounts")
    await fresh.core.profiles.remove("personal")
    again = await add_profile(fresh)

    window.navigate_to("settings")
    shown = (await find(window, "Proxy")).text()
    await press(window, "IPv6")
    await press(window, "Save connection of personal")
    await see(window, "Saved.")

    assert (shown, again.route) == ("", Route(ip_version=6))


async def test_a_connection_that_is_locked_away_is_not_saved_over(fresh, personal, open_windows):
    await personal.set_route(Route(proxy="127.0.0.1:3128"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fresh.keyring, "entries", None)
        await fresh.restart()
        await (await fresh.core.profiles.open("personal")).restored()
        window = open_windows(fresh, "settings").main
        await see(window, "Connection of 'personal'")
        assert "Save connection of personal" not in names(window)

    await press(window, "Unlock")

    assert (await find(window, "Proxy")).text() == "http://127.0.0.1:3128"


async def test_nor_is_one_whose_keyring_is_being_unlocked(
    fresh, personal, open_windows, restart_at_keyring_prompt
):
    await personal.set_route(Route(proxy="127.0.0.1:3128"))
    answer_prompt = await restart_at_keyring_prompt()
    window = open_windows(fresh, "settings").main
    await press(window, "IPv6")
    await press(window, "Save connection of personal")
    await see(window, "Saving.")
    answer_prompt()
    await see(window, "Saved.")

    route = fresh.core.profiles.accounts["personal"].route
    assert route == Route(ip_version=6, proxy="127.0.0.1:3128")


async def test_the_doctor_gives_remedies_and_a_report(fresh, personal, open_windows):
    window = open_windows(fresh, "doctor").main
    await see(window, "to look at")
    await press(window, "Run again")
    await press(window, "Copy as text")
    report = QGuiApplication.clipboard().text()
    assert "[ok] Keyring" in report
    (login,) = [line for line in report.splitlines() if "] Login:" in line]
    assert not login.startswith("[ok]")
    assert "Choose Log in" in login
