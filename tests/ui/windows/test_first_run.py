import json
import socket
import sys

import pytest
from PySide6.QtGui import QGuiApplication

from kite_desktop import practice
from kite_desktop.accounts.settings import Settings
from kite_desktop.base.executables import tray_command
from kite_desktop.desktop.autostart import system_autostart
from tests.support.logging_in import browse, redirect_from
from tests.support.rig import free_port
from tests.support.waiting import eventually
from tests.support.windows import fill, find, name_of, names, press, see, text_of


async def log_in_at_kite(rig):
    await eventually(lambda: rig.person.opened_urls)
    await browse(await redirect_from(rig.person.opened_urls.pop()))


async def enter_keys(window, secret=practice.API_SECRET):
    await press(window, "Set up my account")
    await press(window, "Continue")
    await fill(window, "API key", f" {practice.API_KEY} ")
    await fill(window, "API secret", secret, enter=True)


async def reach_login(window, secret=practice.API_SECRET, static_ip="I'm not sure"):
    await enter_keys(window, secret)
    await press(window, static_ip)
    await press(window, "Continue")
    await see(window, "Step 4 of 6")


async def test_from_install_to_a_connected_client(fresh, open_windows, user_home):
    (user_home / ".cursor").mkdir()
    windows = open_windows(fresh)
    window = windows.welcome
    assert (window.windowTitle(), windows.main) == ("Welcome to Kite Desktop", None)
    await see(window, "What an assistant reads goes to the company that makes it.")
    await press(window, "Set up my account")
    await press(window, "Copy Redirect URL")
    assert QGuiApplication.clipboard().text() == fresh.core.logins.callback_server.redirect_url
    await press(window, "Back")

    await reach_login(window, static_ip="No")
    await press(window, "Start when I log in to this computer")
    await eventually(system_autostart().enabled)
    await press(window, "Log in to personal")
    await log_in_at_kite(fresh)
    await see(window, "(PRACTICE) until 06:00 IST on Wednesday")
    assert name_of(window.focusWidget()) == "Continue"
    await press(window, "Continue")
    await fill(window, "Cap on one order", "lots", enter=True)
    await see(window, "'lots' is not an amount")
    await fill(window, "Cap on one order", "2.5 lakh")
    await fill(window, "Daily loss limit", "0", enter=True)
    await see(window, "must be above 0")
    await fill(window, "Daily loss limit", "5k", enter=True)
    await see(window, "What it reads goes to the company that makes it.")
    await press(window, "Connect Cursor")
    await see(window, "quit Cursor completely and reopen it")
    await press(window, "Test connection: Cursor, personal")
    await see(window, "It works")
    await see(window, "No assistant has called yet")
    await (await fresh.connect()).call("portfolio", mode="holdings")
    await see(window, "“Test Assistant” called the portfolio tool")
    await press(window, "Finish")

    await eventually(lambda: windows.main)
    assert not window.isVisible()
    assert not fresh.core.profiles.is_first_run
    account = fresh.core.profiles.accounts["personal"]
    policy = account.policy_store.policy
    assert not account.route.static_ip
    assert (policy.max_order_value, policy.max_daily_loss) == (250_000, 5_000)
    assert "kite-personal" in json.loads((user_home / ".cursor/mcp.json").read_text())["mcpServers"]


async def test_a_wrong_secret_can_be_entered_again_in_place(fresh, open_windows):
    window = open_windows(fresh).welcome
    await reach_login(window, "not_the_secret")
    await press(window, "Log in to personal")
    await log_in_at_kite(fresh)
    await see(window, "the API secret is wrong")
    assert name_of(window.focusWidget()) == "API secret"

    await fill(window, "API secret", practice.API_SECRET, enter=True)
    await see(window, "Keys saved")
    await press(window, "Log in to personal")
    await log_in_at_kite(fresh)
    await see(window, "Logged in as")


async def test_a_taken_port_can_be_changed_in_place(fresh, open_windows):
    window = open_windows(fresh).welcome
    await reach_login(window)
    with socket.create_server(("127.0.0.1", fresh.core.settings.callback_port)):
        await press(window, "Log in to personal")
        await see(window, "Another program is using port")
        await fill(window, "Port", "80", enter=True)
        await see(window, "from 1024 to 65535")
        await fill(window, "Port", str(port := free_port()), enter=True)
        await see(window, "Put the new redirect URL")
        assert (await find(window, "Redirect URL")).text() == f"http://127.0.0.1:{port}/callback"
        await press(window, "Log in to personal")
        await log_in_at_kite(fresh)
        await see(window, "Logged in as")
    assert Settings.load(fresh.home).callback_port == port


async def test_a_locked_keyring_loses_nothing_that_was_typed(fresh, open_windows):
    window = open_windows(fresh).welcome
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fresh.keyring, "entries", None)
        await enter_keys(window)
        await see(window, "keyring is locked")
    await press(window, "Continue")
    await see(window, "Step 3 of 6")


async def test_it_says_when_there_is_no_keyring(fresh, open_windows):
    fresh.keyring = None
    window = open_windows(fresh).welcome
    await reach_login(window)
    await see(window, "kept in memory only")


async def test_a_bad_key_names_the_cause_and_adds_nothing(fresh, open_windows):
    window = open_windows(fresh).welcome
    await enter_keys(window, secret="two words")
    await see(window, "The API secret should be one word")
    assert "two words" not in text_of(window)
    assert fresh.core.profiles.names == ["practice"]


async def test_another_users_login_is_refused_in_place(fresh, personal, open_windows):
    personal.session.keys = personal.session.keys.model_copy(update={"user_id": "AB1234"})
    window = open_windows(fresh).main
    await press(window, "Log in to personal")
    await log_in_at_kite(fresh)
    await see(window, "belongs to Kite user AB1234")


async def test_the_practice_account_is_one_press_away(fresh, open_windows):
    windows = open_windows(fresh)
    await press(windows.welcome, "Open the practice account")
    await eventually(lambda: windows.main)
    assert name_of(windows.main.focusWidget()) == "Try an order"
    assert Settings.load(fresh.home).welcomed


async def test_someone_who_is_practising_is_not_welcomed_again(fresh, open_windows):
    windows = open_windows(fresh, "accounts", "practice")
    await (await fresh.connect("--profile", "practice")).call("portfolio", mode="holdings")
    windows.main.close()

    windows.show()

    assert (windows.main.isVisible(), windows.welcome) == (True, None)


@pytest.mark.skipif(sys.platform != "linux", reason="installers make the entry elsewhere")
async def test_it_offers_a_menu_entry_unless_a_package_made_one(
    fresh, open_windows, user_home, monkeypatch
):
    monkeypatch.setenv("XDG_DATA_DIRS", str(user_home / "system"))
    await press(open_windows(fresh).welcome, "Add to the applications menu")
    (entry,) = await eventually(lambda: [*user_home.glob(".local/share/applications/*.desktop")])
    assert f"TryExec={tray_command()[0]}\n" in entry.read_text()

    entry.parents[1].rename(user_home / "system")
    window = open_windows(fresh).welcome
    await eventually(lambda: "Add to the applications menu" not in names(window))
