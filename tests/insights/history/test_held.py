"""`history lots` and `history returns`, and `history proposals`."""

import pytest

from tests.support.assistant import RESTING_BUY
from tests.support.insights import answer_with, break_down, trade
from tests.support.statements import fill, history, holdings, import_files, tradebook

TO_YESTERDAY = ("2025-01-01", "2027-01-04")


@pytest.fixture
async def investor(make_rig, tmp_path):
    """Holds only 100 INFY, now at ₹1,500, and bought two years ago for ₹1,320.50."""
    rig = await make_rig(holdings=1)
    bought = [fill("2025-01-05", "INFY", 100, 1320.5)]
    await import_files(rig, tradebook(tmp_path / "book.csv", bought, TO_YESTERDAY))
    return rig


async def test_todays_trades_join_the_lots_and_kites_holdings_bear_them_out(investor):
    assistant = await investor.connect()
    trade(investor, "BSE:INFY", "SELL", 40)
    trade(investor, "NSE:TCS", "BUY", 2)

    lots = await history(assistant, "lots", instruments=["nse:infy", "TCS", "NSE:ITC"])
    pnl = await history(assistant, "pnl")

    assert [(it["symbol"], it["bought"], it["quantity"]) for it in lots["lots"]] == [
        ("INFY", "2025-01-05", 60),
        ("TCS", "2027-01-05", 2),
    ]
    assert (lots["checked"], lots["incomplete"]) == (True, [])
    assert lots["missing"] == {"instruments": "History has no lot of NSE:ITC."}
    assert pnl["by_class"]["long_term"] == pytest.approx(40 * 179.5, abs=10)


async def test_when_kite_fails_the_lots_are_given_unchecked_and_unpriced(investor):
    break_down(investor, "/portfolio/holdings")

    lots = await history(await investor.connect(), "lots")

    assert (lots["checked"], lots["lots"][0]["gain"]) == (False, None)
    assert "Out of order" in lots["missing"]["holdings"]


async def test_xirr_is_beside_the_same_cash_flows_in_the_benchmark(investor):
    days = (("2025-01-03", 20_000), ("2026-01-05", 30_000), ("2027-01-05", 24_200))
    candles = [[f"{day}T00:00:00+0530", *[close] * 4, 0] for day, close in days]
    answer_with(investor, "/instruments/historical/256265/day", {"candles": candles})

    returns = await history(await investor.connect(), "returns")

    expected = round(100 * ((1500 / 1320.5) ** 0.5 - 1), 2)
    assert (returns["xirr"], returns["benchmark_xirr"], returns["gain"]) == (expected, 10, 17_950)
    assert returns["by_holding"][0]["xirr"] == expected


async def test_without_a_login_xirr_is_from_the_statement_and_a_short_period_is_withheld(
    keyless, reader, tmp_path
):
    trades = [fill("2026-01-04", "ACME", 10, 100), fill("2026-12-30", "BOLT", 1, 10)]
    held = {"ACME": (10, 100, 125), "BOLT": (1, 10, 11), "TCS": (5, 3000, 3200)}
    await import_files(
        keyless,
        tradebook(tmp_path / "book.csv", trades, TO_YESTERDAY),
        holdings(tmp_path / "held.xlsx", "2027-01-04", held),
    )

    returns = await history(reader, "returns")

    assert [(it["symbol"], it["xirr"]) for it in returns["by_holding"]] == [
        ("ACME", 25),
        ("BOLT", None),
    ]
    assert returns["incomplete"] == [{"symbol": "TCS", "problem": "5 held, but history has 0"}]
    assert (returns["benchmark_xirr"], "login" in returns["missing"]["benchmark"]) == (None, True)


async def test_the_practice_account_has_two_years_that_add_up_to_its_holdings(keyless):
    assistant = await keyless.connect("--profile", "practice")
    pnl, returns = await history(assistant, "pnl"), await history(assistant, "returns")
    sale = RESTING_BUY | {"transaction_type": "SELL", "quantity": 60, "price": 1450}
    keyless.person.always = "approve"
    await assistant.call("orders", mode="place", **sale)

    lots = await history(assistant, "lots", instruments=["INFY"])

    assert (pnl["checked"], pnl["incomplete"], len(pnl["by_month"]) >= 24) == (True, [], True)
    assert set(pnl["by_class"]) == {"intraday", "short_term", "long_term", "fno"}
    assert all(pnl["by_class"].values())
    assert (len(returns["by_holding"]), returns["missing"]) == (12, {})
    assert (lots["checked"], lots["incomplete"]) == (True, [])
    assert [it["quantity"] for it in lots["long_term_within_30_days"]] == [40]


async def test_proposals_are_listed_newest_first_by_day_and_status(rig, assistant):
    rig.person.always = "approve"
    placed = await assistant.call("orders", mode="place", **RESTING_BUY)
    rig.person.always = "decline"
    await assistant.error("orders", mode="place", **RESTING_BUY | {"quantity": 7})

    every = await history(assistant, "proposals")
    declined = await history(assistant, "proposals", status="Declined")
    earlier = await history(assistant, "proposals", to_date="2027-01-04")

    assert every["by_status"] == {"declined": 1, "accepted": 1}
    assert every["proposals"][1]["approval_id"] == placed["approval_id"]
    assert declined["proposals"] == every["proposals"][:1]
    assert earlier["count"] == 0


async def test_a_funds_fractional_units_are_matched_and_checked_against_kites(rig, tmp_path):
    fund = {"segment": "MF", "isin": "INF879O01027", "series": "", "exchange": "BSE"}
    trades = [
        fill(day, "PARAG PARIKH FLEXI CAP FUND", units, nav) | fund
        for day, units, nav in (
            ("2025-02-03", 100.001, 60.1234),
            ("2025-03-03", 1284.512, 71.26),
            ("2026-06-01", -100.001, 90.1234),
        )
    ]
    book = tradebook(tmp_path / "funds.csv", trades)
    book.write_text("Tradebook for Mutual Funds from 2025-01-01 to 2027-01-05\n" + book.read_text())
    await import_files(rig, book)
    assistant = await rig.connect()

    pnl = await history(assistant, "pnl")
    lots = await history(assistant, "lots", instruments=["INF879O01027"])

    assert (pnl["by_class"]["long_term"], pnl["incomplete"]) == (3000.03, [])
    assert [(it["quantity"], it["gain"]) for it in lots["lots"]] == [(1284.512, 29441.02)]
    assert not lots["incomplete"]
