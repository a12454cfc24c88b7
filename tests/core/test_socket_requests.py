import asyncio

from kite_desktop.accounts.login import LoginLink
from kite_desktop.link.dial import ask_running_tray
from tests.support.command_line import run_kite, start_kite
from tests.support.logging_in import add_profile, browse, redirect_from
from tests.support.waiting import eventually


def is_waiting_for_a_login():
    return any(it.get_coro().cr_code is LoginLink.finished.__code__ for it in asyncio.all_tasks())


async def test_a_login_command_that_hangs_up_is_not_waited_for_but_its_page_works(make_rig, home):
    rig = await make_rig(logged_in=False)
    account = await add_profile(rig)
    command = await start_kite(home, "login")
    await eventually(is_waiting_for_a_login)

    command.kill()
    await command.communicate()
    await eventually(lambda: not is_waiting_for_a_login())

    await browse(await redirect_from(rig.person.opened_urls[0]))
    assert account.session.login


async def test_only_a_tray_without_a_display_steps_aside_and_only_for_one_with(rig, home):
    async def launch(**fields):
        return (await asyncio.to_thread(ask_running_tray, home, "show", **fields))["stepping_aside"]

    events = []
    rig.core.show_requested.connect(events.append)
    rig.core.quit_requested.connect(lambda: events.append("quit"))
    assert not await launch(has_display=True, background=True)
    assert not await launch(has_display=True, practice=True)
    rig.person.has_display = False
    assert not await launch(has_display=False, background=True)
    assert await launch(has_display=True)
    assert events == ["practice", "quit"]


async def test_status_reports_a_practice_login_but_never_makes_one(make_rig, home):
    rig = await make_rig(logged_in=False)
    for _ in range(2):
        unused = await run_kite(home, "status")
        assert unused.code == 3
        assert "logs itself in when it is first used" in unused.out

    await (await rig.core.profiles.open()).current_login()
    await rig.restart()
    assert (await run_kite(home, "status")).out.startswith("Logged in to the practice account")
    await run_kite(home, "logout")
    assert "Run `kite --profile practice login`" in (await run_kite(home, "status")).out


async def test_status_names_a_locked_keyring(make_rig, home, monkeypatch):
    rig = await make_rig(logged_in=False)
    await add_profile(rig)
    monkeypatch.setattr(rig.keyring, "get_password", None)
    await rig.restart()
    done = await run_kite(home, "status")
    assert done.code == 3
    assert (await rig.core.profiles.open()).keyring_fault in done.out
