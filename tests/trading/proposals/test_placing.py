"""A new order: what is refused, what is shown, and what reaches Kite."""

import asyncio
import json

import pytest
from kiteconnect import KiteConnect

from kite_desktop.catalog.catalog import Catalog
from kite_desktop.practice import API_KEY
from tests.support.trader import STOP_GTT, limit, market

VARIETIES = {
    "stop": limit(order_type="SL", price=1560, trigger_price=1550),
    "stop at market": limit(order_type="SL-M", price=None, trigger_price=1550, market_protection=2),
    "timed": limit(validity="TTL", validity_ttl=5, disclosed_quantity=4, tag="mine1"),
    "after market": limit(variety="amo"),
    "cover": limit(variety="co", product="MIS", trigger_price=1420),
    "iceberg": limit(variety="iceberg", quantity=100, iceberg_legs=4, iceberg_quantity=25),
    "auction": limit(variety="auction", transaction_type="SELL", price=1520, auction_number="20"),
}


async def test_spelling_is_forgiven_and_defaults_are_both_shown_and_sent(trader):
    sloppy = limit(tradingsymbol=" nse:infy ", transaction_type="buy", product="cnc", tag="")

    asked = await trader.ask("orders place", **sloppy)
    placed = await asked.approve()

    (sent,) = trader.wire.writes
    assert sent.path == "/orders/regular"
    assert sent.fields == {
        **{name: str(value) for name, value in limit().items()},
        "exchange": "NSE",
        "validity": "DAY",
        "variety": "regular",
        "tag": placed["tag"],
    }
    assert "Validity: DAY" in asked.text
    assert asked.review.subject == "INFOSYS on NSE"
    assert "does not mean that it has filled" in placed["note"]


@pytest.mark.parametrize("order", VARIETIES.values(), ids=VARIETIES)
async def test_every_field_that_is_sent_was_shown(trader, order):
    asked = await trader.ask("orders place", **order)
    await asked.approve()

    (sent,) = trader.wire.writes
    fields, (terms,) = sent.fields, asked.review.sections
    assert fields.pop("tradingsymbol") in asked.review.headline
    assert fields.items() >= {(k, str(v)) for k, v in order.items() if k != "tradingsymbol"}
    for value, line in zip(fields.values(), terms.lines, strict=True):
        assert value in line.text.replace(",", "")


async def test_requests_have_the_fields_of_zerodhas_own_client(trader):
    sdk = KiteConnect(API_KEY, trader.rig.kite.issue_token(), root=trader.rig.kite.root)

    async def compare(ours, method, **arguments):
        await asyncio.to_thread(method, **arguments)
        theirs = trader.wire.writes[-1]
        assert (ours.method, ours.query) == (theirs.method, theirs.query)
        assert ours.path.split("/")[:3] == theirs.path.split("/")[:3]
        assert (
            ours.headers.get("content-type") == theirs.headers.get("content-type") or not ours.body
        )
        return theirs.fields

    for order in VARIETIES.values():
        order = {"exchange": "NSE", "variety": "regular", "validity": "DAY", "tag": "same"} | order
        await trader.do("orders place", **order)
        ours = trader.wire.writes[-1]
        assert ours.fields == await compare(ours, sdk.place_order, **order)

    mine, other = (trader.kite.place_order(**limit(exchange="NSE")) for _ in range(2))
    change = {"quantity": 12, "order_type": "LIMIT", "price": 1460.5}
    await trader.do("orders modify", order_id=mine, **change)
    ours = trader.wire.writes[-1]
    theirs = await compare(ours, sdk.modify_order, variety="regular", order_id=other, **change)
    assert ours.fields == theirs | {"order_id": mine}

    await trader.do("orders cancel", order_id=mine)
    ours = trader.wire.writes[-1]
    assert ours.fields == await compare(ours, sdk.cancel_order, variety="regular", order_id=other)

    await trader.do("gtt place", **STOP_GTT)
    ours = trader.wire.writes[-1]
    theirs = await compare(
        ours,
        sdk.place_gtt,
        trigger_type="single",
        tradingsymbol="INFY",
        exchange="NSE",
        trigger_values=[1400],
        last_price=1500,
        orders=[limit(transaction_type="SELL", price=1395)],
    )
    assert (ours.fields.keys(), ours.fields["type"]) == (theirs.keys(), theirs["type"])
    for name in ("condition", "orders"):
        assert json.loads(ours.fields[name]) == json.loads(theirs[name])


async def test_a_missing_side_and_quantity_are_both_named_and_never_defaulted(trader):
    error = await trader.refusal("orders place", **limit(transaction_type=None, quantity=None))

    assert "transaction_type: is required" in error
    assert "quantity: is required" in error
    assert not trader.wire.requests


@pytest.mark.parametrize("kind", [{}, {"order_type": "SL-M", "trigger_price": 1550}])
async def test_a_market_order_shows_and_sends_automatic_protection(trader, kind):
    asked = await trader.ask("orders place", **market("NSE:INFY", 1, **kind))
    await asked.approve()

    assert "Market protection: -1 (Kite's automatic band)" in asked.text
    assert trader.wire.writes[0].fields["market_protection"] == "-1"


async def test_numbers_are_sent_without_float_noise(trader):
    await trader.do("orders place", **limit(quantity=65.0, price=1450.1 + 0.2 + 1e-13))
    await trader.do("orders place", **limit(price=1.45e3))

    sent = [(each.fields["quantity"], each.fields["price"]) for each in trader.wire.writes]
    assert sent == [("65", "1450.3"), ("10", "1450")]


async def test_an_ampersand_survives_the_dialog_and_the_request(trader):
    asked = await trader.ask("orders place", **market("NSE:M&M", 1))
    await asked.approve()

    assert asked.review.headline == "Buy 1 M&M"
    assert asked.context["Last price"].startswith("₹3,500.00")
    assert trader.kite.orders()[0]["tradingsymbol"] == "M&M"


