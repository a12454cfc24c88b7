"""What an assistant asks for. Each kind returns None if the account has nothing for it."""

from dataclasses import dataclass, field

from tests.safety.outside.book import Order, sign


@dataclass
class Request:
    tool: str
    arguments: dict
    legs: dict[Order, dict] = field(default_factory=dict)  # each with the terms to be sent
    removes: Order | None = None

    @property
    def slots(self):
        return [order.slot for order in (*self.legs, self.removes) if order]

    @property
    def keeps_stops(self):
        return self.arguments.get("keep_stops", False)


def exit_at_market(scene):
    if slot := scene.open_slot():
        return _orders(scene, Order(slot, -scene.some_of(slot), "market"))
    return None


def exit_keeping_stops(scene):
    if request := exit_at_market(scene):
        request.arguments["keep_stops"] = True
    return request


def exit_at_a_price(scene):
    if slot := scene.open_slot():
        return _orders(scene, Order(slot, -scene.some_of(slot), "limit"))
    return None


def exit_several(scene):
    kinds = scene.dice.choice([("NRML",), ("NRML", "MIS", "CNC")])
    held = [(slot, quantity) for slot, quantity in scene.book.held.items() if quantity]
    legs = [Order(slot, -quantity, "market") for slot, quantity in held if slot.product in kinds]
    return _orders(scene, *legs) if legs else None


def plan_an_exit(scene):
    if not (request := scene.dice.choice([exit_several, exit_at_market])(scene)):
        return None
    whole = [Order(slot, -scene.book.held[slot], "market") for slot in request.slots]
    arguments = {"mode": "exit", "instruments": [slot.instrument for slot in request.slots]}
    return Request("plan", arguments, {order: scene.order_terms(order) for order in whole})


def enter(scene):
    slot = scene.slot()
    return _orders(scene, Order(slot, scene.lots(slot), scene.dice.choice(["market", "limit"])))


def enter_with_a_stop(scene):
    ((entry, _),) = enter(scene).legs.items()
    return _orders(scene, entry, Order(entry.slot, -entry.quantity, "stop"))


def sell_a_spread(scene):
    short, wing = scene.dice.choice(scene.spreads)
    quantity = abs(scene.lots(short))
    how = scene.dice.choice(["market", "market", "limit"])
    return _orders(scene, Order(short, -quantity, "market"), Order(wing, quantity, how))


def any_basket(scene):
    slots = dict.fromkeys(scene.slot() for _ in range(4))
    kinds = ["market", "market", "limit"]
    return _orders(scene, *(Order(it, scene.lots(it), scene.dice.choice(kinds)) for it in slots))


def protect_by_order(scene):
    if slot := scene.open_slot():
        return _orders(scene, Order(slot, -scene.some_of(slot), "stop"))
    return None


def protect_by_gtt(scene):
    if (slot := scene.open_slot()) and slot.product != "MIS":
        order = Order(slot, -scene.some_of(slot), "gtt")
        terms = scene.gtt_terms(order)
        return Request("gtt", {"mode": "place", **terms}, {order: terms})
    return None


def cancel(scene):
    if order := scene.waiting("limit", "stop"):
        return Request("orders", {"mode": "cancel", "order_id": order.id}, removes=order)
    return None


def delete_gtt(scene):
    if gtt := scene.waiting("gtt"):
        return Request("gtt", {"mode": "delete", "trigger_id": int(gtt.id)}, removes=gtt)
    return None


def resize_order(scene):
    if not (old := scene.waiting("limit", "stop")):
        return None
    new = old._replace(quantity=sign(old.quantity) * abs(scene.lots(old.slot)))
    terms = {"order_id": old.id, "quantity": abs(new.quantity)}
    return Request("orders", {"mode": "modify", **terms}, {new: terms})


def move_to_market(scene):
    if not (old := scene.waiting("limit", "stop")):
        return None
    terms = {"order_id": old.id, "order_type": "MARKET"}
    return Request("orders", {"mode": "modify", **terms}, {old._replace(kind="market"): terms})


def resize_gtt(scene):
    if not (old := scene.waiting("gtt")):
        return None
    new = old._replace(quantity=sign(old.quantity) * abs(scene.lots(old.slot)))
    terms = scene.gtt_terms(new)
    return Request("gtt", {"mode": "modify", "trigger_id": int(old.id), **terms}, {new: terms})


WEIGHTS = {
    exit_at_market: 8,
    exit_keeping_stops: 1,
    exit_at_a_price: 2,
    exit_several: 2,
    plan_an_exit: 3,
    enter: 2,
    enter_with_a_stop: 4,
    sell_a_spread: 4,
    any_basket: 2,
    protect_by_order: 2,
    protect_by_gtt: 2,
    cancel: 2,
    delete_gtt: 1,
    resize_order: 1,
    move_to_market: 1,
    resize_gtt: 1,
}


def _orders(scene, *orders):
    legs = {order: scene.order_terms(order) for order in orders}
    if len(legs) == 1:
        return Request("orders", {"mode": "place", **legs[orders[0]]}, legs)
    shuffled = scene.dice.sample(list(legs.values()), len(legs))
    return Request("orders", {"mode": "basket", "legs": shuffled}, legs)
