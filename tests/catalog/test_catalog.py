"""Keeping the catalog current, across mornings, sleeps, failures and restarts."""

import asyncio
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import psutil
import pytest

from kite_desktop.catalog.catalog import Catalog
from kite_desktop.catalog.store import CatalogDamaged
from tests.support.instrument_feed import JSON, Reply, as_json_lines, listing
from tests.support.waiting import TIMEOUT, eventually, wait_until

HOUR = 3600
UNTIL_NEXT_EDITION = 22 * HOUR
OLD, NEW = [listing("NSE:OLD")], [listing("NSE:NEW")]


def hold(feed, rows):
    feed.replies = {JSON: Reply(as_json_lines(rows), hold=threading.Event())}
    return feed.replies[JSON].hold


def workers(parent, feed):
    def serves_feed(child):
        try:
            return feed.root in child.cmdline()
        except psutil.Error:
            return False

    return list(filter(serves_feed, psutil.Process(parent).children(recursive=True)))


@pytest.fixture
async def old_index(catalog, feed):
    feed.publish(OLD)
    index = await catalog.ready(TIMEOUT)
    feed.publish(NEW)
    return index


async def test_callers_share_one_download_and_see_its_progress(catalog, feed):
    release = hold(feed, [listing(f"NSE:S{number}") for number in range(11_000)])
    seen = []
    catalog.changed.connect(lambda: seen.append(catalog.progress))
    callers = asyncio.gather(catalog.ready(TIMEOUT), catalog.ready(TIMEOUT), catalog.refresh())
    await eventually(lambda: 10_000 in seen)
    assert catalog.index is None
    release.set()
    first, second, _ = await callers
    assert first is second is catalog.index
    assert (seen[0], seen[-1], feed.requests) == (0, None, [JSON])


async def test_giving_up_waiting_leaves_the_download_running(catalog, feed, clock):
    release = hold(feed, NEW)
    waiting = asyncio.ensure_future(catalog.ready(1000))
    await eventually(lambda: feed.requests)
    clock.advance(1000)
    assert await waiting is None
    release.set()
    await eventually(lambda: catalog.is_current)


async def test_a_restart_reuses_todays_file_and_clears_leftovers(old_index, open_catalog, feed):
    draft = old_index.file.with_suffix(".123.draft")
    draft.write_bytes(b"half")
    restarted = open_catalog()
    restarted.start()
    assert restarted.index.revision == old_index.revision
    assert (restarted.is_current, restarted.progress) == (True, None)
    await eventually(lambda: not draft.exists())
    assert feed.requests == [JSON]


async def test_yesterdays_file_serves_until_todays_arrives(
    catalog, old_index, open_catalog, feed, clock
):
    await catalog.close()
    clock.advance(24 * HOUR)
    release = hold(feed, NEW)
    restarted = open_catalog()
    assert (await restarted.ready(TIMEOUT)).find("NSE", "OLD")
    assert not restarted.is_current
    release.set()
    await eventually(lambda: restarted.is_current)
    assert restarted.index.find("NSE", "NEW")


async def test_it_refreshes_each_morning(catalog, old_index, feed, clock):
    clock.advance(UNTIL_NEXT_EDITION - 600)
    assert await catalog.ready(0) is old_index
    assert (catalog.is_current, catalog.progress) == (True, None)
    for wait in (600, 24 * HOUR):
        clock.advance(wait)
        assert not catalog.is_current
        await eventually(lambda: catalog.is_current and catalog.progress is None)
    assert feed.requests == [JSON] * 3


async def test_it_refreshes_on_waking_and_a_held_index_still_works(catalog, old_index, clock):
    clock.shift_wall_clock(72 * HOUR)
    await eventually(lambda: catalog.is_current and catalog.progress is None)
    assert catalog.index.find("NSE", "NEW")
    assert catalog.index.revision != old_index.revision
    assert old_index.search("old", "id", 0, 10)[1] == 1
    assert sys.platform == "win32" or not old_index.file.exists()


