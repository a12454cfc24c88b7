import json

from kite_desktop.base.executables import kite_command
from kite_desktop.desktop import clients
from tests.support.logging_in import browse, redirect_from
from tests.support.waiting import eventually
from tests.support.windows import find, press, see, text_of


async def test_a_login_and_a_first_client_are_a_press_away(fresh, personal, open_windows):
    window = open_windows(fresh, "doctor").main
    await see(window, "is logged out")
    assert "`" not in text_of(window)

    await press(window, "Log in to personal")
    await browse(await redirect_from((await eventually(lambda: fresh.person.opened_urls))[0]))
    await see(window, "Kite accepts the login")

    await press(window, "Go to Clients: Clients")
    await find(window, "Connect Cursor")


async def test_a_clients_settings_are_mended_in_place(rig, open_windows):
    cursor = clients.find_client("cursor")
    for profile in ("gone", "default"):
        clients.connect(cursor, profile, read_only=True)
    config = json.loads(cursor.config_path.read_text())
    config["mcpServers"]["kite-default"]["command"] = "/moved/kite"
    cursor.config_path.write_text(json.dumps(config))
    window = open_windows(rig, "doctor").main

    await press(window, "Disconnect: Cursor")
    await see(window, "Now quit and reopen Cursor.")
    await press(window, "Update: Cursor")
    await see(window, "Set up as kite-default, read-only.")

    assert [[*it.program] for it in clients.entries(cursor)] == [kite_command()]
