"""The account at Kite, and all that happens to it without the app. Use it on Kite's thread."""

import contextlib
import json

from kite_desktop.practice.protocol import Refusal
from tests.safety.outside.book import Book, Order, Slot, sign


class Scene:
    def __init__(self, kite, dice):
        self.kite, self.dice = kite, dice
        self.focus = []  # chance favours these slots, since that is where things can go wrong
        catalog = kite.market.catalog
        future = catalog[kite.contracts("NIFTY", "FUT")[0]]
        money = round(kite.price(future.id), -2)

        def option(kind, strike):
            ids = kite.contracts("NIFTY", kind, strike)
            (same_expiry,) = (it for it in ids if catalog[it].expiry == future.expiry)
            return Slot(same_expiry, "NRML", future.lot)

        self.spreads = [
            (option("CE", money), option("CE", money + 200)),
            (option("PE", money), option("PE", money - 200)),
        ]
        self.slots = [
            Slot("NSE:INFY", "CNC", 10),
            Slot("NSE:SBIN", "MIS", 10),
            Slot(future.id, "NRML", future.lot),
            *(slot for spread in self.spreads for slot in spread),
        ]
        self._first_prices = {slot: kite.price(slot.instrument) for slot in self.slots}

    def set_up(self):
        kite = self.kite
        kite.set_cash(1e9)
        kite.clear_holdings()
        kite.set_holding("NSE:INFY", 40, 1400)
        self.restock()

    def restock(self):
        """Left to chance, an account soon holds only odds and ends."""
        self.kite.desk.to_hold.clear()
        self.focus = []
        for order in self.book.waiting:
            self._cancel(order)
        wanted = {slot: self.lots(slot) for slot in self.slots[:3]}
        for short, wing in self.spreads:
            wanted[wing] = wing.lot * self.dice.randint(0, 3)
            wanted[short] = -wanted[wing]
        wanted[self.slots[2]] *= self.dice.choice([0, 1, 1])
        for slot, quantity in wanted.items():
            if change := quantity - self.book.held[slot]:
                self._place(Order(slot, max(min(change, 20 * slot.lot), -20 * slot.lot), "market"))
        for _ in range(5):
            self.happen(Scene.set_stop)

    @property
    def book(self):
        return Book.at(self.kite, self.slots)

    def happen(self, event):
        with contextlib.suppress(Refusal):
            event(self)
        self.kite.commit()

    # Draws

    def slot(self):
        return self._pick(self.slots, lambda slot: slot)

    def open_slot(self):
        held = self.book.held
        return self._pick([slot for slot in self.slots if held[slot]], lambda slot: slot)

    def waiting(self, *kinds):
        return self._pick([it for it in self.book.waiting if it.kind in kinds], lambda it: it.slot)

    def lots(self, slot):
        """A signed quantity to trade."""
        side = 1 if slot.product == "CNC" else self.dice.choice([1, -1])
        return side * slot.lot * self.dice.randint(1, 4)

    def some_of(self, slot):
        """Mostly all that is held."""
        held = self.book.held[slot]
        part = sign(held) * slot.lot * self.dice.randint(1, abs(held) // slot.lot)
        return self.dice.choice([held, held, part])

    def order_terms(self, order):
        terms, side = self._terms(order), sign(order.quantity)
        if order.kind == "market":
            return terms | {"order_type": "MARKET"}
        if order.kind == "limit":
            return terms | {"order_type": "LIMIT", "price": self._away(order.slot, -side * 2)}
        trigger, price = (self._away(order.slot, side * percent) for percent in (3, 4))
        return terms | {"order_type": "SL", "trigger_price": trigger, "price": price}

    def gtt_terms(self, order):
        side = sign(order.quantity)
        return self._terms(order) | {
            "trigger_type": "single",
            "last_price": self.kite.price(order.slot.instrument),
            "trigger_value": self._away(order.slot, side * 4),
            "limit_price": self._away(order.slot, side * 5),
        }

    # What the person does in Kite

    def close(self):
        if slot := self.open_slot():
            self._place(Order(slot, -self.some_of(slot), "market"))

    def trade(self):
        slot = self.slot()
        self._place(Order(slot, self.lots(slot), "market"))

    def set_target(self):
        if slot := self.open_slot():
            self._place(Order(slot, -self.some_of(slot), "limit"))

    def set_stop(self):
        if not (slot := self.open_slot()):
            return
        held = self.book.held[slot]
        quantity = -sign(held) * min(abs(self.some_of(slot)), self.book.unprotected(slot))
        if quantity and (slot.product == "MIS" or self.dice.random() < 0.4):
            self._place(Order(slot, quantity, "stop"))
        elif quantity:
            terms = self.gtt_terms(Order(slot, quantity, "gtt"))
            order = {name: terms[name] for name in ("transaction_type", "quantity", "product")}
            triggers = [terms["trigger_value"]]
            self.kite.add_gtt(slot.instrument, triggers, price=terms["limit_price"], **order)

    def cancel(self):
        if order := self.waiting("limit", "stop", "gtt"):
            self._cancel(order)

    def resize(self):
        if not (order := self.waiting("limit", "stop", "gtt")):
            return
        quantity = abs(self.lots(order.slot))
        if order.kind != "gtt":
            self.kite.desk.modify("regular", order.id, {"quantity": str(quantity)})
            return
        gtt = self.kite.gtt_desk.find(int(order.id))
        orders = [row | {"quantity": quantity} for row in gtt["orders"]]
        form = {"condition": json.dumps(gtt["condition"]), "orders": json.dumps(orders)}
        self.kite.gtt_desk.modify(gtt["id"], form | {"type": gtt["type"]})

    # What the market does

    def fill(self):
        if order := self.waiting("limit"):
            lots = abs(order.quantity) // order.slot.lot
            self.kite.fill_order(order.id, order.slot.lot * self.dice.choice([1, lots]))

    def reject_late(self):
        order = self.waiting("limit", "stop")
        if order and not (live := self.kite.desk.find(order.id)).latest.filled:
            self.kite.desk.exchange.record(live, "REJECTED", message="Rejected by the exchange.")

    def reject_next(self):
        self.kite.reject_next_order(self.slot().instrument)

    def dry_up(self):
        """The next order rests, even at the market."""
        self.kite.hold_next_order(self.slot().instrument)

    def jump(self):
        slot = self.slot()
        price = self._first_prices[slot] * self.dice.uniform(0.94, 1.06)
        self.kite.pin_price(slot.instrument, round(price))

    def fire_stop(self):
        if stop := self.waiting("stop", "gtt"):
            if stop.kind == "gtt":
                (trigger,) = self.kite.gtt_desk.find(int(stop.id))["condition"]["trigger_values"]
            else:
                trigger = self.kite.desk.find(stop.id).ticket.trigger_price
            self.kite.pin_price(stop.slot.instrument, trigger)

    def _pick(self, choices, slot_of):
        weights = [6 if slot_of(it) in self.focus else 1 for it in choices]
        return self.dice.choices(choices, weights)[0] if choices else None

    def _cancel(self, order):
        if order.kind == "gtt":
            self.kite.gtt_desk.delete(int(order.id))
        else:
            self.kite.desk.cancel("regular", order.id)

    def _place(self, order):
        self.kite.place_order(**self.order_terms(order))

    def _away(self, slot, percent):
        return round(self.kite.price(slot.instrument) * (1 + percent / 100))

    def _terms(self, order):
        return {
            "exchange": order.slot.instrument.partition(":")[0],
            "tradingsymbol": order.slot.symbol,
            "transaction_type": "BUY" if order.quantity > 0 else "SELL",
            "quantity": abs(order.quantity),
            "product": order.slot.product,
        }


EVENTS = {
    Scene.close: 6,
    Scene.trade: 2,
    Scene.set_target: 1,
    Scene.set_stop: 5,
    Scene.cancel: 4,
    Scene.resize: 2,
    Scene.fill: 5,
    Scene.reject_late: 1,
    Scene.reject_next: 1,
    Scene.dry_up: 2,
    Scene.jump: 2,
    Scene.fire_stop: 3,
}
