import pytest

from tests.support.assistant import value_of
from tests.support.insights import ask, break_down, trade
from tests.support.statements import holdings, import_files


def by_name(table):
    return {row[0]: dict(zip(table["columns"], row, strict=True)) for row in table["rows"]}


async def test_every_kind_of_share_counts_and_totals_agree_with_allocation(rig, assistant):
    trade(rig, "BSE:INFY", "SELL", 40)
    trade(rig, "NSE:AXISBANK", "BUY", 3)

    table, allocation = await ask(assistant, "holdings"), await ask(assistant, "allocation")

    rows = by_name(table)
    quantities = {"INFY": 60, "SBIN": 100, "ITC": 300, "TATASTEEL": 300, "AXISBANK": 3}
    assert {it: rows[f"NSE:{it}"]["quantity"] for it in quantities} == quantities
    assert (rows["NSE:INFY"]["value"], rows["NSE:INFY"]["pnl"]) == (90_000, 60 * 179.5)
    assert (table["total"]["count"], table["mutual_funds"]["count"]) == (16, 3)
    assert table["total"]["value"] == allocation["total_value"]
    assert table["total"]["value"] == pytest.approx(sum(it["value"] for it in rows.values()))


async def test_two_hundred_holdings_fit_in_one_reply(make_rig):
    assistant = await (await make_rig(holdings=200)).connect()

    result = await assistant.raw("insights", mode="holdings")

    assert (len(value_of(result)["rows"]), value_of(result)["cut"]) == (203, {})
    assert len(result.content[0].text.encode()) < 20_000


async def test_funds_never_pass_for_the_whole_and_can_be_excluded(rig, assistant):
    narrowed = await rig.connect("--exclude", "mutual_funds")
    assert (await ask(narrowed, "holdings"))["total"]["count"] == 12
    break_down(rig, "/portfolio/holdings")

    table = await ask(assistant, "holdings")

    assert (table["total"], table["shares"], table["mutual_funds"]["count"]) == (None, None, 3)
    assert "holdings" in table["missing"]


async def test_with_no_kite_app_it_comes_from_the_latest_statement(make_rig, tmp_path):
    rig = await make_rig(logged_in=False)
    await rig.core.profiles.add_without_keys("mine")
    assistant = await rig.connect()
    assert "no holdings statement" in await assistant.error("insights", mode="holdings")
    await import_files(
        rig,
        holdings(tmp_path / "new.xlsx", "2026-12-31", {"INFY": (10, 100, 150), "TCS": (1, 0, 500)}),
        holdings(tmp_path / "old.xlsx", "2026-03-31", {"INFY": (99, 100, 120)}),
    )

    table = await ask(assistant, "holdings")

    assert (table["as_of"], table["total"]["value"], table["total"]["pnl"]) == (
        "2026-12-31",
        2000,
        500,
    )
    assert by_name(table)["TCS"]["pnl"] is None
    assert not rig.wire.requests
