"""`history pnl` and `history tax`."""

import csv
from datetime import date
from decimal import Decimal

import pytest

from kite_desktop.history.corrections import Correction
from kite_desktop.history.export import export_gains
from kite_desktop.history.tax import Year
from tests.support.statements import (
    exit_row,
    fill,
    history,
    holdings,
    import_files,
    tax_pnl,
    tradebook,
)

TO_YESTERDAY = ("2025-04-01", "2027-01-04")
FIRST_HALF = ("2026-04-01", "2026-09-30")


@pytest.fixture
def given(keyless, tmp_path):
    """Imports a tradebook that runs to yesterday, and with `held`, yesterday's holdings."""

    async def give(*fills, held=None):
        files = [tradebook(tmp_path / "book.csv", fills, TO_YESTERDAY)]
        if held is not None:
            files.append(holdings(tmp_path / "held.xlsx", "2027-01-04", held))
        await import_files(keyless, *files)

    return give


async def correct(rig, kind, symbol, day, *amounts):
    amounts = [None if it is None else Decimal(it) for it in amounts]
    await rig.core.history.correct(
        rig.account, Correction(kind, symbol, date.fromisoformat(day), *amounts)
    )


def by_class(tax):
    return {row["class"]: row for row in tax["gains"]}


async def test_a_day_is_netted_first_and_then_the_oldest_lot_goes(given, reader):
    day = [(30, 700), (-120, 710), (10, 705), (-40, 690)]
    await given(
        fill("2025-06-10", "ACME", 100, 500),
        fill("2026-02-02", "ACME", 50, 620),
        *(fill("2026-08-14", "ACME", *trade) for trade in day),
        held={"ACME": (30, 620, 650)},
    )

    pnl = await history(reader, "pnl", from_date="2026-08-01", to_date="2026-08-31")
    (lot,) = (await history(reader, "lots"))["lots"]

    assert pnl["by_class"] == {"intraday": 350, "short_term": 1400, "long_term": 20600, "fno": None}
    assert (pnl["checked"], pnl["dividends"]) == (True, None)
    assert lot == {
        "symbol": "ACME",
        "bought": "2026-02-02",
        "quantity": 30,
        "price": 620,
        "cost": 18600,
        "gain": 900,
        "long_term_from": "2027-02-03",
    }


async def test_trade_for_trade_shares_are_not_netted(given, reader):
    restricted = {"series": "BE", "symbol": "ACME-BE"}
    await given(
        fill("2026-05-04", "ACME", 10, 100),
        fill("2026-06-01", "ACME", 10, 150) | restricted,
        fill("2026-06-01", "ACME", -10, 160) | restricted,
    )

    classes = (await history(reader, "pnl"))["by_class"]

    assert (classes["intraday"], classes["short_term"]) == (0, 600)


async def test_charges_are_estimated_and_all_but_stt_and_dp_are_deducted(
    keyless, given, reader, tmp_path
):
    await given(fill("2026-05-04", "ACME", 200, 1500), fill("2026-09-15", "ACME", -200, 1650))
    shares = await history(reader, "pnl")
    option = "NIFTY26JUN25000CE"
    trades = [fill("2026-06-01", option, 650, 100), fill("2026-06-01", option, -650, 120)]
    await import_files(keyless, tradebook(tmp_path / "options.csv", trades))

    options = await history(reader, "pnl", from_date="2026-06-01", to_date="2026-06-01")
    tax = await history(reader, "tax")

    assert (shares["gross"], shares["net"], shares["charges_are_estimated"]) == (
        30_000,
        29_286.10,
        True,
    )
    assert [it["charges"] for it in shares["by_month"]] == [357.68, 356.22]
    assert options["net"] == 12_773.68
    assert by_class(tax)["short_term"]["taxable"] == 29_931.44
    assert (tax["turnover"]["fno"]["by_trade"], tax["estimated_tax"]) == (13_000, 6225.74)


async def test_a_tax_pnl_speaks_for_its_days_once_and_fills_for_the_rest(
    keyless, given, reader, tmp_path
):
    await given(
        fill("2026-04-06", "ACME", 20, 100),
        fill("2026-06-01", "ACME", -10, 150),
        fill("2026-11-02", "ACME", -10, 130),
    )
    row = exit_row("ACME", "2026-04-06", "2026-06-01", 5, 400, 750, brokerage=1, stt=2)
    exits = {"Equity - Short Term": [row, row]}
    half = tax_pnl(
        tmp_path / "half.xlsx",
        FIRST_HALF,
        exits,
        charges=10,
        dividends=[("ACME", "2026-05-04", 40)],
    )
    quarter = tax_pnl(tmp_path / "quarter.xlsx", ("2026-04-01", "2026-06-30"), exits, charges=7)
    await import_files(keyless, half, quarter)

    covered = await history(reader, "pnl", from_date=FIRST_HALF[0], to_date=FIRST_HALF[1])
    june = await history(reader, "pnl", from_date="2026-06-01", to_date="2026-06-30")

    assert (covered["gross"], covered["charges"], covered["dividends"]) == (700, 10, 40)
    assert (covered["charges_are_estimated"], covered["checked"]) == (False, True)
    assert june["charges"] == 6
    assert (await history(reader, "pnl"))["gross"] == 700 + 300