async def test_a_broken_lot_is_refused_with_the_nearest_whole_ones(trader):
    error = await trader.refusal("orders place", **market(trader.future("NIFTY"), 75))

    assert "use 65 or 130" in error


async def test_each_fault_is_named_with_what_would_do(trader):
    for changes, advice in [
        ({"price": 1450.03}, "use 1450 or 1450.1"),
        ({"price": None}, "price: LIMIT needs one"),
        ({"order_type": "MARKET"}, "price: MARKET takes none"),
        ({"order_type": "SL"}, "trigger_price: SL needs one"),
        ({"order_type": "SL", "trigger_price": 1460}, "can't be above the price"),
        ({"trigger_price": 1440}, "LIMIT takes none"),
        ({"order_type": "MARKET", "price": None, "market_protection": 0}, "use -1 for automatic"),
        ({"validity": "TTL"}, "validity TTL and validity_ttl go together"),
        ({"product": "NRML"}, "use CNC, MIS or MTF"),
        ({"variety": "co"}, "needs its stop; product: a cover order is MIS"),
        ({"variety": "iceberg"}, "iceberg_legs go together"),
        ({"disclosed_quantity": 11}, "can't be more than the quantity"),
        ({"tradingsymbol": "INFYY"}, "did you mean NSE:INFY"),
        ({"tradingsymbol": "CENTRALBK"}, "did you mean NSE:CENTRALBK-BE?"),
        ({"tradingsymbol": "ZOMATO"}, "did you mean NSE:ETERNAL?"),
        ({"tradingsymbol": "NIFTY 50"}, "NSE:NIFTY 50 is an index"),
        ({"tag": "kd0123456789abcdef"}, "generated tag"),
        ({"approved": True}, "approved: is not an argument"),
    ]:
        assert advice in await trader.refusal("orders place", **limit(**changes))


async def test_a_contract_is_shown_in_words_and_lots(trader):
    asked = await trader.ask("orders place", **market(trader.option("CE", 26000), 130))

    assert asked.review.subject == "NIFTY 26,000 call, expiring Tue 12 Jan 2027, on NFO"
    assert "Quantity: 130 (2 lots of 65)" in asked.text
    await asked.decline()


async def test_by_an_old_catalog_a_broken_lot_is_only_a_warning(trader, monkeypatch):
    monkeypatch.setattr(Catalog, "is_current", False)

    asked = await trader.ask("orders place", **market(trader.future("NIFTY"), 75))

    assert "By an out-of-date instrument list, quantity 75" in asked.text
    assert "Kite API error [InputException]" in await asked.approve_in_vain()


async def test_with_no_catalog_an_order_goes_under_a_warning(trader):
    trader.wire.bad_gateway("GET", "/instruments", times=None)
    trader.rig.account.catalog.index = None

    asked = await trader.ask("orders place", **limit())

    assert "NSE:INFY, its lot and its tick could not be checked" in asked.text
    assert (await asked.approve())["order_id"] == trader.kite.orders()[0]["order_id"]


async def test_above_the_freeze_quantity_autoslice_is_needed_and_its_slices_are_shown(trader):
    order = market(trader.option("CE", 27500), 3900)
    assert "at most 1755, or set autoslice" in await trader.refusal("orders place", **order)

    asked = await trader.ask("orders place", **order, autoslice=True)
    placed = await asked.approve()

    assert "Slices: 2 orders of 1,755 and 1 of 390" in asked.text
    ids = [part["order_id"] for part in (placed, *placed["children"])]
    assert ids == [row["order_id"] for row in trader.kite.orders()]
    await trader.in_time(lambda: trader.person.notices)
    (notice,) = trader.person.notices
    assert notice.title == "Order filled"
    assert "3,900 of 3,900 filled" in notice.body


SHORT = {"error": {"code": 400, "error_type": "MarginException", "message": "Insufficient funds."}}
LOST = {"error": {"code": 504, "error_type": "NetworkException", "message": "Timed out."}}


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        ({"order_id": "1", "children": [{"order_id": "2"}, SHORT]}, "Kite refused 1 of the slices"),
        ([SHORT, {"order_id": "1"}, {"order_id": "2"}], "Kite refused 1 of the slices"),
        ([{"order_id": "1"}, LOST, {"order_id": "2"}], "may or may not have been placed"),
    ],
    ids=["nested", "flat", "in doubt"],
)
async def test_a_failed_slice_inside_a_success_is_reported(trader, reply, note):
    trader.wire.reply("POST", "/orders", body={"status": "success", "data": reply})

    order = market(trader.option("CE", 27500), 3900, autoslice=True)
    placed = await trader.do("orders place", **order)

    assert (placed["order_id"], placed["children"][0]) == ("1", {"order_id": "2"})
    assert placed["children"][1] in (SHORT, LOST)
    assert note in placed["note"]


async def test_kites_refusal_is_passed_on_and_not_retried(trader):
    trader.kite.set_cash(100)

    asked = await trader.ask("orders place", **limit())
    error = await asked.approve_in_vain()

    assert "It needs ₹14,500.00 of margin, and ₹100.00 is available." in asked.review.warnings
    assert error.startswith("Kite API error [InputException]: Insufficient funds")
    assert len(trader.wire.writes) == 1


async def test_an_order_that_was_seen_to_fill_needs_no_further_check(trader):
    trader.kite.add_gtt("NSE:INFY", [1400], quantity=100)

    sold = await trader.do("orders place", **market("NSE:INFY", -40, "CNC"))

    assert (sold["last_seen"]["status"], sold["note"]) == ("COMPLETE", "It has filled.")
