"""Draws the manual's pictures into docs/images, from the real windows on a simulated Kite.

It needs ImageMagick, the Inter font, chromium and npm.
From the checkout: python -m docs.make_screenshots
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PySide6.QtGui import QFont

from kite_desktop.ui import theme
from kite_desktop.ui.application import create_application
from kite_desktop.ui.event_loop import EventLoop
from kite_desktop.ui.prompts.approval_queue import ApprovalQueue
from kite_desktop.ui.windows import Windows
from tests.support.assistant import RESTING_BUY
from tests.support.clock import MovableClock
from tests.support.logging_in import add_profile, log_in
from tests.support.rig import Rig
from tests.support.views import populate
from tests.support.waiting import eventually
from tests.support.windows import find, see, text_of

IMAGES = Path(__file__).parent / "images"
CONDOR = (("BUY", "put", -400), ("SELL", "put", -200), ("SELL", "call", 200), ("BUY", "call", 400))


async def photograph(window, name):
    await asyncio.sleep(0.3)  # for the layout to settle
    if focused := window.focusWidget():
        focused.clearFocus()
    window.grab().save(str(IMAGES / f"{name}.png"))


async def propose(assistant, queue, *, approve, picture=None, tool="orders", **arguments):
    call = assistant.begin(tool, **arguments)
    dialog = await eventually(lambda: queue.dialog)
    await eventually(lambda: dialog.approval.assessment.is_settled)
    if wanted := dialog.approval.must_type:
        dialog.confirmation.setText(str(wanted[1]))
    await eventually(dialog.approve_button.isEnabled)
    if picture:
        await photograph(dialog, picture)
    dialog.approve() if approve else dialog.decline()
    await call


async def iron_condor(assistant):
    quotes = await assistant.call("market", mode="ltp", instruments=["NSE:NIFTY 50"])
    middle = round(quotes["data"]["NSE:NIFTY 50"]["last_price"], -2)
    options = {"mode": "option_chain", "underlying": "NIFTY", "limit": 100}
    next_week = (await assistant.call("market", **options))["data"]["expiries"][1]
    chain = await assistant.call("market", expiry=next_week, **options)
    strikes = {row["strike"]: row for row in chain["data"]["strikes"]}
    legs = []
    for side, kind, distance in CONDOR:
        contract = strikes[middle + distance][kind]
        legs.append(
            {
                "exchange": "NFO",
                "tradingsymbol": contract["tradingsymbol"],
                "transaction_type": side,
                "quantity": contract["lot_size"],
                "product": "NRML",
                "order_type": "MARKET",
            }
        )
    return legs


async def tour(home):
    queue = ApprovalQueue()
    async with Rig(home, MovableClock(), logged_in=False, dialog=queue, user_id="AB1234") as rig:
        windows = Windows(rig.core)
        windows.show()
        windows.welcome.resize(720, 600)
        await photograph(windows.welcome, "welcome")
        windows.close()

        account = await add_profile(rig)
        await log_in(rig, account)
        await account.catalog.ready(60)
        assistant = await rig.connect(name="Claude")
        market = {"product": "CNC", "order_type": "MARKET", "transaction_type": "BUY"}
        rig.kite.call(lambda kite: kite.add_gtt("NSE:INFY", [1380], quantity=100))
        weights = [{"instrument": name, "weight": 1} for name in ("INFY", "TCS", "SBIN")]
        for order in (
            {"tool": "plan", "mode": "rebalance", "approve": False, "picture": "plan"}
            | {"weights": weights},
            {"mode": "place", "approve": True, "tradingsymbol": "TCS", "quantity": 5, **market},
            {"mode": "place", "approve": False, "tradingsymbol": "ITC", "quantity": 200, **market},
            {"mode": "basket", "approve": False, "picture": "iron-condor"}
            | {"legs": await iron_condor(assistant)},
            {"mode": "place", "approve": True, "picture": "approval", **RESTING_BUY},
        ):
            await propose(assistant, queue, **order)
            rig.clock.advance(7 * 60)

        rig.kite.call(populate)
        await account.policy_store.change(max_daily_loss=10_000)
        windows.show()
        windows.main.resize(980, 700)
        await find(windows.main, "Next holdings")
        await photograph(windows.main, "today")
        windows.show("accounts")
        windows.main.resize(900, 520)
        await photograph(windows.main, "accounts")
        windows.show("activity")
        windows.main.resize(980, 700)
        page = windows.main.pages["activity"]
        await eventually(lambda: page.model.lines)
        page.table.selectRow(3)
        await see(page, "What was shown")
        await photograph(windows.main, "activity")
        windows.show("history", "practice")
        windows.main.resize(980, 760)
        await see(windows.main, "Every lot matches")
        await eventually(lambda: "Loading" not in text_of(windows.main))
        await photograph(windows.main, "history")
        windows.close()


def photograph_holdings_view(scratch):
    """The views' own test has the browser and the host that they need."""
    test = [sys.executable, "-m", "pytest", "-q", "tests/views/test_appearance.py", "-k", "frame"]
    subprocess.run(test, env=os.environ | {"VIEW_SCREENSHOTS": scratch}, check=True)
    shutil.copy(Path(scratch, "holdings-light-860.png"), IMAGES / "holdings-view.png")


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="kd-") as scratch:
        photograph_holdings_view(scratch)
        screen = Path(scratch, "screen.json")
        screen.write_text('{"screens": [{"width": 2880, "height": 1800}]}')
        os.environ.update(QT_QPA_PLATFORM=f"offscreen:configfile={screen}", QT_SCALE_FACTOR="1.5")
        application = create_application()
        application.setFont(QFont("Inter", 10))
        theme.apply(theme.LIGHT)
        with asyncio.Runner(loop_factory=lambda: EventLoop(application)) as runner:
            runner.run(tour(Path(scratch).resolve()))
    subprocess.run(["mogrify", "+dither", "-colors", "128", *IMAGES.glob("*.png")], check=True)


if __name__ == "__main__":
    main()
