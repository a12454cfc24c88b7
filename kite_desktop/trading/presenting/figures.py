"""The figures in a review. Each is shown once, and only where it means something."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from kite_desktop.finance.payoff import Payoff
from kite_desktop.finance.rupees import price, rupees, signed_rupees, whole_rupees
from kite_desktop.trading.presenting.book import Book, book_of, book_of_shorts, has_payoff
from kite_desktop.trading.presenting.legs import Leg, Role, having, loss_at_triggers
from kite_desktop.trading.presenting.market import held_lines, market_lines, position_lines
from kite_desktop.trading.presenting.rolls import loss_at_old_stops
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.review.review import Chart, Line
from kite_desktop.trading.risk.exposure import Exposure
from kite_desktop.trading.risk.value import Amount, total

# A figure that comes to the same as one of these others is left to that one.
_YIELDS_TO = {
    "Net premium": ("Max loss", "Max profit"),
    "Net amount": ("Value",),
    "Value": ("Max loss", "Net premium"),
}


@dataclass(frozen=True)
class Figures:
    """The labels depend little on what Kite says, so that lines don't jump about as it answers."""

    proposal: Proposal
    exposure: Exposure
    legs: Sequence[Leg]  # those that were asked for
    is_settled: bool

    @cached_property
    def book(self) -> Book | None:
        return book_of(self._trades, self.exposure) if self._has_payoff else None

    def chart(self) -> Chart | None:
        if self.book:
            return self.book.chart(may_not_fill=self._may_not_fill)
        return Chart("") if self._has_payoff and not self.is_settled else None

    @cached_property
    def stake(self) -> tuple[str, str]:
        """What follows the headline, and the label of the figure that it stands for."""
        entries = having(self.legs, Role.ENTRY)
        if not self._trades or having(self.legs, Role.LATER):
            return "", ""
        if not entries:
            if (pnl := total(leg.pnl for leg in self._trades)) is None:
                return "", ""
            return f"{'+' * (pnl > 0)}{whole_rupees(pnl)} P&L", "P&L"
        if any(map(self._loses_without_limit, entries)):
            return "unlimited risk", ""
        if len(entries) < len(self._trades) or "risking" in self.proposal.headline:
            return "", ""
        if self._is_all_stopped and (loss := self._loss_at_stops):
            return f"risking {whole_rupees(loss)}", "Loss if stopped"
        if not (book := self.book) or any(leg.effect.room for leg in entries):
            return "", ""
        label = "" if book.held or not book.is_whole else "Max loss"
        if (loss := book.alone.max_loss) and not self._may_not_fill:
            return f"risking {whole_rupees(loss)}", label
        is_unlimited = loss is None and any(leg.effect.uncovers for leg in entries)
        return ("unlimited risk", label) if is_unlimited else ("", "")

    def lines(self) -> tuple[Line, ...]:
        lines = list(held_lines(self.proposal, self.exposure, self._missing))
        if self.legs:
            lines += [*self._outcomes(), *self._costs()]
            lines += market_lines(self.legs, self.exposure, self._missing)
            lines += position_lines(self.legs, self.exposure, self._missing)
        amounts = {line.label: line.text for line in lines if line.text.startswith("₹")}

        def is_repeat(label: str) -> bool:
            others = (amounts.get(other) for other in _YIELDS_TO.get(label, ()))
            return label == self.stake[1] or (label in amounts and amounts[label] in others)

        return tuple(replace(it, is_minor=True) if is_repeat(it.label) else it for it in lines)

    # What could be made or lost

    def _outcomes(self) -> Iterator[Line]:
        if exits := having(self.legs, Role.EXIT):
            pnl = total(leg.pnl for leg in exits)
            note = "on what it closes" if len(exits) < len(self._trades) else None
            yield Line("P&L", self._missing if pnl is None else signed_rupees(pnl), note=note)
            if len(self.legs) == 1 and (cost := exits[0].cost):
                yield Line("Average cost", rupees(cost))
        if stops := self._stops:
            note = "from the entry" if self._stops_entries else "from the last price"
            line = self._amount("Loss if stopped", self._loss_at_stops, note)
            if (was := loss_at_old_stops(self.legs, self.exposure)) is not None:
                line = replace(line, was=rupees(was), note="old stop → new stop")
            yield line
            worst = total(leg.gain_at_limit for leg in stops)
            if worst and -worst != self._loss_at_stops:
                yield Line("Loss if the stop slips", rupees(-worst), note="to its limit price")
        if targets := having(self.legs, Role.TARGET):
            gain = total(leg.gain_at_trigger for leg in targets)
            loss = self._loss_at_stops if len(stops) == len(targets) else None
            note = f"{gain / loss:.1f} times the risk" if gain and loss and loss > 0 else None
            yield self._amount("Gain at target", gain, note)
        if self._has_payoff:
            yield from self._payoff_lines()
        elif book := book_of_shorts(self._trades, self.exposure):
            note = "if the stop fails" if stops else "at expiry"
            yield Line("Max loss", _payoff_texts(book.after)[0], note=note)

    def _payoff_lines(self) -> Iterator[Line]:
        labels = ("Max loss", "Max profit", "Break-even")
        if not (book := self.book):
            yield from (Line(label, self._missing) for label in labels)
            return
        note = None if book.is_whole else "this expiry alone"
        note = note or (f"of all your {book.name}" if book.held else None)
        if self._may_not_fill:
            note = ", ".join(filter(None, [note, "if every order fills"]))
        was = _payoff_texts(book.before)[0] if book.before else None
        loss, profit, break_evens = _payoff_texts(book.after)
        yield Line(labels[0], loss, was if was != loss else None, note)
        yield Line(labels[1], profit, note=note)
        yield Line(labels[2], break_evens)

    @cached_property
    def _stops(self) -> list[Leg]:
        """A cover order carries its own."""
        return [it for it in self.legs if it.role is Role.STOP or it.order.opens_cover]

    @property
    def _stops_entries(self) -> bool:
        return all(leg.entry_price or leg.role is Role.ENTRY for leg in self._stops)

    @property
    def _is_all_stopped(self) -> bool:
        """Whether the stops are for all that the entries open, and for no more."""
        opened, stopped = (
            sorted((leg.effect.slot, leg.order.quantity) for leg in legs)
            for legs in (self._trades, self._stops)
        )
        return opened == stopped

    @cached_property
    def _loss_at_stops(self) -> Amount:
        return loss_at_triggers(self._stops)

    def _loses_without_limit(self, leg: Leg) -> bool:
        """A short in shares or futures, with no stop. An option's payoff speaks for it."""
        effect = leg.effect
        if not leg.is_bare_short or effect.contract.is_option or leg.order.opens_cover:
            return False
        after = self.exposure.after
        return effect.held is not None and after.unprotected(effect.slot) > 0

    @property
    def _may_not_fill(self) -> bool:
        """Whether the payoff counts on one of several orders that is far from filling."""
        gaps = ((leg.far_gap or 0) * leg.order.signed_quantity for leg in self._trades)
        return len(self._trades) > 1 and any(gap < 0 for gap in gaps)

    # What it takes

    def _costs(self) -> Iterator[Line]:
        exposure, trades = self.exposure, self._trades
        is_together = bool(trades) and (self.proposal.shape == "basket" or len(trades) > 1)
        value = exposure.value if self.is_settled else None
        needed, funds = exposure.margin_needed, exposure.funds
        opens = bool(having(self.legs, Role.ENTRY, Role.LATER))
        is_paid_in_full = all(leg.order.product == "CNC" for leg in self.legs)
        is_margin = value is not None and needed is not None and rupees(needed) == rupees(value)
        is_only_stops = not (trades or opens)

        if is_together:
            yield self._net_premium()
        note = "sales plus purchases" if exposure.is_turnover else None
        line = self._amount("Value", value, "an estimate" if exposure.is_estimate else note)
        is_in_table = len(exposure.steps) > 1 and len(trades) == 1
        is_in_headline = value is not None and f"{whole_rupees(value)} " in self.proposal.headline
        is_told = is_in_table or is_in_headline or (is_together and self._are_options)
        is_minor = is_only_stops or is_told or (is_margin and not is_paid_in_full)
        yield replace(line, is_minor=is_minor)
        if is_together:
            initial = exposure.margins.basket.initial if exposure.margins.basket else None
            yield replace(self._amount("Initial margin", initial, "before hedging"), is_minor=True)
        label = "Final margin" if is_together else "Margin"
        note = None if funds is None else f"{rupees(funds)} available"
        line = self._amount(label, needed, note)
        if needed is not None and needed <= 0:
            line = replace(line, text="No more than now")
        yield replace(line, is_minor=is_paid_in_full or exposure.gets_out or not opens)
        if is_paid_in_full and any(leg.order.is_buy for leg in self.legs):
            yield self._amount("Funds available", funds)
        note = "not counted in the P&L" if having(trades, Role.EXIT) else None
        yield replace(self._amount("Charges", exposure.charges, note), is_minor=is_only_stops)

    def _net_premium(self) -> Line:
        label = "Net premium" if self._are_options else "Net amount"
        # Nobody pays the whole value of a future, or of shares bought on margin.
        is_paid = self._are_options or all(leg.order.product == "CNC" for leg in self._trades)
        if (paid := total(leg.paid for leg in self._trades)) is None:
            return Line(label, self._missing, is_minor=not is_paid)
        note = "you pay" if paid > 0 else "you receive"
        return Line(label, rupees(abs(paid)), note=note, is_minor=not is_paid)

    @cached_property
    def _trades(self) -> list[Leg]:
        return having(self.legs, Role.ENTRY, Role.EXIT)

    @cached_property
    def _has_payoff(self) -> bool:
        """A stop would end the position long before its expiry."""
        return not self._stops and has_payoff(self._trades, self.exposure)

    @property
    def _are_options(self) -> bool:
        return all(leg.effect.contract.is_option for leg in self._trades)

    def _amount(self, label: str, amount: Amount, note: str | None = None) -> Line:
        if amount is None:
            return Line(label, self._missing)
        return Line(label, rupees(amount), note=note)

    @property
    def _missing(self) -> str:
        return missing(is_settled=self.is_settled)


def missing(*, is_settled: bool) -> str:
    return "Unknown" if is_settled else "…"


def _payoff_texts(result: Payoff) -> tuple[str, str, str]:
    def limit(amount: Decimal | None) -> str:
        return "Unlimited" if amount is None else rupees(amount)

    points = [price(it).lstrip("₹").removesuffix(".00") for it in result.break_evens]
    break_evens = (" and " if len(points) == 2 else ", ").join(points) or "None"
    return limit(result.max_loss), limit(result.max_profit), break_evens
