"""The daily login, over real HTTP to the login page and the callback."""

import asyncio
import json
import logging
import re
import socket

import httpx
import pytest

from kite_desktop import practice
from kite_desktop.accounts.callback_server import PortTaken
from kite_desktop.accounts.credentials import AppKeys
from kite_desktop.accounts.session import LoginFailed
from tests.support.command_line import finish, run_kite, start_kite
from tests.support.logging_in import add_profile, browse, log_in, redirect_from
from tests.support.waiting import eventually

HOUR = 3600
UNTIL_SIX = 19.5 * HOUR


def exchanges(rig):
    return rig.wire.sent("POST", "/session/token")


async def test_one_login_serves_every_client_and_outlasts_restarts(rig, account):
    async with rig.visit() as early:
        assert "not logged in" in await early.error("portfolio", mode="holdings")
        assert (await early.call("session", mode="status"))["status"] == "not_authenticated"
        page = await log_in(rig, account)
        assert "You are logged in" in page.text
        assert practice.USER_ID in page.text
        holdings = await early.call("portfolio", mode="holdings")

    again, second = await rig.connect(), await rig.connect(mode="legacy")
    await rig.restart()
    for each in (again, second):
        await eventually(lambda each=each: _can_read(each))
        assert await each.call("portfolio", mode="holdings") == holdings
    assert len(exchanges(rig)) == 1
    assert await rig.core.log_in(await rig.core.profiles.open()) is None


async def _can_read(assistant):
    return not (await assistant.raw("portfolio", mode="profile")).is_error


async def test_reloading_the_redirect_page_leaves_the_login_intact(rig, account):
    callback = await redirect_from((await rig.core.log_in(account)).url)
    pages = await asyncio.gather(browse(callback), browse(callback))
    login = account.session.login
    pages.append(await browse(callback))
    assert all("You are logged in" in page.text for page in pages)

    rig.clock.advance(20 * 60)
    assert "Nothing has changed" in (await browse(callback)).text
    assert account.session.login is login
    assert len(exchanges(rig)) == 1


async def test_reloading_after_a_logout_neither_logs_in_nor_says_so(rig, account):
    page = await log_in(rig, account)
    await account.session.log_out()
    assert "out of date" in (await browse(page.url)).text
    assert account.session.login is None


async def test_a_redirect_needs_the_state_that_was_sent_and_in_time(rig, account):
    link = await rig.core.log_in(account)
    assert rig.person.opened_urls == [link.url]
    callback = httpx.URL(await redirect_from(link.url))
    for forged in (callback.copy_set_param("state", "0" * 32), callback.copy_remove_param("state")):
        assert (await browse(forged)).status_code == 400
    assert (await browse(callback, headers={"Host": "elsewhere.invalid"})).status_code == 400

    rig.clock.advance(15 * 60)
    assert "out of date" in (await browse(callback)).text
    with pytest.raises(LoginFailed, match="not finished in the browser"):
        await link.finished()
    assert (account.session.login, exchanges(rig)) == (None, [])


async def test_cancelling_at_kite_is_reported(rig, account):
    callback = httpx.URL(await redirect_from((await rig.core.log_in(account)).url))
    page = await browse(callback.copy_set_param("status", "cancelled"))
    assert "cancelled or refused" in page.text
    assert [notice.title for notice in rig.person.notices] == ["The Kite login failed"]


async def test_a_wrong_secret_is_named_and_can_be_corrected(rig):
    account = await add_profile(rig, secret="mistyped_secret")
    assert "the API secret is wrong" in (await log_in(rig, account)).text
    assert "the API secret is wrong" in rig.person.notices[-1].body

    await account.session.set_keys(AppKeys.from_typed(practice.API_KEY, practice.API_SECRET))
    assert (await log_in(rig, account)).status_code == 200


async def test_a_taken_port_is_named_before_the_browser_opens(rig, account):
    port = rig.core.settings.callback_port
    with socket.create_server(("127.0.0.1", port)), pytest.raises(PortTaken, match=str(port)):
        await rig.core.log_in(account)
    assert not rig.person.opened_urls
    assert (await log_in(rig, account)).status_code == 200


@pytest.mark.usefixtures("logged_in")
async def test_the_port_is_given_back_afterwards(rig):
    rig.clock.advance(HOUR)
    await eventually(lambda: not rig.core.logins.callback_server.is_listening)
    socket.create_server(("127.0.0.1", rig.core.settings.callback_port)).close()


