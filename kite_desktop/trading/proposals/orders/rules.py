"""Kite's order rules, as one table that every order is checked against before its dialog.

A confirmed rule refuses the order. An unconfirmed one only warns, and leaves the answer to Kite.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal, Self

from kite_desktop.broker.models.order import CASH_EXCHANGES, LIMIT_TYPES, STOP_TYPES, Order
from kite_desktop.broker.writes import Fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.catalog.search.aliases import TRADED_INDICES
from kite_desktop.trading.proposals.validation import Validator

AUTOMATIC_PROTECTION = Decimal(-1)  # Kite chooses how far a market order may slip
MOST_SLICES = 10  # that autoslice makes of one order

Source = Literal["order", "modification", "alert", "single GTT", "two-leg GTT"]

_INDEX_NAMES = frozenset(it.underlying for it in TRADED_INDICES)


def largest_slice(instrument: Instrument | None) -> int | None:
    """The most that one order may be for, in whole lots. None if the catalog sets no limit."""
    if not instrument:
        return None
    limits = filter(None, (instrument.freeze_quantity, instrument.max_order_quantity))
    return _in_whole_lots(min(limits, default=0), instrument) or None


def _in_whole_lots(quantity: int, instrument: Instrument) -> int:
    return quantity - quantity % (instrument.lot_size or 1)


@dataclass(frozen=True)
class _Terms(Order):
    """An order with everything that a rule can ask about. An unused number is 0."""

    instrument: Instrument | None = None
    source: Source = "order"
    validity: str = "DAY"
    validity_ttl: int = 0
    disclosed_quantity: int = 0
    iceberg_legs: int = 0
    iceberg_quantity: int = 0
    auction_number: str = ""
    autoslice: bool = False

    @classmethod
    def of(cls, row: Mapping[str, Any], instrument: Instrument | None, source: Source) -> Self:
        counts = ("validity_ttl", "disclosed_quantity", "iceberg_legs", "iceberg_quantity")
        more: dict[str, Any] = {name: int(row.get(name) or 0) for name in counts}
        more |= {name: row[name] for name in ("validity", "auction_number") if row.get(name)}
        more["autoslice"] = bool(row.get("autoslice"))
        return replace(cls.from_fields(row), instrument=instrument, source=source, **more)

    @property
    def is_share(self) -> bool:
        return self.exchange in CASH_EXCHANGES

    @property
    def is_index_option(self) -> bool:
        listed = self.instrument
        return bool(listed and listed.is_option and listed.name in _INDEX_NAMES)

    @property
    def largest(self) -> int:
        return largest_slice(self.instrument) or 0

    @property
    def most_in_slices(self) -> int:
        return self.largest * MOST_SLICES

    @property
    def is_oversized(self) -> bool:
        """Whether it, or an iceberg's leg, is too large to be one order at the exchange."""
        return 0 < self.largest < (self.iceberg_quantity or self.quantity)

    @property
    def is_sliceable(self) -> bool:
        """Kite slices at the freeze quantity, which is no help where another limit is lower."""
        listed = self.instrument
        at_freeze = listed and _in_whole_lots(listed.freeze_quantity or 0, listed) == self.largest
        return bool(at_freeze and self.source == "order" and self.variety != "iceberg")

    @property
    def is_small_for_iceberg(self) -> bool:
        if self.is_share:
            return bool(self.limit and self.limit * self.quantity < 100_000)
        return bool(self.instrument and self.quantity < 5 * (self.instrument.lot_size or 0))

    @property
    def is_outside_circuit(self) -> bool:
        """An option's band follows its price through the day, so the morning's says nothing."""
        listed = self.instrument
        is_for_today = self.source in ("order", "modification") and self.variety != "amo"
        if not (listed and self.limit and is_for_today) or listed.is_option:
            return False
        lower, upper = listed.lower_circuit_limit, listed.upper_circuit_limit
        return bool(lower and upper and not lower <= self.limit <= upper)

    @property
    def stop_gap(self) -> Decimal:
        """How far an SL order's limit is above its trigger."""
        if self.order_type == "SL" and self.price and self.trigger_price:
            return self.price - self.trigger_price
        return Decimal(0)


@dataclass(frozen=True)
class _Rule:
    text: str  # formatted with the order as `it`
    is_broken_by: Callable[[_Terms], object]
    basis: Literal["confirmed", "catalog", "unconfirmed"] = "confirmed"


