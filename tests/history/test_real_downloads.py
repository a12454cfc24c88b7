"""Real people's downloads, against the totals that Console itself gives for them."""

import csv
from collections import Counter
from datetime import date
from decimal import Decimal

import pytest

from kite_desktop.history.corrections import Correction
from kite_desktop.history.coverage import Days
from kite_desktop.history.tax import Year
from tests.support.command_line import run_kite
from tests.support.statements import history, import_files

OUTCOMES = {
    "b-taxpnl-2019-20.xlsx": "Tax P&L, 254 exits, 2019-04-01 to 2020-03-31",
    "b-taxpnl-2022-23.xlsx": "Tax P&L, 4,796 exits, 2022-04-01 to 2023-03-31",
    "c-taxpnl-long-2024-25.tsv": "refused. It is a summary table from a tax P&L",
    "c-taxpnl-short-2024-25.tsv": "refused. It is a summary table from a tax P&L",
    "c-tradebook-eq-2024-25.csv": "Tradebook (Equity), 378 fills",
    "d-taxpnl-2024-25.xlsx": "Tax P&L, 2,849 exits, 2024-04-01 to 2025-03-31",
    "e-tradebook-eq-2023-24.csv": "Tradebook (Equity), 640 fills, 2023-04-01 to 2024-03-31",
    "e-tradebook-eq-2024-25.csv": "Tradebook (Equity), 612 fills",
    "e-tradebook-eq-2025-26.csv": "Tradebook (Equity), 57 fills",
    "f-kite-holdings.csv": "refused. It is Kite's list of holdings",
    "f-tradebook-eq-2026-04.xlsx": "Tradebook (Equity), 99 fills",
    "h-holdings-2021.xlsx": "Holdings statement, 14 holdings, on 2021-12-31",
    "i-holdings-2026.xlsx": "Holdings statement, 4 holdings, on 2026-03-03",
    "l-kite-holdings.csv": "refused. It is Kite's list of holdings",
    "m-tradebook-fo-excerpt.csv": "Tradebook (F&O), 6 fills, on 2025-06-02",
    "n-pnl-skeleton.xlsx": "refused. It is Console's P&L statement",
}


@pytest.fixture
def console(zerodha_data):
    return zerodha_data / "console"


async def test_each_is_imported_or_named_and_every_report_stays_small(keyless, reader, console):
    done = await run_kite(keyless.home, "import", *(console / name for name in OUTCOMES))

    assert done.code == 1
    for name, outcome in OUTCOMES.items():
        assert f"{name}: {outcome}" in done.out + done.err
    for mode in ("pnl", "lots", "tax", "returns"):
        assert (await history(reader, mode))["coverage"]["shares"]["gaps"]
    for file in (keyless.home / "history").iterdir():
        assert not any(it in file.read_bytes() for it in (b"A PERSON", b"XXXXX0000X"))


@pytest.mark.parametrize(
    ("name", "classes", "charges", "dividends"),
    [
        ("b-taxpnl-2019-20", (-3444.5, 0, 0, 0), 1416.49 + 59, 0),
        ("b-taxpnl-2022-23", (-89034.67, 212473.77, 0, -29302.5), 75819.99 + 10336.79, 449.25),
        ("d-taxpnl-2024-25", (-23848.42, 133614.49, 279415.55, 0, 20.22), 49086.66, 10864.6),
    ],
)
async def test_a_tax_pnl_adds_up_to_its_own_summary(
    keyless, reader, console, name, classes, charges, dividends
):
    (imported,) = await import_files(keyless, console / f"{name}.xlsx")

    pnl = await history(reader, "pnl")

    assert not imported.heading.remarks
    assert tuple(pnl["by_class"].values()) == classes
    assert pnl["charges"] == pytest.approx(charges, abs=0.011)
    assert (pnl["dividends"], pnl["charges_are_estimated"]) == (dividends, False)


async def test_gains_divide_at_the_change_of_rates_and_both_turnovers_agree(
    keyless, reader, console
):
    await import_files(keyless, *console.glob("[bd]-taxpnl-202*"))

    tax = await history(reader, "tax", year="2024-25")
    earlier = await history(reader, "tax", year="2022-23")

    assert {it["rate"]: it["gain"] for it in tax["gains"] if "rate" in it} == {
        15: -24746.03,
        20: 158360.52,
        10: 12665.4,
        12.5: 266750.15,
    }
    assert tax["turnover"]["intraday"] == {"by_trade": 223055.14, "by_symbol": 104188.72}
    assert earlier["turnover"]["fno"] == {"by_trade": 337765, "by_symbol": 155667.5}


async def test_an_incomplete_history_names_what_it_oversold_and_is_not_checked(
    keyless, reader, console
):
    await import_files(keyless, console / "c-tradebook-eq-2024-25.csv")
    split = Correction("split", "JINDALSAW", date(2024, 10, 9), Decimal(2), Decimal(1))
    await keyless.core.history.correct(keyless.account, split)

    pnl = await history(reader, "pnl")

    def gains(records):
        period = records.period(Days(Year(2024).first_day, Year(2024).last_day))
        ours = dict(period.gains("sum(profit)", "security", "source = 'lots'"))
        theirs = Counter()
        for file in console.glob("c-taxpnl-*"):
            for row in csv.DictReader(file.read_text().splitlines(), delimiter="\t"):
                theirs[records.results.name_of(row["Symbol"])] += float(row["Realized P&L"])
        return [it for name, it in ours.items() if abs(it - theirs[name]) < 0.02]

    agreed = await keyless.core.history.study(keyless.account, gains)
    assert not pnl["checked"]
    assert sum("more sold than bought" in it["problem"] for it in pnl["incomplete"]) == 25
    assert (len(agreed), round(sum(agreed), 2)) == (29, -37648.51)
