"""The review of a proposal: its terms, then what the account and the market add to them."""

from dataclasses import replace

from kite_desktop.base.text import counted
from kite_desktop.trading.presenting.figures import Figures
from kite_desktop.trading.presenting.warnings import warnings_for
from kite_desktop.trading.proposals.proposal import FILL_TIMEOUT, Proposal, Step
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Review, Section
from kite_desktop.trading.risk.exposure import Exposure


def review_of(proposal: Proposal, exposure: Exposure, *, is_settled: bool) -> Review:
    terms = _single(exposure) if proposal.shape == "single" else _several(proposal, exposure)
    own = (warning for step in exposure.steps for warning in step.action.review().warnings)
    warnings = (*proposal.warnings, *own, *warnings_for(exposure, is_settled=is_settled))
    lines = Figures(proposal, exposure, is_settled).lines()
    return replace(terms, context=lines, warnings=tuple(dict.fromkeys(warnings)))


def _single(exposure: Exposure) -> Review:
    (asked,) = (step for step in exposure.steps if step.leg)
    review = asked.action.review()
    stops = tuple(
        Line("Once it fills" if step.follows else "Just before", step.action.review().headline)
        for step in exposure.steps
        if not step.leg
    )
    added = (Section("Its stops go with it", stops),) if stops else ()
    return replace(review, sections=review.sections + added)


def _several(proposal: Proposal, exposure: Exposure) -> Review:
    names = list(
        dict.fromkeys(it.contract.underlying or it.order.tradingsymbol for it in exposure.orders)
    )
    named = " and ".join(names) if len(names) < 3 else f"{len(names)} underlyings"
    lines = tuple(_step_line(at, step) for at, step in enumerate(exposure.steps))
    left_out = tuple(Line("Left out", each) for each in proposal.left_out)
    return Review(
        headline=proposal.headline or f"{counted(len(proposal.asked_for), 'order')} on {named}",
        subject=_how_it_goes(exposure),
        tone="change",
        sections=(Section("", lines + left_out),),
    )


def _how_it_goes(exposure: Exposure) -> str:
    waiting = [step for step in exposure.steps if step.after and not step.follows]
    if not waiting:
        return "The orders go one after another, without waiting for fills."
    if all(each.order.variety == "amo" for each in exposure.orders):
        return "After-market orders can't fill until the open, so they go together, in this order."
    return (
        f"A step waits up to {FILL_TIMEOUT} s for those that it depends on to fill. If they don't, "
        "it is not sent, and nothing is undone."
    )


def _step_line(position: int, step: Step) -> Line:
    review, adds = step.action.review(), step.action.adds
    is_new_order = step.action.kite_page == "order page"
    text = wording.action_with_price(adds[0].order) if is_new_order else review.headline
    terms = [line for line in review.sections[0].lines if line.label not in ("Side", "Price")]
    notes = [review.subject, ", ".join(f"{line.label.lower()} {line}" for line in terms)]
    if step.after:
        notes.append("after step " + " and ".join(str(at + 1) for at in sorted(step.after)))
    return Line(f"Step {position + 1}", wording.capitalised(text), note="; ".join(notes))
