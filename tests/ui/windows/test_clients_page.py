from PySide6.QtGui import QGuiApplication

from kite_desktop.desktop import clients
from tests.support.waiting import eventually
from tests.support.windows import find, pick, press, see, text_of


async def test_connecting_updating_and_disconnecting(fresh, personal, open_windows, user_home):
    (user_home / ".codex").mkdir()
    window, codex = open_windows(fresh, "clients").main, clients.find_client("codex")
    await see(window, "Not found on this computer")
    assert "No assistant was found" not in text_of(window)
    assert text_of(window).index("Codex") < text_of(window).index("Not found on this computer")
    await press(window, "Connect Codex")
    await see(window, "Set up for 'personal'")
    await press(window, "Connect as read-only")
    await press(window, "Update Codex")
    await see(window, "Set up for 'personal', read-only")
    await press(window, "Test connection: Codex, personal")
    await see(window, "Codex will get 10 tools")

    await pick(window, "Profile", "practice")
    await press(window, "Connect Codex")
    await see(window, "Set up for 'practice'")
    await press(window, "Disconnect Codex, personal")
    await see(window, "Disconnected. Now quit Codex")
    assert [it.profile for it in clients.entries(codex)] == ["practice"]

    await press(window, "Copy the settings for another client")
    assert QGuiApplication.clipboard().text() == clients.snippet("practice", read_only=True)


async def test_a_config_that_does_not_parse_is_named_and_left(rig, open_windows, user_home):
    (user_home / ".cursor").mkdir()
    (config := user_home / ".cursor" / "mcp.json").write_text("{\noops")
    window = open_windows(rig, "clients").main
    await see(window, "line 2")
    await press(window, "Connect Cursor")
    await find(window, "Connect Cursor")
    assert config.read_text() == "{\noops"


async def test_with_no_assistant_it_helps_to_get_one(rig, open_windows, user_home):
    window = open_windows(rig, "clients").main
    await press(window, "Get Cursor")
    assert await eventually(lambda: rig.person.opened_urls) == ["https://cursor.com/downloads"]

    (user_home / ".cursor").mkdir()
    await press(window, "Look again")
    await eventually(lambda: "No assistant was found" not in text_of(window))


async def test_a_client_that_was_not_found_is_never_called_connected(rig, open_windows):
    window = open_windows(rig, "clients").main

    await press(window, "Connect Zed")

    await see(window, "Zed was not found, so this waits until you install it.")
    assert "Connected" not in text_of(window)
    assert "No assistant has called yet" in text_of(window)


async def test_the_apps_own_trial_is_no_proof_that_an_assistant_called(rig, open_windows):
    window = open_windows(rig, "clients").main

    for name in ("Try an order", "Zed"):
        await (await rig.connect(name=name)).call("portfolio", mode="holdings")

    await see(window, "“Zed” called the portfolio tool")
    assert "Try an order" not in text_of(window)
