"""The simulated broker as a whole."""

import copy
import json
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from kite_desktop.base.clock import IST, Clock
from kite_desktop.practice.account import holdings, settlement, storage
from kite_desktop.practice.account.depository import Depository
from kite_desktop.practice.account.sessions import Sessions
from kite_desktop.practice.account.state import Account, Holding, Position, Ticket
from kite_desktop.practice.limits import Limiter
from kite_desktop.practice.market.catalog import Catalog, shared_catalog
from kite_desktop.practice.market.prices import CLOSE, Market
from kite_desktop.practice.options import Options
from kite_desktop.practice.orders import rows
from kite_desktop.practice.orders.alerts import Alerts
from kite_desktop.practice.orders.desk import OrderDesk
from kite_desktop.practice.orders.gtts import Gtts
from kite_desktop.practice.protocol import Row, read

OPENING_CASH = 1_000_000.0


class Kite:
    """The account and its market. Instruments are named by id, such as "NSE:INFY".

    Nothing runs between requests: `catch_up` applies whatever the time that has passed implies.
    """

    def __init__(self, options: Options, clock: Clock) -> None:
        self.options = options
        self.clock = clock
        now = clock.now()
        saved = storage.load(options.state_file) if options.state_file else None
        self.account = saved or _new_account(options, now.date())
        self.market = Market(self._catalog(), now, options.moving_prices)
        self.sessions = Sessions(self.account, self.market)
        self.desk = OrderDesk(self.account, self.market, lambda: self.options)
        self.gtt_desk = Gtts(self.account, self.market, self.desk)
        self.alert_desk = Alerts(self.account, self.market, self.desk)
        self.depository = Depository(self.account, self.market)
        self.limiter = Limiter()
        self.replies: dict[str, bytes] = {}
        """Answers to reads, good until the market ticks or anything changes."""

    def catch_up(self) -> None:
        now = self.clock.now().replace(microsecond=0)
        new_day = now.date() > self.account.day
        if now == self.market.now and not new_day:
            return
        self.replies.clear()
        if new_day:
            self._begin_day(now)
        self.market.move_to(now)
        if self._react() or new_day:
            self.commit()

    def commit(self) -> None:
        """Follow any change through, and save it."""
        self._react()
        self.replies.clear()
        if self.options.state_file:
            storage.save(self.options.state_file, self.account)

    # Looking at the account

    def orders(self) -> list[Row]:
        catalog, user_id = self.market.catalog, self.options.user_id
        return [rows.current(catalog, one, user_id) for one in self.account.orders.values()]

    def gtts(self) -> list[Row]:
        return copy.deepcopy(self.gtt_desk.listed())

    def alerts(self) -> list[Row]:
        return copy.deepcopy(list(self.account.alerts.values()))

    def price(self, instrument: str) -> float:
        return self.market.last(self.market.catalog[instrument])

    def contracts(self, name: str, kind: str, strike: float = 0) -> list[str]:
        """The ids of an underlying's "FUT", "CE" or "PE" contracts, nearest expiry first."""
        wanted = (name, kind, strike)
        return [one.id for one in self.market.catalog if (one.name, one.kind, one.strike) == wanted]

    # Setting a scene

    def set_options(self, **changes: Any) -> None:
        """The sizes of the catalog and of the holdings are fixed at the start."""
        self.options = replace(self.options, **changes)
        self.market.moving = self.options.moving_prices

    def pin_price(self, instrument: str, price: float) -> None:
        """Hold a price still. Contracts on it follow, and orders, GTTs and alerts react."""
        self.market.pins[self.market.catalog[instrument].id] = float(price)
        self._react()

    def place_order(self, **fields: object) -> str:
        """Place an order as if from Kite's own app, and return its id."""
        return str(self.desk.place(read(Ticket, {"market_protection": -1} | fields))["order_id"])

    def fill_order(self, order_id: str, quantity: int | None = None) -> None:
        """Fill so much of a live order at its own price, or all that is left of it."""
        order = self.desk.find(order_id)
        quantity = quantity or order.pending
        if not order.is_live or not 0 < quantity <= order.pending:
            raise ValueError(f"Order {order_id} does not have {quantity} left to fill")
        price = order.ticket.price or self.price(order.ticket.instrument_id)
        self.desk.exchange.fill(order, quantity, price)

    def reject_next_order(self, instrument: str, reason: str = "Rejected by the exchange.") -> None:
        """The order gets an id, and then the status REJECTED."""
        self.desk.to_reject[instrument] = reason

    def hold_next_order(self, instrument: str) -> None:
        """The order stays OPEN at any price, until `fill_order` or a cancellation."""
        self.desk.to_hold.add(instrument)

    def add_gtt(
        self, instrument: str, triggers: list[float], trailing_points: float = 0, **order: object
    ) -> int:
        """A GTT as if from Kite's own app: by default, to sell one CNC share at each trigger.

        A trailing one is marked as such, though its trigger stays where it is.
        """
        exchange, _, symbol = instrument.partition(":")
        where = {"exchange": exchange, "tradingsymbol": symbol}
        sale = {"transaction_type": "SELL", "quantity": 1, "product": "CNC", "order_type": "LIMIT"}
        condition = where | {"trigger_values": triggers, "last_price": self.price(instrument)}
        form = {
            "type": "single" if len(triggers) == 1 else "two-leg",
            "condition": json.dumps(condition),
            "orders": json.dumps([{**where, **sale, "price": at, **order} for at in triggers]),
        }
        gtt = self.gtt_desk.find(self.gtt_desk.create(form, self.options.user_id)["trigger_id"])
        if trailing_points:
            gtt["type"] = f"trailing-{gtt['type']}"
            gtt["condition"]["trailing_points"] = [trailing_points]
        return int(gtt["id"])

    def add_alert(self, **form: str) -> str:
        """An alert as if from Kite's own app, given the API's form fields. Returns its uuid."""
        return str(self.alert_desk.create(form, self.options.user_id)["uuid"])

    def set_cash(self, rupees: float) -> None:
        self.account.cash = rupees

    def clear_holdings(self) -> None:
        self.account.holdings.clear()

    def set_holding(self, share: str, quantity: int, average_price: float, **more: Any) -> None:
        """`more` takes `t1`, `pledged`, `mtf`, `mtf_price` and `discrepancy`."""
        listing = self.market.catalog[share].underlying
        self.account.holdings[listing] = Holding(quantity, average_price, **more)

    def set_position(
        self, instrument: str, product: str, quantity: int, price: float, overnight: bool = False
    ) -> None:
        """A negative quantity is short."""
        self.account.positions.remove(
            self.account.position(self.market.catalog[instrument].id, product)
        )
        position = Position(instrument, product)
        if overnight:
            position.overnight, position.overnight_price = quantity, price
        else:
            position.trade(quantity, price)
        self.account.positions.append(position)

    def revoke_tokens(self) -> None:
        self.account.tokens.clear()

    def _react(self) -> bool:
        return any([self.desk.exchange.match(), self.gtt_desk.fire(), self.alert_desk.fire()])

    def _begin_day(self, now: datetime) -> None:
        self.market.move_to(datetime.combine(self.account.day, CLOSE, IST))
        due = settlement.settle(self.account, self.market, now.date())
        self.market.catalog = self._catalog()
        self.market.move_to(now)
        self.gtt_desk.forget_old()
        for ticket in due:
            self.desk.release(ticket)

    def _catalog(self) -> Catalog:
        return shared_catalog(self.account.day, *self.account.catalog_size)


def _new_account(options: Options, today: date) -> Account:
    size = (options.instruments or 0, options.holdings or 0)
    held = holdings.opening_holdings(shared_catalog(today, *size), options.holdings)
    if options.untidy:
        held |= holdings.untidy_holdings()
    return Account(today, OPENING_CASH, held, size)
