import logging
import subprocess
import sys

from kite_desktop.core.logs import LOG_FILE, record_events
from tests.support.assistant import RESTING_BUY
from tests.support.logging_in import add_profile, log_in

SECRET = "s3cr3t-of-the-day"
PRELUDE = f"""
import logging, pathlib, sys, threading
from kite_desktop.core.logs import start_logging
from kite_desktop.base.redaction import keep_secret
start_logging(pathlib.Path(sys.argv[1]))
keep_secret(secret := "{SECRET}")
log = logging.getLogger("kite_desktop.anything")
"""


def run(home, script):
    """In a process of its own, since logging is set up for a whole process."""
    return subprocess.run([sys.executable, "-c", PRELUDE + script, home], capture_output=True)


def test_no_secret_reaches_the_log_or_the_terminal(home):
    done = run(
        home,
        """
log.info("held %s", secret)
log.warning("GET /callback?request_token=NotOneThatWeHold")
logging.getLogger("httpx").info("a library's chatter")
thread = threading.Thread(target=int, args=[secret]); thread.start(); thread.join()
raise ValueError(secret)
""",
    )
    written = (home / LOG_FILE).read_text()
    assert written.count("Uncaught error") == 2
    assert "held [redacted]" in written
    for hidden in (SECRET, "NotOneThatWeHold", "chatter"):
        assert hidden not in written + done.stderr.decode()


def test_it_never_grows_past_three_megabytes(home):
    run(home, "for number in range(400): log.info('%s line %d', '.' * 9000, number)")
    sizes = [file.stat().st_size for file in home.iterdir()]
    assert len(sizes) == 3
    assert max(sizes) <= 2**20
    assert (home / LOG_FILE).read_text().endswith("line 399\n")


async def test_logins_and_outcomes_are_recorded_without_what_was_traded(make_rig, caplog):
    caplog.set_level(logging.INFO, "kite_desktop")
    rig = await make_rig(logged_in=False)
    record_events(rig.core)
    await log_in(rig, await add_profile(rig))
    rig.person.always = "approve"
    placed = await (await rig.connect()).call("orders", mode="place", **RESTING_BUY)

    assert "Profile personal: authenticated" in caplog.text
    assert f"approval {placed['approval_id']} (place_order): accepted" in caplog.text
    for private in ("INFY", "₹", "1,450", placed["user_id"]):
        assert private not in caplog.text
