"""`kite login`, `kite logout` and `kite status`."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from typing import Any

from kite_desktop.base.text import counted, plain
from kite_desktop.home import state_folder
from kite_desktop.link.autolaunch import open_link
from kite_desktop.link.dial import NotRunning, ask_running_tray
from kite_desktop.link.protocol import EXIT_NOT_LOGGED_IN

Status = dict[str, Any]

# `clock.IST` comes with asyncio, whose import would double the time that these commands take.
_IST = timezone(timedelta(hours=5, minutes=30))


def login(profile: str | None) -> int:
    link, answer = open_link(state_folder(), "login", profile)
    with link:
        if answer["url"]:
            print(
                f"Log in to Kite in your browser. If no page opens, go to:\n\n  {answer['url']}\n"
            )
            print("Waiting for you to log in. Ctrl+C stops waiting.")
        current = link.answer(timeout=None)["status"]
    print(_who(current))
    return _exit_code(current)


def logout(profile: str | None) -> int:
    link, answer = open_link(state_folder(), "logout", profile)
    link.close()
    print(f"Logged out of {_profile(answer['status'])}.")
    return 0


def status(profile: str | None, as_json: bool) -> int:
    try:
        current = {"running": True, **ask_running_tray(state_folder(), "status", profile)["status"]}
        report = "\n".join([_who(current), *_remarks(current)])
    except NotRunning:
        current = {"running": False, "authenticated": False}
        report = "Kite Desktop is not running. Start it with `kite-desktop`."
    print(json.dumps(current, indent=2) if as_json else report)
    return _exit_code(current)


def _exit_code(current: Status) -> int:
    return 0 if current["authenticated"] else EXIT_NOT_LOGGED_IN


def _profile(current: Status) -> str:
    return "the practice account" if current["practice"] else f"profile '{current['profile']}'"


def _who(current: Status) -> str:
    if current["authenticated"]:
        until = datetime.fromisoformat(current["expires_at"]).astimezone(_IST)
        return (
            f"Logged in to {_profile(current)} as {plain(current['user_id'])} "
            f"until {until:%H:%M} IST on {until:%a} {until.day} {until:%b}."
        )
    if current["practice"] and not current["user_id"]:
        return "Not logged in. The practice account logs itself in when it is first used."
    if current.get("has_no_app"):  # a tray of an earlier release doesn't say
        return (
            f"Profile '{current['profile']}' has no Kite app, so it needs no login. It answers "
            "from imported statements. To add one, open Accounts in the window."
        )
    problem = "The login has expired for" if current["status"] == "expired" else "Not logged in to"
    return f"{problem} {_profile(current)}. Run `kite --profile {current['profile']} login`."


def _remarks(current: Status) -> Iterator[str]:
    if fault := current["keyring_fault"]:
        yield plain(fault)
    if current["practice"]:
        yield "Its money and prices are made up."
    if current["policy"]["paused"]:
        yield "Trading is paused."
    if exits_only := current.get("exits_only"):
        is_loss = exits_only["cause"] == "max_daily_loss"
        until = datetime.fromisoformat(exits_only["until"])
        yield f"{'The daily loss limit was reached. ' * is_loss}Exits only until {until:%H:%M} IST."
    if current["policy"]["read_only"]:
        yield "Assistants can read this account but not trade."
    if waiting := current["pending_approvals"]:
        yield f"{counted(waiting, 'approval')} waiting for you."
    if current["secrets"] == "memory":
        yield "No keyring is in use, so the login ends when Kite Desktop quits."
