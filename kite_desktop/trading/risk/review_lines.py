"""The part of a review that comes from the market and the account rather than from the request."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from kite_desktop.broker.models.order import Order
from kite_desktop.broker.timestamps import parse_timestamp
from kite_desktop.finance.payoff import OptionLeg, Payoff, payoff
from kite_desktop.finance.rupees import exact, grouped, price, rupees
from kite_desktop.trading.proposals.base import Proposal
from kite_desktop.trading.proposals.basket import Basket
from kite_desktop.trading.review.review import Line
from kite_desktop.trading.risk.exposure import Amount, Exposure, combine, total_of
from kite_desktop.trading.risk.inputs import RiskInputs

_FAR_FROM_MARKET = Decimal("0.05")
_FAR_FOR_AN_OPTION = Decimal("0.25")


@dataclass(frozen=True)
class Context:
    """The labels depend on the proposal alone, so that lines don't jump about as facts arrive."""

    proposal: Proposal
    facts: RiskInputs
    exposure: Exposure
    is_settled: bool

    def lines(self) -> tuple[Line, ...]:
        if not (orders := self.proposal.orders):
            return ()
        if isinstance(self.proposal, Basket):
            return self._basket_lines()
        lines = [self._value(), self._margin("Margin", self._margin_needed()), self._charges()]
        if len({order.instrument_id for order in orders}) == 1:
            lines.insert(0, self._last_price(orders[0]))
        if len(orders) == 1:
            lines.append(self._afterwards(orders[0]))
        return tuple(lines)

    def warnings(self) -> tuple[str, ...]:
        orders = () if self.proposal.waits_on_trigger else self.proposal.orders
        warnings = [warning for order in orders if (warning := self._distance(order))]
        needed, funds = self._margin_needed(), self._funds()
        is_new = orders and not self.proposal.replaces and self.exposure.adds_exposure
        if is_new and needed and funds is not None and needed > funds:
            warnings.append(
                f"It needs {rupees(needed)} of margin, and {rupees(funds)} is available."
            )
        return (*warnings, *self._spoiled_exits())

    def payoff(self) -> Payoff | None:
        """For a basket of options on one underlying and expiry, once each has a price."""
        if not self.has_payoff:
            return None
        legs = []
        for order in self.proposal.orders:
            found = self.facts.listings.find(order.exchange, order.tradingsymbol)
            units, premium = self._units(order), self._expected_price(order)
            if not (found and found.strike and units and premium):
                return None
            kind: Literal["CE", "PE"] = "CE" if found.instrument_type == "CE" else "PE"
            legs.append(OptionLeg(kind, found.strike, units, premium))
        return payoff(legs)

    @property
    def has_payoff(self) -> bool:
        if not isinstance(self.proposal, Basket):
            return False
        found = [leg.instrument for leg in self.proposal.legs]
        series = {(it.name, it.expiry) if it and it.is_option else None for it in found}
        return len(series) == 1 and None not in series

    def _basket_lines(self) -> tuple[Line, ...]:
        margins = self.facts.basket_margins or {}
        lines = [
            self._net_premium(),
            self._amount("Initial margin", total_of(margins.get("initial")), "before hedging"),
            self._margin("Final margin", self._margin_needed()),
            self._value(),
            self._charges(),
        ]
        if self.has_payoff:
            labels, texts = ("Max profit", "Max loss", "Break-even"), [self._missing] * 3
            if result := self.payoff():
                limits = (result.max_profit, result.max_loss)
                texts = ["Unlimited" if each is None else rupees(each) for each in limits]
                texts.append(" and ".join(map(grouped, result.break_evens)) or "None")
            note = "these legs alone" if result and any(self.exposure.exits) else None
            lines += [Line(*each, note=note) for each in zip(labels, texts, strict=True)]
        return tuple(lines)

    def _last_price(self, order: Order) -> Line:
        last = self.facts.last_price(order)
        if not last:
            text = "Not on Kite's free plan" if self.facts.is_free_plan else self._missing
            return Line("Last price", text)
        source = "Kite's margin for delivery" if last.source == "margin" else "your portfolio"
        note = f"from {source}; not live"
        if last.source == "quote":
            quote = self.facts.quotes[order.instrument_id]
            if not (at := parse_timestamp(quote.get("last_trade_time") or quote.get("timestamp"))):
                note = "time unknown"
            elif at.date() == self.facts.listings.today:
                note = f"at {at:%H:%M:%S} IST"
            else:
                note = f"on {at.day} {at:%b} at {at:%H:%M} IST"
        return Line("Last price", price(last.value), note=note)

    def _value(self) -> Line:
        value = self.exposure.value if self.is_settled else None
        return self._amount("Value", value, "an estimate" if self.exposure.is_estimate else None)

    def _margin(self, label: str, needed: Amount) -> Line:
        funds = self._funds()
        return self._amount(label, needed, None if funds is None else f"{rupees(funds)} available")

    def _charges(self) -> Line:
        charges = [total_of(row.get("charges")) for row in self.facts.order_margins or [{}]]
        return self._amount("Charges", combine(charges, self.proposal))

    def _afterwards(self, order: Order) -> Line:
        label = "Shares after" if order.is_delivery else "Position after"
        if not self.facts.portfolio:
            return Line(label, self._missing)
        held = self.facts.portfolio.book.held(order)
        after = held + order.signed_quantity
        return Line(label, _position(after), note=f"{_position(held).lower()} now")

    def _net_premium(self) -> Line:
        flows = []
        for order in self.proposal.orders:
            units, each = self._units(order), self._expected_price(order)
            flows.append(units * each if units and each else None)
        is_options = isinstance(self.proposal, Basket) and all(
            leg.instrument and leg.instrument.is_option for leg in self.proposal.legs
        )
        label, paid = "Net premium" if is_options else "Net amount", combine(flows, self.proposal)
        if paid is None:
            return Line(label, self._missing)
        return Line(label, rupees(abs(paid)), note="you pay" if paid > 0 else "you receive")

    def _distance(self, order: Order) -> str | None:
        last = self.facts.last_price(order)
        if not (last and order.limit):
            return None
        found = self.facts.listings.find(order.exchange, order.tradingsymbol)
        far = _FAR_FOR_AN_OPTION if found and found.is_option else _FAR_FROM_MARKET
        if abs(gap := order.limit / last.value - 1) <= far:
            return None
        return (
            f"{price(order.limit)} is {abs(gap):.0%} {'above' if gap > 0 else 'below'} "
            f"{order.tradingsymbol}'s last price of {price(last.value)}."
        )

    def _spoiled_exits(self) -> Iterator[str]:
        """Orders that look like exits, and are not."""
        if not self.facts.portfolio:
            return
        book = self.facts.portfolio.book
        spoiled = {
            order.instrument_id: order
            for order, is_exit in zip(self.proposal.orders, self.exposure.exits, strict=True)
            if not (is_exit or order.opens_cover)
            and 0 < order.quantity <= book.held(order) * (-1 if order.is_buy else 1)
        }
        for order in spoiled.values():
            if book.reduces(order) and book.uncovers_a_short(order):
                yield f"Closing {order.tradingsymbol} may leave a short position without its cover."
            elif book.reduces(order) and not book.is_pure_exit(order):
                yield (
                    f"Kite's lists leave it unclear how many {order.tradingsymbol} are left after "
                    "today's sales, so this does not count as an exit."
                )
            else:
                yield (
                    f"Other orders already close some or all of {order.tradingsymbol}. "
                    "Together with this one, they are for more than you hold."
                )

    def _margin_needed(self) -> Amount:
        if self.facts.basket_margins:
            return total_of(self.facts.basket_margins.get("final"))
        return combine([total_of(row) for row in self.facts.order_margins or [{}]], self.proposal)

    def _funds(self) -> Amount:
        funds = self.facts.funds or {}
        is_commodity = all(order.exchange == "MCX" for order in self.proposal.orders)
        # An account with a single ledger lists a commodity segment too, with nothing in it.
        commodity = funds.get("commodity") or {}
        separate = is_commodity and commodity.get("enabled") and commodity.get("net")
        net = (funds.get("commodity" if separate else "equity") or {}).get("net")
        return None if net is None else exact(net)

    def _units(self, order: Order) -> int | None:
        multiplier = self.facts.multiplier(order)
        return order.signed_quantity * multiplier if multiplier else None

    def _expected_price(self, order: Order) -> Amount:
        last = self.facts.last_price(order)
        return order.limit or (last.value if last else None)

    def _amount(self, label: str, amount: Amount, note: str | None = None) -> Line:
        if amount is None:
            return Line(label, self._missing)
        return Line(label, rupees(amount), note=note)

    @property
    def _missing(self) -> str:
        return "Unknown" if self.is_settled else "…"


def _position(quantity: int) -> str:
    return "None" if not quantity else grouped(abs(quantity)) + (" short" if quantity < 0 else "")
