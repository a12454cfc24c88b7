import json
import os
import signal
import subprocess
from decimal import Decimal

import pytest

from kite_desktop import __version__
from kite_desktop.base.advice import NOT_YET_FILLED
from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import kite_command, module_command
from kite_desktop.base.local_server_guard import local_kite_variables
from kite_desktop.commands.parser import parse_command
from tests.support.command_line import run_kite
from tests.support.installation import Installation
from tests.support.waiting import TIMEOUT, wait_until

STATUS = {
    "profile": "huf",
    "practice": False,
    "authenticated": True,
    "status": "authenticated",
    "user_id": "AB1234",
    "expires_at": "2027-01-06T06:00:00+05:30",
    "policy": {"paused": True, "read_only": False},
    "pending_approvals": 2,
    "secrets": "keyring",
    "keyring_fault": None,
    "version": __version__,
}
LOGGED_OUT = STATUS | {"authenticated": False, "status": "expired", "expires_at": None}
LOGGED_IN = "Logged in to profile 'huf' as AB1234 until 06:00 IST on Wed 6 Jan.\n"
BUY = ["orders", "place", "NSE:INFY", "-s", "BUY", "-q", "10", "-t", "LIMIT", "-p", "1500"]
LOCAL_KITE = {"KITE_API_ROOT": "http://127.0.0.1:9", "KITE_API_KEY": "k", "KITE_ACCESS_TOKEN": "t"}


@pytest.fixture
def installation(tmp_path, home):
    with Installation(tmp_path, home) as installed:
        yield installed


@pytest.fixture
def running(installation):
    assert installation.run("mcp").returncode == 0
    return installation


def test_help_and_version_need_no_tray(installation):
    assert installation.run("--version").stdout == f"kite {__version__}\n"
    assert "kite connect claude-desktop" in installation.run().stdout
    assert "--wait-for-login" in installation.run("mcp", "--help").stdout
    assert not installation.events("started")


def test_every_spelling_of_the_relays_options_gives_one_greeting(installation):
    for options in (
        "--profile huf mcp --read-only --wait-for-login --exclude gtt,alerts",
        "mcp --exclude GTT --exclude alerts, --wait-for-login --profile huf --read-only",
        "--profile=huf mcp --read-only --wait-for-login --exclude=gtt --exclude=alerts",
    ):
        assert installation.run(*options.split(), EXCLUDED_TOOLS="market, gtt").returncode == 0
    terms = {"read_only": True, "wait_for_login": True, "exclude": ["alerts", "gtt", "market"]}
    greeting = {"event": "greeting", "link": 1, "ask": "mcp", "profile": "huf", **terms}
    assert installation.events("greeting") == [greeting] * 3


@pytest.mark.parametrize(
    "line", ["mcp --readonly", "mcp --profile", "mcp --profile --read-only", "run-module this"]
)
def test_a_mistyped_option_never_starts_a_server(installation, line):
    done = installation.run(*line.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert not installation.events("started")


def test_status_never_launches_the_tray(installation):
    text, as_json = installation.run("status"), installation.run("status", "--json")
    assert (text.returncode, as_json.returncode) == (3, 3)
    assert "not running" in text.stdout
    assert json.loads(as_json.stdout) == {"running": False, "authenticated": False}
    assert not installation.events("started")


def test_status_says_who_and_what_is_waiting(running):
    running.script(answers=[{"status": STATUS}])
    done = running.run("status", "--profile", "huf")
    assert done.returncode == 0
    assert done.stdout == f"{LOGGED_IN}Trading is paused.\n2 approvals waiting for you.\n"
    assert running.events("greeting")[-1]["profile"] == "huf"
    assert json.loads(running.run("status", "--json").stdout) == {"running": True, **STATUS}

    running.script(answers=[{"status": LOGGED_OUT}])
    done = running.run("status")
    assert done.returncode == 3
    assert "has expired for profile 'huf'. Run `kite --profile huf login`." in done.stdout


def test_login_and_logout_launch_the_tray_and_report(installation):
    installation.script(answers=[{"url": "http://127.0.0.1:9/login"}, {"status": STATUS}])
    done = installation.run("login")
    assert done.returncode == 0
    assert "  http://127.0.0.1:9/login\n" in done.stdout
    assert done.stdout.endswith(LOGGED_IN)

    installation.kill_tray()
    installation.script(answers=[{"status": LOGGED_OUT}])
    done = installation.run("logout")
    assert (done.returncode, done.stdout) == (0, "Logged out of profile 'huf'.\n")


def test_login_shows_its_link_at_once_and_notices_the_tray_stopping(installation):
    installation.script(answers=[{"url": "http://127.0.0.1:9/login"}])
    login = installation.spawn("login")
    assert login.stdout.readline().startswith(b"Log in to Kite")
    installation.kill_tray()
    assert login.wait(TIMEOUT) == 1
    assert login.stderr.read() == b"Kite Desktop stopped before it answered.\n"


def test_doctor_gives_each_faults_remedy(running):
    keyring = {"name": "Keyring", "state": "ok", "detail": "Unlocked", "remedy": ""}
    plan = {"name": "Plan", "state": "warning", "detail": "No prices", "remedy": "Subscribe."}
    running.script(answers=[{"checks": [keyring, plan]}])
    assert running.run("doctor").returncode == 0

    running.script(answers=[{"checks": [keyring, plan | {"state": "failed"}]}])
    done = running.run("doctor")
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "ok       Keyring  Unlocked",
        "FAILED   Plan     No prices",
        "                  Subscribe.",
        "",
        "1 check failed.",
    ]


