"""The shares that `invest` and `rebalance` are given, with their weights."""

from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field

from kite_desktop.arguments.types import Arguments, Number, Symbol
from kite_desktop.broker.models.order import CASH_EXCHANGES
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.plans import naming
from kite_desktop.trading.plans.allocation import Target
from kite_desktop.trading.plans.arguments import PlanRequest
from kite_desktop.trading.plans.draft import Draft
from kite_desktop.trading.proposals.proposal import MOST_STEPS

NO_PRICE = "Kite has no price for it"

_LEAST_WEIGHT = Decimal("0.000001")


def _above_zero(weight: Decimal) -> Decimal:
    if weight < _LEAST_WEIGHT:
        raise ValueError("must be above 0; to sell all of a holding, use plan exit")
    return weight


class Weight(Arguments):
    instrument: Symbol
    weight: Annotated[Number, AfterValidator(_above_zero)]


class WeightedRequest(PlanRequest):
    weights: Annotated[list[Weight], Field(min_length=1, max_length=MOST_STEPS)] = Field(
        description="Relative: they need not add up to 100"
    )

    def instrument_ids(self, snapshot: Snapshot) -> list[str]:
        return [naming.id_of(each.instrument, snapshot.lookup) for each in self.weights]


def priced_targets(draft: Draft, request: WeightedRequest) -> dict[Slot, Target]:
    """Those that have no price are left out. Raises a UserError for any bad name."""
    snapshot, validator, targets = draft.snapshot, draft.validator, {}
    naming.check_distinct((each.instrument for each in request.weights), validator)
    for each in request.weights:
        slot = Slot(*naming.listing_of(each.instrument, snapshot.lookup), "CNC")
        instrument = validator.tradable(slot.exchange, slot.tradingsymbol)
        is_share = slot.exchange in CASH_EXCHANGES
        validator.require(is_share, f"{slot.instrument_id} is not a share or an ETF on NSE or BSE")
        if last := snapshot.last_price(slot.instrument_id):
            targets[slot] = Target(
                each.weight, last.value, (instrument and instrument.lot_size) or 1
            )
        else:
            draft.leave_out(slot.tradingsymbol, NO_PRICE)
    validator.finish()
    if len(targets) < len(request.weights) and (failure := snapshot.failures.get(Part.QUOTES)):
        raise failure
    return targets
