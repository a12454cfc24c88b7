"""Log in, read the account, and place, modify and cancel an order: all on a real desktop."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from installers.tour_screen import TIMEOUT, wait_for
from tests.support.assistant import RESTING_BUY, error_of, value_of
from tests.support.desktop import Desktop

CHECKOUT = Path(__file__).parents[2]


async def test_from_the_checkout(desktop):
    await do_the_main_job(desktop)


@pytest.mark.downloads
@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_installed_in_a_folder_with_a_space(home, tmp_path, source):
    programs = install(source, tmp_path / "Kite Desktop")
    with Desktop(home, programs) as desktop:
        await do_the_main_job(desktop)
    shutil.rmtree(programs.parent)  # Qt is large


def install(source, prefix):
    if source == "wheel":
        build = [sys.executable, "-m", "build", "--outdir", prefix.with_name("dist"), CHECKOUT]
        subprocess.run(build, check=True, capture_output=True)
        (requirement,) = prefix.with_name("dist").glob("*.whl")
    elif (CHECKOUT / ".git").exists():
        requirement = f"git+{CHECKOUT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
    pins = ["--constraint", CHECKOUT / "installers" / "constraints.txt"]
    pip = [prefix / "bin" / "python", "-m", "pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, *pins, requirement], check=True)
    return prefix / "bin"


async def do_the_main_job(desktop):
    log_in_and_restart(desktop)
    await read_and_trade(desktop)


async def read_and_trade(desktop):
    async with desktop.assistant() as assistant:
        holdings = await assistant.call("portfolio", mode="holdings")
        assert "INFY" in [row["tradingsymbol"] for row in holdings["data"]]

        async def order_book():
            return (await assistant.call("orders", mode="list"))["data"]

        async def approved(title, **arguments):
            call = assistant.begin("orders", **arguments)
            assert await asyncio.to_thread(desktop.approve) == title
            return value_of(await call)

        placed = await approved("Approve: Buy 10 INFY", mode="place", **RESTING_BUY)
        (order,) = await order_book()
        expected = RESTING_BUY | {
            "status": "OPEN",
            "order_id": placed["order_id"],
            "tag": placed["tag"],
        }
        assert order.items() >= expected.items()

        ours = {"order_id": order["order_id"]}
        await approved(
            "Approve: Change INFY order: ₹1,450.00 → ₹1,440.00", mode="modify", price=1440, **ours
        )
        assert [row["price"] for row in await order_book()] == [1440]

        await approved("Approve: Cancel order: buy 10 INFY", mode="cancel", **ours)
        assert [row["status"] for row in await order_book()] == ["CANCELLED"]

        escaped = assistant.begin("orders", mode="place", **RESTING_BUY | {"quantity": 7})
        await asyncio.to_thread(desktop.escape)
        assert "[not_accepted]" in error_of(await escaped)
        assert len(await order_book()) == 1


def log_in_and_restart(desktop):
    tray = desktop.start_tray("--practice")
    wait_for(lambda: desktop.status()["authenticated"], "the first login")
    assert desktop.kite("logout").returncode == 0
    assert desktop.kite("status").returncode == 3

    login = desktop.start(desktop.programs / "kite", "login", stdout=subprocess.PIPE, text=True)
    desktop.press_button_in_browser("^Log in")
    assert "Logged in" in login.communicate(timeout=TIMEOUT)[0]
    desktop.screen.window("^You are logged in").focus()
    desktop.screen.press("ctrl+w")
    session = desktop.status()
    assert (session["authenticated"], session["secrets"]) == (True, "keyring")

    tray.terminate()
    assert tray.wait(TIMEOUT) == 0
    desktop.start_tray("--background")
    assert desktop.status()["session_id"] == session["session_id"]