def test_an_order_is_sent_once_and_followed_to_its_outcome(installation):
    placed = {"order_id": "2701", "tag": "kd1", "note": "Accepted is not filled."}
    waiting = {"status": "awaiting_approval", "approval_id": "a1"}
    installation.script(results={"place": waiting, "approval_status": placed})
    done = installation.run("--profile", "huf", *BUY)
    assert done.returncode == 0
    assert done.stdout == f"Kite accepted order 2701 (tag kd1).\n{NOT_YET_FILLED.for_person}\n"

    place, follow = installation.events("call")
    assert place["client"] == "kite command line"
    assert json.dumps(place["arguments"]) == (
        '{"mode": "place", "exchange": "NSE", "tradingsymbol": "INFY", "transaction_type": "BUY", '
        '"quantity": 10, "order_type": "LIMIT", "product": "CNC", "price": 1500}'
    )
    assert follow["arguments"] == {"mode": "approval_status", "approval_id": "a1"}
    assert installation.events("greeting")[0]["profile"] == "huf"


def test_an_order_that_was_not_placed_never_reads_as_placed(installation):
    installation.script(results={"place": "declined."})
    declined = installation.run(*BUY)
    assert (declined.returncode, declined.stdout) == (1, "")
    assert declined.stderr.endswith("\ndeclined.\n")

    installation.script(results={"place": {"status": "handed_over", "note": "See your browser."}})
    assert installation.run(*BUY).stdout.startswith("Not placed yet")


async def test_an_order_that_is_already_rejected_is_a_failure(rig):
    rig.person.always = "approve"
    rig.kite.call(lambda kite: kite.reject_next_order("NSE:INFY", "Blocked by the exchange."))
    rig.wire.drop("POST", "/orders", after=True)  # so that it is found in the order book
    done = await run_kite(rig.home, *BUY)
    assert (done.code, done.out) == (1, "")
    assert done.err.endswith("was rejected: Blocked by the exchange.\n")


@pytest.mark.parametrize(
    "command", [["status"], ["mcp"], ["doctor"], ["connect", "cursor"], BUY], ids=lambda it: it[0]
)
async def test_an_unknown_profile_exits_with_2(rig, tmp_path, command):
    done = await run_kite(rig.home, "--profile", "hof", *command, env={"HOME": str(tmp_path)})
    assert (done.code, done.out) == (2, "")
    assert "no profile named 'hof'" in done.err


async def test_an_order_without_a_login_exits_with_3(rig):
    await rig.account.session.log_out()
    done = await run_kite(rig.home, *BUY)
    assert (done.code, done.out) == (3, "")
    assert "run `kite login`" in done.err


def test_ctrl_c_withdraws_the_order(installation):
    placing = installation.spawn(*BUY)
    wait_until(lambda: installation.events("call"))
    placing.send_signal(signal.SIGINT)
    assert placing.wait(TIMEOUT) == 130
    assert b"Withdrawn, unless you had already approved it" in placing.stderr.read()
    wait_until(lambda: installation.events("withdrawn"))


def test_a_dry_run_only_previews_even_where_there_is_no_rupee_sign(installation):
    preview = {
        "headline": "Sell 65 NIFTY",
        "subject": "Nifty\x1b[2J future",
        "details": {"Trigger": "₹25,000.50"},
        "context": {},
        "warnings": ["Far from the market."],
    }
    installation.script(results={"preview": preview})
    line = (
        "orders place nfo:nifty27janfut -s sell -q 65 -t sl-m --trigger-price 25,000.50 --dry-run"
    )
    done = installation.run(*line.split(), PYTHONIOENCODING="cp1252")
    assert done.stdout == (
        "Sell 65 NIFTY\nNifty[2J future\n\n  Trigger  ?25,000.50\n\n"
        "Warning: Far from the market.\nThis was a dry run. Nothing was sent.\n"
    )
    (call,) = installation.events("call")
    expected = {"mode": "preview", "exchange": "NFO", "product": "NRML", "trigger_price": 25000.5}
    assert expected.items() <= call["arguments"].items()


