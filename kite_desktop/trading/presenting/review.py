"""The review of a proposal: its terms, then what the account and the market add to them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kite_desktop.base.text import counted
from kite_desktop.broker.models.order import Order
from kite_desktop.catalog.contract_names import contract_name
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.trading.presenting import headline, terms
from kite_desktop.trading.presenting.figures import Figures
from kite_desktop.trading.presenting.legs import Leg, Role, having, legs_of
from kite_desktop.trading.presenting.notes import notes_for
from kite_desktop.trading.presenting.rolls import roll_warnings
from kite_desktop.trading.presenting.table import Table
from kite_desktop.trading.presenting.warnings import warnings_for
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Review, Section, Tone
from kite_desktop.trading.risk.assessment import Assessment
from kite_desktop.trading.risk.exposure import Exposure

_SYMBOL = re.compile(r"[A-Z0-9][A-Z0-9&.-]*(?:CE|PE|FUT)\b")


class Presenter:
    """Reviews one proposal as it stands. What prices can't change is worked out only once."""

    def __init__(self, assessment: Assessment) -> None:
        self._assessment = assessment
        self._proposal = assessment.proposal
        self._latest: tuple[Exposure, bool, Review] | None = None
        self._terms: dict[int, tuple[Action, Review]] = {}  # by id; holding it keeps that its own
        self._step_lines: dict[tuple[int, int], Line] = {}  # by position, and that id
        self._names: dict[str, str] = {}  # by symbol
        self._contracts: dict[str, tuple[Instrument | None, str]] = {}

    def review(self) -> Review:
        exposure, is_settled = self._assessment.exposure, self._assessment.is_settled
        latest = self._latest
        if not (latest and latest[0] is exposure and latest[1] == is_settled):
            latest = self._latest = exposure, is_settled, self._review(exposure, is_settled)
        return latest[2]

    def terms_of(self, action: Action) -> Review:
        if id(action) not in self._terms:
            self._terms[id(action)] = action, action.review()
        return self._terms[id(action)][1]

    def in_words(self, text: str) -> str:
        """The text with each contract's symbol written out."""
        return _SYMBOL.sub(lambda found: self._names.get(found[0], found[0]), text)

    def _review(self, exposure: Exposure, is_settled: bool) -> Review:
        proposal, legs = self._proposal, legs_of(exposure, self._describe)
        for order in (each for step in exposure.steps for each in step.action.transfers):
            self._describe(order)  # so that `in_words` knows it
        asked = [leg for leg in legs if leg.step.leg]
        is_one = proposal.shape == "single" or not _needs_a_table(proposal)
        review = self._one(exposure, asked) if is_one else self._several(exposure, asked)
        if _needs_a_table(proposal):
            shared = terms.of_all(asked), terms.shared(asked, terms.flags)
            said = {*shared[0], *shared[1]}
            table = Table(exposure, legs, said, self._describe, self.terms_of, is_settled)
            review = replace(
                review, table=table.groups(), terms=tuple(shared[0]), flags=tuple(shared[1])
            )

        figures = Figures(proposal, exposure, asked, is_settled)
        warnings = [
            *proposal.warnings,
            *(each for step in exposure.steps for each in self.terms_of(step.action).warnings),
            *roll_warnings(asked, exposure, figures.book),
            *warnings_for(exposure, legs, is_settled=is_settled),
        ]
        if is_settled and proposal.sells_holdings_later:
            warnings += wording.about_ddpi(self._assessment.has_ddpi)
        # A plan's own headline no longer holds once its exits have been cut down.
        is_as_planned = not asked or (exposure.steps == proposal.steps and not exposure.idle)
        return replace(
            review,
            headline=self.in_words((proposal.headline if is_as_planned else "") or review.headline),
            subject=self.in_words(review.subject),
            stake=figures.stake[0],
            context=figures.lines(),
            chart=figures.chart(),
            warnings=tuple(map(self.in_words, dict.fromkeys(warnings))),
            notes=tuple(notes_for(exposure, asked)),
            left_out=proposal.left_out,
        )

    def _one(self, exposure: Exposure, legs: Sequence[Leg]) -> Review:
        (action,) = (step.action for step in exposure.steps if step.leg)
        own = self.terms_of(action)
        sections = own.sections
        if stops := [(at, it.action) for at, it in enumerate(exposure.steps) if not it.leg]:
            sections += (Section("Its stops", tuple(self._step_line(*each) for each in stops)),)
        if not (pending := action.adds or action.replaces):
            return replace(own, sections=sections)

        instrument, name = self._describe(order := pending[0].order)
        symbol = order.tradingsymbol
        found = headline.headline_of_one(legs, exposure) if action.adds else None
        found = found or (None if action.adds else headline.headline_of_removals(exposure))
        title = (found or own.headline).replace(symbol, name)
        if symbol not in title:
            first, *rest = sections
            sections = (replace(first, lines=(Line("Symbol", symbol), *first.lines)), *rest)
        lines = [line for section in own.sections for line in section.lines]
        flags = [f"{it.label} {it.value}" for it in lines if _is_untold(it, title + own.subject)]
        return replace(
            own,
            headline=title,
            tone="change" if having(legs, Role.STOP) else own.tone,
            sections=sections,
            terms=(*_side_of_change(legs), *terms.of_one(pending[0], instrument)),
            flags=(*terms.shared(legs, terms.flags), *flags),
        )

    def _several(self, exposure: Exposure, legs: Sequence[Leg]) -> Review:
        steps = exposure.steps
        title = headline.headline_of_several(legs, exposure) if legs else ""
        lines = tuple(self._step_line(at, step.action) for at, step in enumerate(steps))
        subject = counted(len(steps), "step")
        if any(step.after for step in steps):
            subject += ", numbered in the order of sending"
        if legs and not any(leg.is_trade for leg in legs):
            subject = f"Nothing is bought or sold now. {subject}"
        tones = {self.terms_of(step.action).tone for step in steps if step.leg}
        tone: Tone = tones.pop() if len(tones) == 1 and not having(legs, Role.STOP) else "change"
        return Review(title or counted(len(steps), "step"), subject, tone, (Section("", lines),))

    def _step_line(self, position: int, action: Action) -> Line:
        """Every field of one step among several."""
        review = self.terms_of(action)
        if (key := (position, id(action))) not in self._step_lines:
            fields = "; ".join(
                ", ".join(f"{line.label.lower()} {line}" for line in section.lines)
                for section in review.sections
            )
            self._step_lines[key] = Line(f"Step {position + 1}", review.headline, note=fields)
        return self._step_lines[key]

    def _describe(self, order: Order) -> tuple[Instrument | None, str]:
        if order.instrument_id not in self._contracts:
            lookup = self._assessment.exposure.snapshot.lookup
            found = lookup.find(order.exchange, order.tradingsymbol)
            name = contract_name(found, lookup.today) or order.tradingsymbol
            self._contracts[order.instrument_id] = found, name
            self._names[order.tradingsymbol] = name
        return self._contracts[order.instrument_id]


def _needs_a_table(proposal: Proposal) -> bool:
    """A lone GTT's two legs are told in its subject."""
    first, *others = proposal.steps
    pending = first.action.adds or first.action.replaces
    has_several_orders = len(pending) > 1 and pending[0].source.kind != "gtt"
    is_plan = proposal.shape != "single" and not first.action.transfers
    return is_plan or bool(others) or has_several_orders


def _side_of_change(legs: Sequence[Leg]) -> list[str]:
    """The headline of a modification names the change, and not the order."""
    changed = (leg.order for leg in legs if leg.old and leg.pending.source.kind == "order")
    return [wording.capitalised(wording.action(order)).rpartition(" ")[0] for order in changed]


def _is_untold(line: Line, told: str) -> bool:
    """Whether it is a change, or a split into slices, that would show only in the details."""
    if line.was is None:
        return line.label == "Slices"
    return line.text.partition(" ")[0] not in told
