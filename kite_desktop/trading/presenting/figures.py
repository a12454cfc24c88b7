"""The figures in a review: prices, value, margin, charges and what would be held after."""

from dataclasses import dataclass
from typing import Literal

from kite_desktop.finance.payoff import OptionLeg, Payoff, payoff
from kite_desktop.finance.rupees import grouped, price, rupees
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line
from kite_desktop.trading.risk.effect import OrderEffect
from kite_desktop.trading.risk.exposure import Exposure
from kite_desktop.trading.risk.value import Amount, total


@dataclass(frozen=True)
class Figures:
    """The labels depend little on what Kite says, so that lines don't jump about as it answers."""

    proposal: Proposal
    exposure: Exposure
    is_settled: bool

    def lines(self) -> tuple[Line, ...]:
        if not (orders := self._asked_for):
            return ()
        if self.proposal.shape != "single":
            return (*self._basket_lines(), *self._loss_at_stops())
        lines = [self._value(), self._margin("Margin"), self._charges()]
        if len({each.order.instrument_id for each in orders}) == 1:
            lines.insert(0, self._last_price(orders[0].order.instrument_id))
        if len(orders) == 1:
            lines.append(self._afterwards(orders[0]))
        return (*lines, *self._loss_at_stops())

    def payoff(self) -> Payoff | None:
        """For a basket of options on one underlying and expiry, once each has a price."""
        if not self.has_payoff:
            return None
        legs = []
        for each in self._trades:
            found = self.exposure.snapshot.lookup.find(*each.slot[:2])
            units, premium = self._units(each), self._expected_price(each)
            if not (found and found.strike and units and premium):
                return None
            kind: Literal["CE", "PE"] = "CE" if found.instrument_type == "CE" else "PE"
            legs.append(OptionLeg(kind, found.strike, units, premium))
        return payoff(legs)

    @property
    def has_payoff(self) -> bool:
        contracts = {each.contract for each in self._trades}
        series = {(it.underlying, it.until) for it in contracts}
        are_options = all(it.is_option and it.underlying for it in contracts)
        return self.proposal.shape != "single" and are_options and len(series) == 1

    @property
    def _asked_for(self) -> list[OrderEffect]:
        return [each for at in self.proposal.asked_for for each in self.exposure.effects[at].orders]

    @property
    def _trades(self) -> list[OrderEffect]:
        return [each for each in self._asked_for if each.pending.is_on_the_market]

    def _basket_lines(self) -> list[Line]:
        basket = self.exposure.margins.basket
        lines = [self._value(), self._charges()]
        if self._trades:
            unhedged = basket.initial if basket else None
            initial = self._amount("Initial margin", unhedged, "before hedging")
            lines = [self._net_premium(), initial, self._margin("Final margin"), *lines]
        if self.has_payoff:
            labels, texts = ("Max profit", "Max loss", "Break-even"), [self._missing] * 3
            if result := self.payoff():
                limits = (result.max_profit, result.max_loss)
                texts = ["Unlimited" if each is None else rupees(each) for each in limits]
                texts.append(" and ".join(map(grouped, result.break_evens)) or "None")
            is_part = result and any(each.room or each.gets_out for each in self._trades)
            note = "these legs alone" if is_part else None
            lines += [Line(*each, note=note) for each in zip(labels, texts, strict=True)]
        return lines

    def _last_price(self, instrument_id: str) -> Line:
        snapshot = self.exposure.snapshot
        if not (last := snapshot.last_price(instrument_id)):
            text = "Not on Kite's free plan" if snapshot.is_free_plan else self._missing
            return Line("Last price", text)
        note = wording.PRICE_SOURCES[last.source]
        if last.source == "quote":
            quote = snapshot.quotes[instrument_id]
            if not (at := quote.last_trade_time or quote.timestamp):
                note = "time unknown"
            elif at.date() == snapshot.lookup.today:
                note = f"at {at:%H:%M:%S} IST"
            else:
                note = f"on {at.day} {at:%b} at {at:%H:%M} IST"
        return Line("Last price", price(last.value), note=note)

    def _value(self) -> Line:
        value = self.exposure.value if self.is_settled else None
        return self._amount("Value", value, "an estimate" if self.exposure.is_estimate else None)

    def _margin(self, label: str) -> Line:
        needed, funds = self.exposure.margin_needed, self.exposure.funds
        note = None if funds is None else f"{rupees(funds)} available"
        if needed is not None and needed <= 0:
            return Line(label, "No more than now", note=note)
        return self._amount(label, needed, note)

    def _charges(self) -> Line:
        return self._amount("Charges", self.exposure.charges)

    def _afterwards(self, each: OrderEffect) -> Line:
        label = "Shares after" if each.order.is_delivery else "Position after"
        if each.held is None:
            return Line(label, self._missing)
        after = wording.position(each.held + each.order.signed_quantity)
        return Line(label, wording.capitalised(after), note=f"{wording.position(each.held)} now")

    def _loss_at_stops(self) -> list[Line]:
        """From the last price, or from the entry's if the stop is for one of these steps."""
        stops = [each for each in self._asked_for if each.pending.is_stop and not each.opens]
        entries = {it.slot: self._expected_price(it) for it in self._trades if it.opens}
        losses = []
        for each in stops:
            last = self.exposure.snapshot.last_price(each.order.instrument_id)
            start, units = entries.get(each.slot) or (last and last.value), self._units(each)
            end = each.order.limit or each.pending.trigger
            losses.append((end - start) * units if start and end and units else None)
        label = "Loss if stopped"
        return [self._amount(label, total(losses), "a gap can skip a stop")] if stops else []

    def _net_premium(self) -> Line:
        flows = []
        for each in self._trades:
            units, expected = self._units(each), self._expected_price(each)
            flows.append(units * expected if units and expected else None)
        is_options = all(each.contract.is_option for each in self._trades)
        label, paid = "Net premium" if is_options else "Net amount", total(flows)
        if paid is None:
            return Line(label, self._missing)
        return Line(label, rupees(abs(paid)), note="you pay" if paid > 0 else "you receive")

    def _units(self, each: OrderEffect) -> int | None:
        multiplier = self.exposure.snapshot.multiplier(each.order.instrument_id)
        return each.order.signed_quantity * multiplier if multiplier else None

    def _expected_price(self, each: OrderEffect) -> Amount:
        last = self.exposure.snapshot.last_price(each.order.instrument_id)
        return each.order.limit or (last.value if last else None)

    def _amount(self, label: str, amount: Amount, note: str | None = None) -> Line:
        if amount is None:
            return Line(label, self._missing)
        return Line(label, rupees(amount), note=note)

    @property
    def _missing(self) -> str:
        return "Unknown" if self.is_settled else "…"
