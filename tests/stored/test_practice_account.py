"""A practice account that an earlier release saved opens whole, and a newer one's is left alone."""

import json
import shutil
from pathlib import Path

import pytest

from kite_desktop.practice.account import storage
from tests.support.command_line import run_kite

SAMPLES = sorted(Path(__file__).parent.glob("format_*/practice.json"))


@pytest.fixture
async def rig(make_rig):
    return await make_rig(logged_in=False)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda file: file.parent.name)
async def test_it_opens_with_everything_in_it(rig, sample):
    shutil.copy(sample, rig.home)
    assistant = await rig.connect("--profile", "practice")

    async def rows(tool, mode):
        return (await assistant.call(tool, mode=mode))["data"]

    assert [
        (it["tradingsymbol"], it["filled_quantity"]) for it in await rows("orders", "list")
    ] == [
        ("ITC", 40),
        ("TCS", 5),
        ("TCS", 0),
        ("INFY", 10),
        ("SBIN", 0),
    ]
    held = {it["tradingsymbol"]: it for it in await rows("portfolio", "holdings")}
    assert (len(held), held["ITC"]["quantity"], held["WIPRO"]["t1_quantity"]) == (13, 60, 40)
    assert [it["condition"]["trigger_values"] for it in await rows("gtt", "list")] == [[1300, 1550]]
    assert not list(rig.home.glob("*.damaged-*"))


def test_nothing_in_format_1_is_dropped_or_changed_by_opening_it(tmp_path):
    storage.save(tmp_path / "again.json", storage.load(SAMPLES[0]))

    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads(SAMPLES[0].read_bytes())


async def test_a_newer_releases_file_is_refused_and_kept(rig):
    (file := rig.home / "practice.json").write_text(content := '{"version": 2, "ledger": []}')

    finished = await run_kite(rig.home, "mcp", "--profile", "practice")

    assert finished.code
    assert "A newer Kite Desktop saved the practice account" in finished.err
    assert [(it, it.read_text()) for it in rig.home.glob("practice.json*")] == [(file, content)]
