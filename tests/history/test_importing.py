import asyncio
import zipfile

import pytest

from kite_desktop import practice
from kite_desktop.accounts.credentials import AppKeys
from kite_desktop.base.errors import UserError
from tests.support.command_line import run_kite
from tests.support.insights import trade
from tests.support.statements import (
    exit_row,
    fill,
    history,
    import_files,
    tax_pnl,
    tradebook,
    write_workbook,
)

SPRING = ("2026-04-01", "2026-06-30")
FILLS = [
    fill("2026-04-06", "ACME", 10, 100),
    fill("2026-05-04", "ACME", 10, 100),
    fill("2026-05-04", "ACME", 10, 100),
    fill("2026-06-01", "ACME", -30, 120),
]


async def gross(assistant, **days):
    return (await history(assistant, "pnl", **days))["gross"]


async def test_the_command_says_what_each_file_is_and_what_is_still_needed(keyless, tmp_path):
    book = tradebook(tmp_path / "book.xlsx", FILLS, SPRING, "AB1234")

    done = await run_kite(keyless.home, "import", book, book)

    assert (done.code, done.err) == (0, "")
    assert done.out.splitlines() == [
        f"{book}: Tradebook (Equity), 4 fills, 2026-04-01 to 2026-06-30 (import 1).",
        f"{book}: Tradebook (Equity), 4 fills, 2026-04-01 to 2026-06-30 (already imported, as 1).",
        "Gap. To fill it, download from Console: Tradebook (Equity) for 2026-07-01 to 2027-01-04.",
    ]


async def test_a_refused_file_leaves_nothing_and_spares_the_others(keyless, reader, tmp_path):
    spoilt = [fill("2026-07-01", "BOLT", 1, 10), fill("2026-07-02", "BOLT", -1, 90)]
    spoilt[1]["price"] = "ninety"
    files = tradebook(tmp_path / "bad.csv", spoilt), tradebook(tmp_path / "good.csv", FILLS)

    done = await run_kite(keyless.home, "import", *files, tmp_path / "absent.csv")

    assert done.code == 1
    assert "bad.csv: refused. Row 3: the price 'ninety' is not a number." in done.err
    assert "absent.csv: refused. There is no such file." in done.err
    assert (await gross(reader), (await history(reader, "lots"))["lots"]) == (600, [])


async def test_overlaps_count_once_in_any_order_and_undoing_one_keeps_the_others_fills(
    keyless, reader, tmp_path
):
    later = tradebook(tmp_path / "later.csv", FILLS[:1:-1])
    await import_files(keyless, later, tradebook(tmp_path / "earlier.csv", FILLS[:3] + FILLS[:1]))
    assert await gross(reader) == 600

    undone = await run_kite(keyless.home, "import", "--undo", "1")
    listed = await run_kite(keyless.home, "import")

    assert undone.out.startswith("Undid import 1: Tradebook (Equity), 2 fills")
    assert listed.out.startswith("  2  Tradebook (Equity), 4 fills")
    assert [it["quantity"] for it in (await history(reader, "lots"))["lots"]] == [10, 20]
    assert (await run_kite(keyless.home, "import", "--undo", "1")).code == 2


async def test_fills_without_ids_are_neither_merged_nor_doubled(keyless, reader, tmp_path):
    bare = [row | {"trade_id": "", "order_id": "1.2E+15"} for row in FILLS]

    await import_files(keyless, tradebook(tmp_path / "bare.csv", bare))
    assert await gross(reader) == 600
    await import_files(keyless, tradebook(tmp_path / "whole.csv", FILLS))
    assert await gross(reader) == 600


async def test_another_clients_file_is_refused_by_name(keyless, two_clients):
    done = await run_kite(keyless.home, "import", *two_clients)

    assert done.code == 1
    assert "It belongs to client ZX9876, and this profile is AB1234's." in done.err


@pytest.fixture
def two_clients(tmp_path):
    return [tradebook(tmp_path / f"{it}.xlsx", FILLS, SPRING, it) for it in ("AB1234", "ZX9876")]