@pytest.mark.parametrize(
    ("typed", "price"),
    [
        ("1,500.50", "1500.5"),
        ("₹1500", "1500"),
        (" Rs. 1,23,456.05/- ", "123456.05"),
        ("123,456", "123456"),
        (".05", "0.05"),
    ],
)
def test_prices_are_read_as_people_write_them(typed, price):
    assert parse_command([*BUY[:-1], typed]).keywords["price"] == Decimal(price)


@pytest.mark.parametrize(
    "option",
    [
        *(f"--price={typed}" for typed in ("1500,50", "1.500,50", "0,500", "1e3", "nan", "-5", "")),
        *(f"--quantity={typed}" for typed in ("0", "1.5", "1,0", "2 lots")),
    ],
)
def test_a_doubtful_number_is_refused(option, capsys):
    with pytest.raises(SystemExit, match="2"):
        parse_command([*BUY, option])
    assert f"{option.partition('=')[2]!r} is not a" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("typed", "runs", "profile"),
    [
        ("mcp", "run_relay", None),
        ("--profile huf mcp", "run_relay", "huf"),
        ("--profile=huf mcp", "run_relay", "huf"),
        ("mcp --profile status", "run_relay", "status"),
        ("--profile mcp status", "status", "mcp"),
        ("status --profile mcp", "status", "mcp"),
    ],
)
def test_a_profile_is_never_taken_for_the_command(typed, runs, profile):
    command = parse_command(typed.split())
    assert (command.func.__name__, command.keywords["profile"]) == (runs, profile)


def test_side_and_quantity_are_never_assumed(capsys):
    with pytest.raises(SystemExit):
        parse_command(["orders", "place", "INFY", "-t", "MARKET"])
    assert "required: -s/--side, -q/--quantity" in capsys.readouterr().err


def test_connect_lists_the_clients(installation):
    done = installation.run("connect")
    assert done.returncode == 0
    assert "claude-desktop" in done.stdout


def run_unread(installation, *arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as unread:
        pipes = {"stdout": unread, "stderr": subprocess.PIPE}
        command = [installation.kite, *arguments]
        return subprocess.run(command, env=installation.environment, check=False, **pipes)


def test_output_that_nobody_reads_ends_a_command_quietly(installation):
    done = run_unread(installation, "connect")
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_order_is_reported_even_if_nobody_reads_the_output(installation):
    installation.script(results={"place": {"order_id": "2701", "tag": "kd1", "note": "Resting."}})
    assert b"Kite accepted order 2701" in run_unread(installation, *BUY).stderr


def test_another_programs_kite_variables_are_ignored(installation):
    theirs = {"KITE_API_KEY": "their-key", "KITE_ACCESS_TOKEN": "their-token"}
    assert installation.run("mcp", **theirs).returncode == 0
    (started,) = installation.events("started")
    assert started["environment"].keys().isdisjoint(theirs)


@pytest.mark.parametrize("command", [["mcp"], ["status"], ["login"], ["connect"], BUY])
def test_a_test_server_is_never_used_with_the_real_state_folder(installation, command):
    done = installation.run(*command, **LOCAL_KITE, KITE_DESKTOP_HOME="")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("KITE_API_ROOT needs KITE_DESKTOP_HOME")


@pytest.fixture
def local_kite(monkeypatch, home):
    for name, value in (LOCAL_KITE | {"KITE_DESKTOP_HOME": str(home)}).items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    "root", ["http://localhost:80/", "https://[::1]:1/kite", "http://127.0.0.2"]
)
def test_a_loopback_root_is_accepted(local_kite, monkeypatch, root):
    monkeypatch.setenv("KITE_API_ROOT", root)
    assert local_kite_variables() == LOCAL_KITE | {"KITE_API_ROOT": root}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("KITE_API_ROOT", "https://kite.invalid", "loopback"),
        ("KITE_API_ROOT", "http://127.0.0.1.kite.invalid", "loopback"),
        ("KITE_API_ROOT", "http://localhost:80@kite.invalid", "loopback"),
        ("KITE_API_ROOT", "http://127.0.0.999", "loopback"),
        ("KITE_API_ROOT", "", "without KITE_API_ROOT"),
        ("KITE_ACCESS_TOKEN", " ", "without KITE_ACCESS_TOKEN"),
        ("KITE_DESKTOP_HOME", "~/.kite-desktop", "a folder of its own"),
    ],
)
def test_anything_else_is_refused(local_kite, monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=cause):
        local_kite_variables()


def test_limits_that_would_not_apply_are_refused(monkeypatch):
    monkeypatch.setenv("KITE_POLICY", '{"max_order_value": 1}')
    with pytest.raises(UserError, match="KITE_POLICY is set without KITE_API_ROOT"):
        local_kite_variables()


def test_the_clients_working_directory_is_never_imported_from(tmp_path):
    (tmp_path / "kite_desktop.py").write_text("print('a stranger')")
    for command in (kite_command(), module_command("kite_desktop")):
        printed = subprocess.check_output([*command, "--version"], cwd=tmp_path, text=True)
        assert printed == f"kite {__version__}\n"