async def test_another_kite_user_is_refused_by_name_also_after_a_restart(rig, logged_in):
    await logged_in.session.log_out()
    await rig.restart()
    account = await rig.core.profiles.open()
    rig.kite.call(lambda kite: kite.set_options(user_id="XY9876"))
    page = await log_in(rig, account)
    assert f"belongs to Kite user {practice.USER_ID}, but you logged in as XY9876" in page.text
    assert account.session.login is None


async def test_the_login_ends_at_six_with_nobody_calling(rig, logged_in):
    rig.clock.advance(UNTIL_SIX - 120)
    assert logged_in.session.login
    rig.clock.advance(120)
    await eventually(lambda: not any("/login" in service for service, _ in rig.keyring.entries))
    assert logged_in.session.status == "expired"


async def test_a_login_that_ended_while_the_app_was_closed_is_not_used(rig, logged_in):
    await rig.stop()
    rig.clock.shift_wall_clock(UNTIL_SIX)
    await rig.start()
    status = await (await rig.connect()).call("session", mode="status")
    assert (status["status"], status["kite_session_expired"]) == ("expired", True)


@pytest.mark.parametrize("cause", ["waking after six", "a refused token"])
async def test_an_ended_login_fails_every_call_and_notifies_once_each_time(rig, logged_in, cause):
    clients = [await rig.connect(), await rig.connect()]
    for times in (1, 2):
        if cause == "waking after six":
            rig.clock.shift_wall_clock(24 * HOUR)
        else:
            rig.kite.call(lambda kite: kite.revoke_tokens())
        calls = [each.error("portfolio", mode="holdings") for each in clients * 5]
        for error in await asyncio.gather(*calls):
            assert re.match("Login required: .* log in from the Kite Desktop tray icon", error)
        assert [notice.log_in_to for notice in rig.person.notices] == ["personal"] * times

        rig.wire.forget()
        await clients[0].error("portfolio", mode="holdings")
        assert not rig.wire.sent("GET", "/portfolio")
        await log_in(rig, logged_in)
        assert await clients[0].call("portfolio", mode="holdings")


async def test_logging_out_holds_even_if_kite_cannot_be_told(rig, logged_in):
    rig.wire.drop("DELETE", "/session/token")
    assert await logged_in.session.log_out()
    await rig.restart()
    assert await (await rig.core.profiles.open()).current_login() is None


@pytest.mark.usefixtures("account")
async def test_the_commands_log_in_report_and_log_out(rig):
    before = await run_kite(rig.home, "status")
    assert (before.code, "Not logged in to profile 'personal'" in before.out) == (3, True)

    waiting = await start_kite(rig.home, "login")
    (url,) = await eventually(lambda: rig.person.opened_urls)
    await browse(await redirect_from(url))
    done = await finish(waiting)
    assert (done.code, url in done.out) == (0, True)
    assert f"as {practice.USER_ID} until 06:00 IST on Wed 6 Jan" in done.out

    status = json.loads((await run_kite(rig.home, "status", "--json")).out)
    assert (status["authenticated"], status["secrets"]) == (True, "keyring")
    assert (await run_kite(rig.home, "logout")).code == 0
    assert (await run_kite(rig.home, "status")).code == 3


async def test_the_login_command_fails_with_the_reason(rig):
    await add_profile(rig, secret="mistyped_secret")
    waiting = await start_kite(rig.home, "login")
    (url,) = await eventually(lambda: rig.person.opened_urls)
    await browse(await redirect_from(url))
    done = await finish(waiting)
    assert (done.code, "the API secret is wrong" in done.err) == (1, True)


async def test_no_secret_reaches_the_state_folder_a_page_a_command_or_the_log(rig, account, caplog):
    caplog.set_level(logging.INFO)
    page = await log_in(rig, account)
    secrets = [account.session.login.access_token, practice.API_SECRET]
    assistant = await rig.connect()
    await assistant.call("market", mode="search", query="infy")
    seen = [
        page.text,
        repr(vars(account.session)),
        str(await assistant.call("session", mode="status")),
        (await run_kite(rig.home, "status", "--json")).out,
        (await run_kite(rig.home, "logout")).out,
        caplog.text,
    ]
    await rig.stop()
    seen += [file.read_text("latin-1") for file in rig.home.rglob("*") if file.is_file()]
    assert not [secret for secret in secrets for text in seen if secret in text]


async def test_status_does_not_send_a_profile_with_no_kite_app_to_log_in(rig):
    await rig.core.profiles.add_without_keys("statements")
    await rig.restart()

    said = (await run_kite(rig.home, "--profile", "statements", "status")).out

    assert "has no Kite app, so it needs no login" in said
    assert "Run `kite" not in said