async def test_keys_for_another_user_set_the_files_aside(keyless, reader, two_clients):
    await import_files(keyless, two_clients[0])
    assert "history and insights holdings work" in await reader.error("insights", mode="brief")
    assert not keyless.person.notices

    keys = AppKeys(api_key=practice.API_KEY, api_secret=practice.API_SECRET)
    await keyless.account.session.adopt(keys, keyless.kite.issue_token())

    pnl = await history(reader, "pnl")
    assert (pnl["gross"], "AB1234" in pnl["missing"]["imports"]) == (0, True)
    with pytest.raises(UserError, match="is PRACTICE's"):
        await import_files(keyless, two_clients[0])


async def test_names_and_pans_are_never_stored(keyless, reader, tmp_path):
    exits = {"Equity - Short Term": [exit_row("ACME", "2026-04-06", "2026-06-01", 1, 100, 120)]}
    file = tax_pnl(tmp_path / "Asha Rao.xlsx", SPRING, exits, debits=[("2026-06-01", 15.34)])

    await import_files(keyless, file)

    assert (await history(reader, "pnl"))["net"] == 4.66
    stored = b"".join(it.read_bytes() for it in keyless.home.rglob("*") if it.is_file())
    assert b"ACME" in stored
    assert not any(it in stored for it in (b"Asha", b"ASHA", b"ABCPR1234Z"))


async def test_an_imported_day_replaces_our_record_of_it(rig, assistant, tmp_path):
    trade(rig, "NSE:INFY", "BUY", 10, "MIS")
    rig.kite.call(lambda kite: kite.pin_price("NSE:INFY", 1510))
    trade(rig, "NSE:INFY", "SELL", 10, "MIS")
    trade(rig, "NSE:TCS", "SELL", 5, "MIS")
    ours = await history(assistant, "pnl")

    theirs = [fill("2027-01-05", "INFY", 10, 1500), fill("2027-01-05", "INFY", -10, 1520)]
    await import_files(rig, tradebook(tmp_path / "today.csv", theirs))

    assert (ours["by_class"]["intraday"], ours["incomplete"]) == (pytest.approx(100, abs=2), [])
    assert await gross(assistant) == 200


async def test_progress_is_told_and_a_cancelled_import_leaves_nothing(keyless, reader, tmp_path):
    fills = [fill("2026-04-06", "ACME", 1, 100) for _ in range(45_000)]
    file, heard = tradebook(tmp_path / "long.csv", fills), asyncio.Queue()

    importing = asyncio.ensure_future(
        keyless.core.history.import_file(keyless.account, file, heard.put_nowait)
    )
    assert await heard.get() == 20_000
    importing.cancel()
    await asyncio.wait([importing])

    assert await gross(reader) is None


async def test_a_workbook_that_claims_billions_of_cells_harms_only_its_reader(keyless, tmp_path):
    small = write_workbook(tmp_path / "small.xlsx", {"Equity": [[1], [2]]})
    with zipfile.ZipFile(small) as whole, zipfile.ZipFile(tmp_path / "vast.xlsx", "w") as vast:
        for name in whole.namelist():
            vast.writestr(name, whole.read(name).replace(b'r="B2"', b'r="XFD1048576"'))

    done = await run_kite(keyless.home, "import", tmp_path / "vast.xlsx")

    assert (done.code, "vast.xlsx: refused. It is" in done.err) == (1, True)


async def test_history_outlasts_a_restart_and_a_damaged_cache(keyless, tmp_path):
    await import_files(keyless, tradebook(tmp_path / "book.csv", FILLS))
    await keyless.stop()
    (keyless.home / "history" / "mine.results").write_text("not a database, " * 100)
    await keyless.start()

    assert await gross(await keyless.connect()) == 600


async def test_with_no_profile_the_command_makes_one_and_spares_the_practice_account(
    make_rig, tmp_path
):
    rig = await make_rig(logged_in=False)

    done = await run_kite(rig.home, "import", tradebook(tmp_path / "book.csv", FILLS))

    assert (done.code, rig.core.settings.profiles) == (0, ["personal"])
    assert await gross(await rig.connect()) == 600
