"""From a fresh installation to an assistant's first answer, and then each morning."""

import json
from pathlib import Path

from installers.tour_screen import TIMEOUT, wait_for
from kite_desktop import practice
from kite_desktop.link.mcp_client import McpClient

DAY = 24 * 60 * 60


def test_setting_up_an_account(user):
    config_home = Path(user.desktop.environment["XDG_CONFIG_HOME"])
    (config_home / "Claude").mkdir()
    user.start_tray()

    user.see("Welcome to Kite Desktop")
    user.press("Set up my account")
    user.see("Register a Kite app")
    user.click("Copy Redirect URL")
    user.click("Continue")
    user.see("Enter your app's keys")
    user.type_in("API key", practice.API_KEY)
    user.type_in("API secret", "not_the_secret")
    user.see("Do you have a static IP address?")
    user.click("Yes")
    user.click("Continue")

    user.see("Log in to Kite")
    user.press("Log in to personal")
    user.press_button_in_browser("^Log in to the practice")
    user.close_window("^You are not logged in")
    user.see("the API secret is wrong")
    user.type_in("API secret", practice.API_SECRET)
    user.see("Keys saved")
    user.press("Log in to personal")
    user.finish_login_in_browser()
    user.click("Start when I log in to this computer")
    wait_for((config_home / "autostart" / "kite-desktop.desktop").exists, "the autostart entry")
    user.see("(AB1234) until 06:00 IST on Wednesday")
    user.click("Continue")

    user.type_in("Cap on one order", "2 lakh")
    user.click("Connect Claude Desktop")
    user.press("Test connection: Claude Desktop, personal")
    user.see("It works")
    user.see("No assistant has called yet")

    config = json.loads((config_home / "Claude" / "claude_desktop_config.json").read_text())
    entry = config["mcpServers"]["kite-personal"]
    bare = {"HOME": str(user.desktop.user_home)}
    with McpClient([entry["command"], *entry["args"]], "Claude", environment=bare) as client:
        holdings = client.call_tool("portfolio", {"mode": "holdings"})["data"]
    assert "INFY" in [row["tradingsymbol"] for row in holdings]
    user.see("“Claude” called the portfolio tool")
    user.click("Finish")
    user.see("Funds available")
    user.screen.press("ctrl+2")
    user.see("Kite asks for a fresh login each day")

    user.see("instruments, as of")
    user.screen.press("ctrl+8")
    user.see("Everything is in order")
    doctor = user.desktop.kite("doctor")
    assert doctor.returncode == 0, doctor.stdout
    assert "Claude Desktop" in doctor.stdout


def test_the_morning_login_is_one_click(user):
    user.set_up_account()

    def next_morning():
        user.open_menu()
        user.click("Quit")
        assert user.tray.wait(TIMEOUT) == 0
        user.clock.advance(DAY)
        user.start_tray("--background")
        assert not user.desktop.status()["authenticated"]

    next_morning()
    user.click_notification()
    user.finish_login_in_browser()

    next_morning()
    assert "Click to log in to 'personal'" in user.notification("Log in to Kite")
    user.open_menu()
    user.see("Logged out")
    user.click("Log in")
    user.finish_login_in_browser()


def test_practising_on_a_desktop_with_no_tray(user):
    user.desktop.remove_panel()
    user.start_tray()
    user.click("Open the practice account")
    user.see("See how an assistant asks you")

    user.press("Try an order")
    user.see("Buy 1 INFY")
    user.click("Approve")
    user.see("You approved")

    user.close_window("^Kite Desktop")
    assert user.desktop.status()["running"]
    assert user.desktop.start(user.desktop.programs / "kite-desktop").wait(TIMEOUT) == 0
    user.click("Pause trading")
    user.see("Trading is paused")
    user.click("Quit")
    assert user.tray.wait(TIMEOUT) == 0
