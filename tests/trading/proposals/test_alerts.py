"""Alerts. Those that place orders go through the gate, and the rest ask nobody."""

import json

import pytest

from tests.support.trader import PRICE_ALERT, code_of, limit, market, order_alert


async def create(trader, alert):
    send = trader.do if alert["alert_type"] == "ato" else trader.call
    return (await send("alerts create", **alert))["alert"]["uuid"]


def stored_orders(trader):
    (alert,) = trader.kite.alerts()
    return [(it["tradingsymbol"], it["params"]["quantity"]) for it in alert["basket"]["items"]]


async def test_a_simple_alert_is_created_modified_and_deleted_with_no_dialog(trader):
    uuid = await create(trader, PRICE_ALERT)

    changed = (await trader.call("alerts modify", uuids=[uuid], rhs_constant=1350.5))["alert"]
    deleted = await trader.call("alerts delete", uuids=[uuid, uuid])

    assert (changed["name"], changed["operator"], changed["rhs_constant"]) == ("Dip", "<=", 1350.5)
    assert deleted.items() >= {"success": True, "deleted_uuids": [uuid], "deleted_count": 1}.items()
    assert trader.kite.alerts() == trader.person.questions == []


@pytest.mark.parametrize(
    ("exchange", "symbol"), [("NSE", "NIFTY 50"), ("nse", "nifty"), ("INDICES", "NIFTY 50")]
)
async def test_an_index_is_sent_under_indices(trader, exchange, symbol):
    await create(trader, PRICE_ALERT | {"lhs_exchange": exchange, "lhs_tradingsymbol": symbol})

    sent = trader.wire.writes[0].fields
    assert (sent["lhs_exchange"], sent["lhs_tradingsymbol"]) == ("INDICES", "NIFTY 50")


async def test_alerts_are_listed_filtered_and_given_with_their_history(trader):
    fired = await create(trader, PRICE_ALERT | {"rhs_constant": 1450})
    ordering = await create(trader, order_alert(limit(price=1400)))
    trader.kite.pin_price("NSE:INFY", 1440)

    async def uuids(**filters):
        return [row["uuid"] for row in (await trader.call("alerts get", **filters))["alerts"]]

    assert await uuids() == await uuids(uuids=[]) == [fired, ordering]
    assert (await uuids(status="disabled"), await uuids(type="ato")) == ([fired], [ordering])
    one = await trader.call("alerts get", uuids=[fired], history=True)
    assert (one["alert"]["uuid"], len(one["history"])) == (fired, 1)
    histories = (await trader.call("alerts get", history=True))["histories"]
    assert histories == {fired: one["history"], ordering: []}


async def test_an_order_placing_alert_reads_as_a_sentence_and_does_what_it_says(trader):
    alert = order_alert(limit(price=1400), market("NSE:TCS", -2, "CNC"))
    asked = await trader.ask("alerts create", **alert | {"lhs_tradingsymbol": "infy"})
    await asked.approve()

    assert asked.review.headline == "Sell TCS, buy INFY when an alert fires"
    assert asked.review.subject == (
        "When the price of NSE:INFY is at or below 1,400, Kite places the orders below."
    )
    assert "Buy 10 INFY at ₹1,400.00" in asked.text
    assert "Sell 2 TCS at market" in asked.text
    assert "Market protection: -1" in asked.text
    assert "without asking again" in asked.text
    trader.kite.pin_price("NSE:INFY", 1400)
    assert [row["filled_quantity"] for row in trader.kite.orders()] == [10, 2]


async def test_each_fault_is_named(trader):
    edit = json.dumps({"items": [{"type": "delete", "id": 1}]})
    for alert, advice in [
        (PRICE_ALERT | {"alert_type": "ato"}, "an ato alert needs one"),
        (order_alert(limit()) | {"alert_type": "simple"}, "only an ato alert takes one"),
        (order_alert(limit()) | {"basket": "{"}, "as JSON text"),
        (order_alert(limit()) | {"basket": edit}, "give every order"),
        (order_alert(limit(), limit(price=1450.03)), "basket item 2: price 1450.03"),
        (order_alert(limit(quantity=None)), "basket item 1: quantity: is required"),
        (order_alert(limit(gtt={"target": 5})), "gtt: is not an argument"),
        (order_alert(*[limit()] * 21), "at most 20"),
        (PRICE_ALERT | {"rhs_type": "instrument"}, "rhs_exchange: rhs_type instrument needs one"),
        (PRICE_ALERT | {"rhs_tradingsymbol": "TCS"}, "only for rhs_type instrument"),
        (PRICE_ALERT | {"lhs_tradingsymbol": "INFYY"}, "did you mean NSE:INFY"),
    ]:
        assert advice in await trader.refusal("alerts create", **alert)


