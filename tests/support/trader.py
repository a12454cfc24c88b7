"""An assistant and the person who answers it, for tests about what may be sent to Kite."""

import asyncio
import json

from tests.support.assistant import RESTING_BUY, error_of, value_of
from tests.support.waiting import eventually

STOP_GTT = {
    "tradingsymbol": "INFY",
    "transaction_type": "SELL",
    "product": "CNC",
    "trigger_type": "single",
    "last_price": 1500,
    "trigger_value": 1400,
    "quantity": 10,
    "limit_price": 1395,
}
PRICE_ALERT = {
    "name": "Dip",
    "alert_type": "simple",
    "lhs_exchange": "NSE",
    "lhs_tradingsymbol": "INFY",
    "lhs_attribute": "LastTradedPrice",
    "operator": "<=",
    "rhs_type": "constant",
    "rhs_constant": 1400,
}


def limit(**changes):
    """An order that rests: by default, to buy 10 INFY at 1450 with the price at 1500."""
    return {name: value for name, value in (RESTING_BUY | changes).items() if value is not None}


def market(instrument, quantity, product=None, **more):
    """A market order for an id such as "NSE:INFY". A negative quantity sells."""
    exchange, symbol = instrument.split(":")
    return {
        "exchange": exchange,
        "tradingsymbol": symbol,
        "transaction_type": "BUY" if quantity > 0 else "SELL",
        "quantity": abs(quantity),
        "product": product or ("MIS" if exchange == "NSE" else "NRML"),
        "order_type": "MARKET",
    } | more


def order_alert(*orders):
    """An alert that places these orders when INFY falls to 1400."""
    items = [
        {
            "exchange": order.get("exchange", "NSE"),
            "tradingsymbol": order["tradingsymbol"],
            "params": {k: v for k, v in order.items() if k not in ("exchange", "tradingsymbol")},
        }
        for order in orders
    ]
    return PRICE_ALERT | {"alert_type": "ato", "basket": json.dumps({"items": items})}


def order_alert_form(order):
    """The same, as Kite takes it from the person's own hand."""
    form = order_alert(order)
    form["type"] = form.pop("alert_type")
    form["basket"] = form["basket"].replace('{"items": [{', '{"items": [{"type": "insert", ')
    return {name: str(value) for name, value in form.items()}


def code_of(error):
    """The code in "Trade approval failed [code]: ..."."""
    assert error.startswith("Trade approval failed ["), error
    return error.partition("[")[2].partition("]")[0]


class Asked:
    """A call that is waiting on an open dialog."""

    def __init__(self, call, question):
        self.call, self.question, self.approval = call, question, question.approval
        self.id, self.review, self.text = self.approval.id, question.review, question.text
        self.context = {line.label: str(line) for line in self.review.context}

    async def approve(self, typed=None):
        self.question.approve(typed)
        return value_of(await self.call)

    async def approve_in_vain(self, typed=None):
        self.question.approve(typed)
        return await self.error()

    async def decline(self):
        self.question.decline()
        assert code_of(await self.error()) == "not_accepted"

    async def error(self):
        return error_of(await self.call)


class _Scene:
    """Calls the practice account's own methods, such as `pin_price`, on its thread."""

    def __init__(self, server):
        self._server = server

    def __getattr__(self, name):
        return lambda *args, **more: self._server.call(
            lambda kite: getattr(kite, name)(*args, **more)
        )


class Trader:
    """`what` is a tool and its mode, such as "orders place"."""

    def __init__(self, rig, assistant):
        self.rig, self.assistant = rig, assistant
        self.person, self.wire, self.clock = rig.person, rig.wire, rig.clock
        self.kite = _Scene(rig.kite)

    def begin(self, what, /, **arguments):
        tool, mode = what.split()
        return self.assistant.begin(tool, mode=mode, **arguments)

    async def call(self, what, /, **arguments):
        return value_of(await self.begin(what, **arguments))

    async def ask(self, what, /, **arguments):
        call, question = self.begin(what, **arguments), self.person.next_question()
        question = asyncio.ensure_future(question)
        await asyncio.wait([call, question], return_when=asyncio.FIRST_COMPLETED)
        if not question.done():
            question.cancel()
            raise AssertionError(f"Nobody was asked: {call.result().content[0].text}")
        return Asked(call, question.result())

    async def do(self, what, /, **arguments):
        return await (await self.ask(what, **arguments)).approve()

    async def do_in_vain(self, what, /, **arguments):
        return await (await self.ask(what, **arguments)).approve_in_vain()

    async def refusal(self, what, /, **arguments):
        """The error of a call that must get as far as neither the person nor a write."""
        asked, written = len(self.person.questions), len(self.wire.writes)
        call = self.begin(what, **arguments)
        await eventually(lambda: call.done() or len(self.person.questions) > asked)
        assert (len(self.person.questions), len(self.wire.writes)) == (asked, written)
        return error_of(await call)

    def status(self, approval_id):
        return self.begin("orders approval_status", approval_id=approval_id)

    def option(self, kind, strike):
        """The id of a NIFTY option that expires next week."""
        return self.kite.contracts("NIFTY", kind, strike)[1]

    def future(self, name):
        return self.kite.contracts(name, "FUT")[0]

    def position(self, instrument):
        """Its net quantity in Kite's positions, over every product."""
        held = self.rig.kite.call(lambda kite: list(kite.account.positions))
        return sum(it.quantity for it in held if it.instrument_id == instrument)

    def modify_in_kite(self, order_id, **fields):
        form = {name: str(value) for name, value in fields.items()}
        self.rig.kite.call(lambda kite: kite.desk.modify("regular", order_id, form))

    def cancel_in_kite(self, order_id):
        self.rig.kite.call(lambda kite: kite.desk.cancel("regular", order_id))

    async def in_time(self, condition):
        """`eventually`, with the clock running fast."""
        return await eventually(lambda: condition() or self.clock.advance(0.25))

    async def approve_in_time(self, asked):
        """What the assistant is then told, be it a result or an error."""
        asked.question.approve()
        await self.in_time(asked.call.done)
        return asked.call.result().content[0].text

    async def at_rest(self):
        """Wait until every approval has finished, and the person has been told of it."""
        trading = self.rig.core.trading
        entries = trading.journal.open_entries.values()
        await self.in_time(
            lambda: not trading.gate.active and all(it.is_announced for it in entries)
        )

    def titles(self):
        return [notice.title for notice in self.person.notices]

    async def notice(self, title):
        """The body of the one notification with that title, once it has come."""
        notices = self.person.notices
        (body,) = await eventually(lambda: [it.body for it in notices if it.title == title])
        return body

    def active_gtts(self):
        """The quantity of each."""
        gtts = [gtt for gtt in self.kite.gtts() if gtt["status"] == "active"]
        return [gtt["orders"][0]["quantity"] for gtt in gtts]

    def live_orders(self):
        ended = ("COMPLETE", "CANCELLED", "REJECTED")
        return [row for row in self.rig.orders() if not row["status"].startswith(ended)]
