"""What each released format stored must open whole. Add a folder for a new one; never edit one."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from tests.support.trader import Trader, limit

FORMATS = sorted(Path(__file__).parent.glob("format_*"))


def restore(stored, rig):
    """A folder holds only what changed in its format. The rest comes from those before it."""
    files = {it.name: it for folder in FORMATS if folder <= stored for it in folder.iterdir()}
    shutil.copy(files["settings.json"], rig.home)
    for dump in (it for it in files.values() if it.suffix == ".sql"):
        (file := rig.home / f"{dump.stem}.sqlite3").unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(file)) as database:
            database.executescript(dump.read_text(encoding="utf-8"))
    entries = files["keyring.json"].read_text(encoding="utf-8")
    entries = entries.replace("made-up-access-token", rig.kite.issue_token())
    for address, entry in json.loads(entries).items():
        service, user = address.replace("FOLDER", str(rig.home)).split(" | ")
        rig.keyring.set_password(service, user, json.dumps(entry))


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
async def test_it_opens_whole(make_rig, stored):
    rig = await make_rig(logged_in=False)
    await rig.stop()
    restore(stored, rig)
    await rig.start()
    trader = Trader(rig, await rig.connect())

    status = await trader.call("session status")
    assert (status["profile"], status["authenticated"]) == ("personal", True)
    assert (status["policy"]["max_daily_value"], status["value_used_today"]) == (500_000, 29_500)
    assert (await rig.core.profiles.open()).route.ip_version == 6
    assert not rig.core.settings.morning_reminder

    filled = await trader.call("orders approval_status", approval_id="8797296420f712aa")
    assert filled["last_seen"]["status"] == "COMPLETE"
    for approval_id, ending in (
        ("bb30287d96f788a2", "not_accepted"),
        ("b52a5d80236738e2", "unknown"),
    ):
        assert ending in await trader.refusal("orders approval_status", approval_id=approval_id)
    repeat = await trader.ask("orders place", **limit())
    assert repeat.approval.is_repeat
    await repeat.decline()

    trades = await trader.call("insights trades", from_date="2027-01-05", to_date="2027-01-05")
    assert (trades["fill_count"], trades["bought_value"]) == (1, 15_000)


@pytest.mark.parametrize(
    ("stored", "loss_limit", "cause"),
    [(FORMATS[0], None, None), (FORMATS[1], 5000, "max_daily_loss")],
)
async def test_limits_that_a_format_lacks_open_unset(make_rig, stored, loss_limit, cause):
    rig = await make_rig(logged_in=False)
    await rig.stop()
    restore(stored, rig)
    rig.clock.shift_wall_clock(-21 * 3600)  # to the afternoon on which the sample was locked
    await rig.start()

    status = await (await rig.connect()).call("session", mode="status")

    assert (status["policy"]["max_daily_loss"], status["policy"]["paused"]) == (loss_limit, False)
    assert bool(status["policy"]["exits_only_until"]) is bool(cause)
    assert (status["exits_only"] or {}).get("cause") == cause


async def test_a_stored_plan_keeps_its_steps_and_what_it_left_out(make_rig):
    rig = await make_rig(logged_in=False)
    await rig.stop()
    restore(FORMATS[1], rig)
    await rig.start()

    trader = Trader(rig, await rig.connect())
    plan = await trader.call("orders approval_status", approval_id="5c1e7a90d3b24f68")

    assert (plan["status"], plan["headline"]) == ("sent", "Sell 100 of 300 ITC")
    assert plan["steps"][0].startswith("Sell 100 ITC: COMPLETE, 100 of 100 filled at ₹400.00")
    assert plan["steps"][1] == "Delete GTT: sell 100 ITC: done"
    assert plan["left_out"] == ["200 ITC: pledged shares can't be sold until they are unpledged"]