async def test_a_clock_that_is_set_back_does_not_strand_it(catalog, old_index, clock):
    clock.shift_wall_clock(-1000 * HOUR)
    assert await catalog.ready(0) is old_index
    await eventually(lambda: catalog.is_current)


async def test_failures_are_retried_ever_more_slowly(catalog, old_index, feed, clock):
    feed.replies.clear()
    clock.advance(UNTIL_NEXT_EDITION)
    for attempts, delay in enumerate((15, 30, 60, 120), 2):
        await eventually(
            lambda n=attempts: feed.requests.count(JSON) == n and catalog.progress is None
        )
        clock.advance(delay * 0.6)
        assert await catalog.ready(0) is old_index
        assert "HTTP 404" in catalog.failure
        assert catalog.progress is None
        if delay == 120:
            feed.publish(NEW)
        clock.advance(delay * 0.4)
    await eventually(lambda: catalog.is_current and catalog.failure is None)


async def test_a_caller_with_no_index_cuts_the_back_off_short(catalog, feed, clock):
    for _ in range(4):
        await catalog.refresh()
    feed.publish(NEW)
    assert await catalog.ready(TIMEOUT) is None
    clock.advance(15)
    assert await catalog.ready(TIMEOUT)


async def test_a_smaller_list_is_believed_once_the_old_one_is_days_old(catalog, feed, clock):
    feed.publish([listing(f"NSE:S{number}") for number in range(10)])
    await catalog.refresh()
    feed.publish(NEW)
    await catalog.refresh()
    assert catalog.index.size == 10
    clock.advance(5 * 24 * HOUR)
    await eventually(lambda: catalog.index.size == 1)


def other_format(file):
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    "spoil",
    [
        other_format,
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(b"not a database" * 1000),
        lambda file: file.write_bytes(file.read_bytes()[:50_000]),
    ],
)
async def test_an_unusable_file_is_rebuilt(catalog, old_index, open_catalog, spoil):
    await catalog.close()
    spoil(old_index.file)
    assert (await open_catalog().ready(TIMEOUT)).find("NSE", "NEW")


async def test_damage_that_a_query_finds_is_mended(catalog, old_index):
    size = old_index.file.stat().st_size
    with old_index.file.open("r+b") as file:
        file.write(b"\xff" * size)
    with pytest.raises(CatalogDamaged, match="downloaded again"):
        old_index.find("NSE", "OLD")
    assert (await catalog.ready(TIMEOUT)).find("NSE", "NEW")


async def test_a_folder_that_cannot_be_written_is_reported(tmp_path, feed, clock):
    (tmp_path / "taken").touch()
    catalog = Catalog(tmp_path / "taken", feed.root, clock)
    assert await catalog.ready(TIMEOUT) is None
    assert "could not be saved" in catalog.failure
    await catalog.close()


async def test_closing_ends_the_download_for_good(catalog, feed, tmp_path, monkeypatch):
    monkeypatch.setenv("KITE_ACCESS_TOKEN", "not-for-the-worker")
    hold(feed, NEW)
    catalog.start()
    await eventually(lambda: feed.requests)
    worker = workers(None, feed)[-1]
    assert "KITE_ACCESS_TOKEN" not in worker.environ()
    await catalog.close()
    assert await catalog.ready(TIMEOUT) is None
    assert not workers(None, feed)
    assert not list(tmp_path.rglob("instruments-*"))


TRAY = """
import asyncio, pathlib, sys
from kite_desktop.catalog.catalog import Catalog
from kite_desktop.base.clock import Clock

asyncio.run(Catalog(pathlib.Path(sys.argv[1]), sys.argv[2], Clock()).refresh())
"""


def test_the_worker_ends_when_the_tray_is_killed(feed, tmp_path):
    hold(feed, NEW)
    with subprocess.Popen([sys.executable, "-c", TRAY, tmp_path, feed.root]) as tray:
        try:
            wait_until(lambda: feed.requests)
            worker = workers(tray.pid, feed)[-1]
        finally:
            tray.kill()

    def ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_until(ended, timeout=20)  # sooner than its download would time out
