import asyncio

import pytest

from tests.support.statements import fill, import_files, tradebook
from tests.support.trader import STOP_GTT, market
from tests.support.waiting import eventually

# It is 5 January 2027, and 100 INFY and 25 TCS are held.
BOUGHT = [
    fill("2025-06-02", "INFY", 30, 1300),
    fill("2026-01-20", "INFY", 40, 1300),
    fill("2026-02-04", "INFY", 30, 1300),
    fill("2026-02-03", "TCS", 25, 3600),
    fill("2026-01-20", "RELIANCE", 7, 1245),
]


@pytest.fixture
async def seller(trader, tmp_path):
    await import_files(trader.rig, tradebook(tmp_path / "book.csv", BOUGHT))
    return trader


def tax_notes(asked):
    return [note for note in asked.approval.review().notes if "long-term" in note]


async def test_the_dialog_says_how_many_would_be_long_term_and_when(seller):
    asked = await seller.ask("orders place", **market("BSE:INFY", -50, "CNC"))

    assert await eventually(lambda: tax_notes(asked)) == [
        "Waiting 16 days, until 21 Jan, would make 20 of these INFY long-term for tax."
    ]
    assert asked.approval.assessment.revision == 0
    await asked.decline()


@pytest.mark.parametrize(
    ("symbol", "quantity", "product", "expected"),
    [
        ("TCS", -5, "CNC", "Waiting 30 days, until 4 Feb, would make this sale of TCS long-term"),
        ("INFY", -100, "CNC", "40 of these INFY"),  # the last 30 have 31 days to go
        ("INFY", -30, "CNC", None),  # long-term already
        ("INFY", -50, "MIS", None),
        ("RELIANCE", -5, "CNC", None),  # its lots don't add up to the holding
    ],
)
async def test_it_is_said_only_where_it_is_so(seller, symbol, quantity, product, expected):
    preview = str(await seller.call("orders preview", **market(f"NSE:{symbol}", quantity, product)))

    assert expected in preview if expected else "long-term" not in preview


async def test_a_plan_gets_one_note_and_a_stop_gets_none(seller):
    legs = [market("NSE:INFY", -50, "CNC"), market("NSE:TCS", -5, "CNC")]
    asked = await seller.ask("orders basket", legs=legs)
    (note,) = await eventually(lambda: tax_notes(asked))
    await asked.decline()

    stop = await seller.ask("gtt place", **STOP_GTT | {"quantity": 60})
    await seller.call("history lots")

    assert note.endswith("long-term for tax: INFY from 21 Jan, TCS from 4 Feb.")
    assert not tax_notes(stop)
    await stop.decline()


async def test_a_sale_never_waits_for_history(seller, monkeypatch):
    monkeypatch.setattr(seller.rig.core.history, "study", lambda *_: asyncio.Event().wait())

    asked = await seller.ask("orders place", **market("NSE:INFY", -50, "CNC"))

    assert (await asked.approve())["order_id"]