_RULES = (
    # Products
    _Rule(
        "product: on {it.exchange}, use CNC, MIS or MTF",
        lambda it: it.is_share and it.product == "NRML" and it.instrument,
    ),
    _Rule(
        "product: on {it.exchange}, use CNC, MIS or MTF; "
        "a future or option needs its exchange, such as NFO",
        lambda it: it.is_share and it.product == "NRML" and not it.instrument,
    ),
    _Rule(
        "product: on {it.exchange}, use NRML or MIS",
        lambda it: not it.is_share and it.product not in ("NRML", "MIS"),
    ),
    _Rule(
        "MTF on BSE",
        lambda it: (it.exchange, it.product) == ("BSE", "MTF") and "GTT" not in it.source,
        "unconfirmed",
    ),
    _Rule(
        "{it.product} on a trade-to-trade share",
        lambda it: it.tradingsymbol.endswith(("-BE", "-BZ")) and it.product in ("MIS", "MTF"),
        "unconfirmed",
    ),
    # Order types and their prices
    _Rule(
        "price: {it.order_type} needs one",
        lambda it: it.order_type in LIMIT_TYPES and not it.price and "GTT" not in it.source,
    ),
    _Rule(
        "price: {it.order_type} takes none; use LIMIT or SL to set one",
        lambda it: it.order_type not in LIMIT_TYPES and it.price,
    ),
    _Rule(
        "trigger_price: {it.order_type} needs one",
        lambda it: it.order_type in STOP_TYPES and not it.trigger_price,
    ),
    _Rule(
        "trigger_price: {it.order_type} takes none; use SL or SL-M",
        lambda it: it.order_type not in STOP_TYPES and it.variety != "co" and it.trigger_price,
    ),
    _Rule(
        "trigger_price: on a BUY it can't be above the price",
        lambda it: it.is_buy and it.stop_gap < 0,
    ),
    _Rule(
        "trigger_price: on a SELL it can't be below the price",
        lambda it: not it.is_buy and it.stop_gap > 0,
    ),
    _Rule(
        "SL-M on an index option; SL is the usual stop",
        lambda it: it.order_type == "SL-M" and it.is_index_option,
        "unconfirmed",
    ),
    _Rule(
        "SL-M on BSE; SL is the usual stop",
        lambda it: it.order_type == "SL-M" and it.exchange == "BSE",
        "unconfirmed",
    ),
    _Rule(
        "a price outside this morning's circuit limits of "
        "₹{it.instrument.lower_circuit_limit} to ₹{it.instrument.upper_circuit_limit}",
        lambda it: it.is_outside_circuit,
        "unconfirmed",  # the exchange can widen them during the day
    ),
    # Validity
    _Rule(
        "validity TTL and validity_ttl go together",
        lambda it: (it.validity == "TTL") != bool(it.validity_ttl),
    ),
    _Rule(
        "validity: MCX takes no IOC orders; use DAY",
        lambda it: (it.exchange, it.validity) == ("MCX", "IOC"),
    ),
    _Rule("a validity of over 120 minutes", lambda it: it.validity_ttl > 120, "unconfirmed"),
    # Size
    _Rule(
        "disclosed_quantity: can't be more than the quantity",
        lambda it: it.disclosed_quantity > it.quantity,
    ),
    _Rule(
        "quantity {it.quantity} is above the exchange's freeze quantity: "
        "use at most {it.largest}, or set autoslice to true",
        lambda it: (
            it.is_oversized
            and it.is_sliceable
            and not it.autoslice
            and it.quantity <= it.most_in_slices
        ),
        "catalog",
    ),
    _Rule(
        "quantity {it.quantity} is more than autoslice can send, which is "
        f"{MOST_SLICES} slices of {{it.largest}}: "
        "use at most {it.most_in_slices}, and place the rest separately",
        lambda it: it.is_sliceable and 0 < it.most_in_slices < it.quantity,
        "catalog",
    ),
    _Rule(
        "quantity {it.quantity} is above the most that the exchange takes in one order: "
        "use at most {it.largest}, and place the rest separately",
        lambda it: it.is_oversized and not it.is_sliceable and not it.iceberg_quantity,
        "catalog",
    ),
    _Rule(
        "iceberg_quantity {it.iceberg_quantity} is above the most that the exchange takes in one "
        "order: use at most {it.largest}",
        lambda it: it.is_oversized and it.iceberg_quantity,
        "catalog",
    ),
    # After-market orders
    _Rule(
        "validity: an after-market order is DAY or IOC",
        lambda it: (it.variety, it.validity) == ("amo", "TTL"),
    ),
    _Rule(
        "MTF as an after-market order",
        lambda it: (it.variety, it.product) == ("amo", "MTF"),
        "unconfirmed",
    ),
    _Rule(
        "an after-market MARKET order on an index option",
        lambda it: (it.variety, it.order_type) == ("amo", "MARKET") and it.is_index_option,
        "unconfirmed",
    ),
    # Cover orders
    _Rule(
        "trigger_price: a cover order needs its stop",
        lambda it: it.variety == "co" and not it.trigger_price,
    ),
    _Rule("product: a cover order is MIS", lambda it: it.variety == "co" and it.product != "MIS"),
    _Rule(
        "order_type: a cover order is MARKET or LIMIT",
        lambda it: it.variety == "co" and it.order_type in STOP_TYPES,
    ),
    _Rule(
        "variety: cover orders are only for NSE shares; on {it.exchange}, use a regular order "
        "and a stop",
        lambda it: it.variety == "co" and it.exchange != "NSE",
    ),
    _Rule("validity: a cover order is DAY", lambda it: it.variety == "co" and it.validity != "DAY"),
    # Icebergs
    _Rule(
        "variety iceberg and iceberg_legs go together",
        lambda it: (it.variety == "iceberg") != bool(it.iceberg_legs),
    ),
    _Rule(
        "variety iceberg and iceberg_quantity go together",
        lambda it: (it.variety == "iceberg") != bool(it.iceberg_quantity),
    ),
    _Rule(
        "variety: {it.exchange} takes no iceberg orders; use a regular order",
        lambda it: it.variety == "iceberg" and it.exchange in ("MCX", "NCO", "BCD"),
    ),
    _Rule("iceberg_legs: use 2 to 50", lambda it: it.iceberg_legs == 1 or it.iceberg_legs > 50),
    _Rule(
        "quantity: an iceberg is for at least ₹1 lakh of shares, or 5 lots; use a regular order",
        lambda it: it.variety == "iceberg" and it.is_small_for_iceberg,
    ),
    _Rule(
        "{it.iceberg_legs} legs of {it.iceberg_quantity} for a quantity of {it.quantity}",
        lambda it: it.iceberg_quantity * (it.iceberg_legs - 1) >= it.quantity > 0,
        "unconfirmed",
    ),
    # Auctions
    _Rule(
        "variety auction and auction_number go together",
        lambda it: (it.variety == "auction") != bool(it.auction_number),
    ),
    _Rule(
        "variety: an auction order is a CNC SELL at a LIMIT, for the DAY",
        lambda it: (
            it.variety == "auction"
            and (it.product, it.is_buy, it.order_type, it.validity)
            != ("CNC", False, "LIMIT", "DAY")
        ),
    ),
    # GTTs
    _Rule(
        "product: there is no GTT for MIS; use a stop order",
        lambda it: "GTT" in it.source and it.product == "MIS",
    ),
    _Rule(
        "product: an MTF GTT is only for NSE",
        lambda it: "GTT" in it.source and (it.exchange, it.product) == ("BSE", "MTF"),
    ),
    _Rule(
        "trigger_type: a two-leg GTT that buys is only for futures and options; use single GTTs",
        lambda it: it.source == "two-leg GTT" and it.is_buy and it.is_share,
    ),
)