async def test_a_sale_with_no_purchase_is_named_and_left_out_until_its_lot_is_added(
    keyless, given, reader
):
    await given(
        fill("2026-04-06", "ACME", 10, 100),
        fill("2026-06-01", "ACME", -15, 150),
        fill("2026-04-06", "BOLT", 1, 10),
        fill("2026-06-01", "BOLT", -1, 17),
    )
    before = await history(reader, "pnl")

    await correct(keyless, "lot", "ACME", "2024-01-10", 5, None, 40)
    after = await history(reader, "pnl")

    assert (before["gross"], before["checked"]) == (7, False)
    assert before["incomplete"] == [
        {"symbol": "ACME", "problem": "5 more sold than bought", "sales_left_out": 2250}
    ]
    assert (after["by_class"]["long_term"], after["by_class"]["short_term"]) == (550, 507)
    assert not after["incomplete"]


@pytest.mark.parametrize(
    ("held", "problem"),
    [
        ((60, 100, 150), "60 held, but history has 10"),
        ((10, 70, 150), "held at ₹70.00, but its lots cost ₹100.00"),
    ],
)
async def test_holdings_reveal_a_wrong_cost_that_nothing_else_would(given, reader, held, problem):
    trades = fill("2026-04-06", "ACME", 20, 100), fill("2026-06-01", "ACME", -10, 150)
    await given(*trades, held={"ACME": held})

    pnl, lots = await history(reader, "pnl"), await history(reader, "lots")

    assert (pnl["gross"], pnl["incomplete"][0]["problem"]) == (0, problem)
    assert (lots["lots"][0]["doubtful"], lots["gains"]) == (True, {})


async def test_history_that_stops_short_gives_its_figures_unchecked(keyless, reader, tmp_path):
    trades = fill("2026-04-06", "ACME", 20, 100), fill("2026-06-01", "ACME", -10, 150)
    held = holdings(tmp_path / "held.xlsx", "2027-01-04", {"ACME": (60, 100, 150)})
    await import_files(keyless, tradebook(tmp_path / "book.csv", trades, FIRST_HALF), held)

    pnl = await history(reader, "pnl")

    assert (pnl["gross"], pnl["checked"], pnl["incomplete"][0]["sales_left_out"]) == (500, False, 0)
    assert pnl["coverage"]["shares"]["gaps"] == ["2026-10-01 to 2027-01-05"]
    assert "Tradebook (Equity) for 2026-10-01 to 2027-01-05" in pnl["missing"]["days"]


async def test_a_changed_isin_is_taken_for_a_split_which_keeps_the_date_and_the_cost(
    keyless, given, reader
):
    after_split = fill("2026-08-03", "ACME", -8, 220, isin="INE000A01029")
    await given(fill("2025-05-05", "ACME", 10, 1000), after_split)
    before = await history(reader, "pnl")

    await correct(keyless, "split", "ACME", "2026-07-01", 5, 1)

    assert (before["gross"], "split" in before["incomplete"][0]["problem"]) == (0, True)
    assert (await history(reader, "pnl"))["by_class"]["long_term"] == 160
    (lot,) = (await history(reader, "lots"))["lots"]
    assert (lot["bought"], lot["quantity"], lot["price"]) == ("2025-05-05", 42, 200)


@pytest.mark.parametrize(("bought", "is_flagged"), [("2026-05-04", True), ("2026-02-02", False)])
async def test_a_bonus_costs_nothing_and_stripping_is_flagged_but_not_computed(
    keyless, given, reader, bought, is_flagged
):
    await given(fill(bought, "ACME", 100, 1000), fill("2026-07-10", "ACME", -100, 520))
    await correct(keyless, "bonus", "ACME", "2026-06-15", 1, 1)

    tax, (lot,) = await history(reader, "tax"), (await history(reader, "lots"))["lots"]

    assert by_class(tax)["short_term"]["gain"] == -48_000
    assert [it["flag"] for it in tax["flags"]] == ["possible_bonus_stripping"] * is_flagged
    assert (lot["bought"], lot["quantity"], lot["cost"]) == ("2026-06-15", 100, 0)