async def test_a_new_basket_replaces_the_orders_and_no_basket_keeps_them(trader):
    uuid = await create(trader, order_alert(limit(), limit(quantity=3)))

    asked = await trader.ask("alerts modify", uuids=[uuid], rhs_constant=1300)
    await asked.approve()
    assert "at or below 1,400 → the price of NSE:INFY is at or below 1,300" in asked.text
    assert "basket" not in trader.wire.writes[-1].fields
    assert stored_orders(trader) == [("INFY", 10), ("INFY", 3)]

    basket = order_alert(market("NSE:TCS", 1))["basket"]
    await trader.do("alerts modify", uuids=[uuid], basket=basket)
    assert stored_orders(trader) == [("TCS", 1)]


async def test_modifying_a_disabled_alert_does_not_enable_it(trader):
    uuid = await create(trader, order_alert(limit()))
    trader.kite.pin_price("NSE:INFY", 1400)

    asked = await trader.ask("alerts modify", uuids=[uuid], name="Again")
    changed = await asked.approve()

    assert "disabled, and stays so" in asked.text
    assert changed["alert"]["status"] == "disabled"
    assert len(trader.kite.orders()) == 1


async def test_turning_either_kind_into_the_other_needs_approval(trader):
    uuid = await create(trader, PRICE_ALERT)
    basket = order_alert(limit())["basket"]

    await trader.do("alerts modify", uuids=[uuid], alert_type="ato", basket=basket)
    await trader.do("alerts modify", uuids=[uuid], alert_type="simple")

    assert trader.kite.alerts()[0]["type"] == "simple"


async def test_a_deletion_always_names_its_alerts_and_asks_if_any_places_orders(trader):
    uuids = [await create(trader, alert) for alert in (PRICE_ALERT, order_alert(limit()))]
    kept = await create(trader, PRICE_ALERT | {"name": "Kept"})

    for arguments in ({}, {"uuids": []}, {"uuids": [""]}, {"uuids": [uuids[0], "unknown"]}):
        await trader.refusal("alerts delete", **arguments)
    asked = await trader.ask("alerts delete", uuids=uuids)
    await asked.approve()

    assert asked.review.subject == "1 order waiting on a condition will no longer be placed."
    assert [row["uuid"] for row in trader.kite.alerts()] == [kept]


async def test_a_modification_is_void_if_the_alert_fires_meanwhile(trader):
    uuid = await create(trader, order_alert(limit()))
    asked = await trader.ask("alerts modify", uuids=[uuid], name="Renamed")
    trader.kite.pin_price("NSE:INFY", 1400)

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert len(trader.kite.orders()) == 1


async def test_an_alert_whose_orders_kite_does_not_list_is_not_modified(trader):
    uuid = await create(trader, order_alert(limit()))
    rows = [row | {"basket": None} for row in trader.kite.alerts()]
    trader.wire.reply("GET", "/alerts", body={"status": "success", "data": rows}, times=None)

    basket = order_alert(limit())["basket"]

    assert "did not list" in await trader.refusal("alerts modify", uuids=[uuid], basket=basket)


async def test_zerodhas_sample_alerts_can_be_reviewed(trader, zerodha_data):
    sample = json.loads((zerodha_data / "kite-responses" / "alerts_get.json").read_text())
    trader.wire.reply("GET", "/alerts", body=sample, times=None)

    asked = await trader.ask("alerts delete", uuids=[row["uuid"] for row in sample["data"]])

    assert "is at or below 71.8, buy 10,000 GOLDBEES at ₹72.22." in asked.text
    assert "INDICES:NIFTY 50 is at or above 27,000, notify me." in asked.text
    await asked.decline()


async def test_a_stop_loss_attached_to_an_alerts_order_is_never_dropped(trader):
    uuid = await create(trader, order_alert(limit()))

    def attach(kite):
        item = kite.account.alerts[uuid]["basket"]["items"][0]
        item["params"]["gtt"] = {"target": 0, "stoploss": -5}

    trader.rig.kite.call(attach)
    larger = order_alert(limit(quantity=20))["basket"]

    assert "would lose" in await trader.refusal("alerts modify", uuids=[uuid], basket=larger)
    assert await trader.do("alerts modify", uuids=[uuid], rhs_constant=1390)