def check_order(
    validator: Validator, fields: Fields, instrument: Instrument | None, source: Source = "order"
) -> None:
    """Check a new order, as it will be sent."""
    _report(validator, _broken(_Terms.of(dict(fields), instrument, source)))


def check_gtt(validator: Validator, orders: Iterable[Order], instrument: Instrument | None) -> None:
    """Check the one or two orders of a GTT."""
    rows = [vars(order) | {"quantity": order.quantity or 0} for order in orders]
    source: Source = "two-leg GTT" if len(rows) == 2 else "single GTT"
    broken = [_broken(_Terms.of(row, instrument, source)) for row in rows]
    _report(validator, {text: rule for each in broken for text, rule in each.items()})


def check_modification(
    validator: Validator, latest: Mapping[str, Any], fields: Fields, instrument: Instrument | None
) -> None:
    """Check what a change to a live order would newly break. Kite has accepted the rest."""
    before = _Terms.of(latest, instrument, "modification")
    # A row keeps prices that its type no longer uses. A cover order's stop stays unless it is sent.
    cover_stop = before.trigger_price if before.variety == "co" else None
    trigger = before.trigger_price if before.order_type in STOP_TYPES else cover_stop
    accepted = _broken(replace(before, price=before.limit, trigger_price=trigger))

    changes = {"price": None, "trigger_price": cover_stop} | dict(fields)
    if "validity" in changes:
        changes.setdefault("validity_ttl", None)
    after = _broken(_Terms.of({**latest, **changes}, instrument, "modification"))
    _report(validator, {text: rule for text, rule in after.items() if text not in accepted})


def _broken(order: _Terms) -> dict[str, _Rule]:
    return {rule.text.format(it=order): rule for rule in _RULES if rule.is_broken_by(order)}


def _report(validator: Validator, broken: Mapping[str, _Rule]) -> None:
    for text, rule in broken.items():
        match rule.basis:
            case "confirmed":
                validator.faults.append(text)
            case "catalog":
                validator.fault_if_catalog_current(text)
            case "unconfirmed":
                validator.warnings.append(f"Kite may refuse {text}.")