async def test_harvesting_takes_the_oldest_lot_first_and_says_what_it_saves(
    keyless, given, reader, tmp_path
):
    await given(
        fill("2026-06-01", "INFY", 600, 200),
        fill("2025-06-02", "TCS", 600, 200),
        fill("2025-05-05", "BOLT", 100, 10),
        fill("2026-06-01", "BOLT", 10, 300),
        held={"INFY": (600, 200, 100), "TCS": (600, 200, 100), "BOLT": (110, 36.36, 35)},
    )
    sections = {
        "Equity - Intraday": [exit_row("ACME", "2026-05-04", "2026-05-04", 1, 20_000, 10_000)],
        "Equity - Short Term": [exit_row("ACME", "2026-04-06", "2026-05-04", 1, 1, 50_001)],
        "Equity - Long Term": [exit_row("ACME", "2019-04-08", "2026-05-04", 1, 1, 200_001)],
    }
    await import_files(keyless, tax_pnl(tmp_path / "tax.xlsx", FIRST_HALF, sections))

    tax = await history(reader, "tax", losses_brought_forward={"long_term": 30_000})

    assert (tax["estimated_tax"], tax["allowance_left"]) == (16_250, 0)
    assert [(it["symbol"], it["sell"], it["saves"]) for it in tax["harvest"]["losses"]] == [
        ("INFY", 600, 11_700),
        ("TCS", 600, 5_850),
        ("BOLT", 110, 226.2),
    ]


async def test_an_old_lot_is_grandfathered_or_flagged(keyless, given, reader):
    await given(fill("2026-06-01", "ACME", -1000, 1200), fill("2026-06-01", "BOLT", -1, 50))
    await correct(keyless, "lot", "ACME", "2016-03-01", 1000, None, 400, 1000)
    await correct(keyless, "lot", "BOLT", "2016-03-01", 1, None, 10)

    tax = await history(reader, "tax")

    gains = by_class(tax)["long_term"]
    assert (gains["gain"], gains["taxable"] + gains["charges"]) == (800_040, pytest.approx(200_040))
    assert tax["flags"] == [{"symbol": "BOLT", "flag": "needs_2018_value", "gain": 40}]


async def test_gold_and_years_without_rates_get_gains_alone(keyless, given, reader):
    await given(
        *(fill("2026-04-06", "GOLDBEES", 10, 80), fill("2026-06-01", "GOLDBEES", -10, 90)),
        fill("2017-06-01", "ACME", 1, 80),
        fill("2017-07-03", "ACME", -1, 95),
    )

    now, old = await history(reader, "tax"), await history(reader, "tax", year="FY 2017-2018")

    assert (now["gains"], now["estimated_tax"]) == ([{"class": "other", "gain": 100}], 0)
    assert (by_class(old)["short_term"]["gain"], old["estimated_tax"]) == (15, None)


async def test_a_contract_that_expired_unclosed_is_named(keyless, reader, tmp_path):
    trades = [fill("2026-06-01", "NIFTY26JUN25000CE", quantity, 100) for quantity in (130, -65)]
    await import_files(keyless, tradebook(tmp_path / "options.csv", trades))

    assert "NIFTY26JUN25000CE" in (await history(reader, "pnl"))["missing"]["expired_contracts"]


async def test_with_no_history_the_figures_are_unknown_and_not_zero(reader):
    pnl, tax = await history(reader, "pnl"), await history(reader, "tax")

    assert {*pnl["by_class"].values(), pnl["net"], tax["estimated_tax"]} == {None}
    assert not pnl["checked"]


@pytest.mark.parametrize(
    ("mode", "arguments"),
    [
        ("pnl", {"from_date": "2027-02-01"}),
        ("pnl", {"to_date": "0001-01-01"}),
        ("tax", {"year": "2026"}),
        ("tax", {"year": "2026-28"}),
        ("tax", {"year": "2030-31"}),
        ("tax", {"losses_brought_forward": {"short_term": -5}}),
        ("proposals", {"status": "lovely"}),
    ],
)
async def test_impossible_arguments_are_refused(reader, mode, arguments):
    assert (await reader.error("history", mode=mode, **arguments)).startswith("Invalid arguments")


async def test_the_export_has_every_sale_and_no_formula(keyless, given, tmp_path):
    await given(
        fill("2026-04-06", "ACME", 10, 100.5),
        fill("2026-06-01", "ACME", -10, 90),
        fill("2026-06-02", "@SUM(A1)", -3, 50),
    )
    file = tmp_path / "gains.csv"

    await keyless.core.history.study(keyless.account, lambda it: export_gains(it, Year(2026), file))

    matched, unmatched = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert (matched["Buy value"], matched["Profit"], matched["Remark"]) == (
        "1005",
        "-105",
        "unchecked",
    )
    assert (unmatched["Symbol"], unmatched["Sell value"], unmatched["Profit"]) == (
        "'@SUM(A1)",
        "150",
        "",
    )
