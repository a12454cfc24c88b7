"""Open intraday and derivative positions, with the contracts that they are in."""

from dataclasses import dataclass
from datetime import date

from kite_desktop.broker.models.position import Position
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.portfolio.snapshot import Snapshot


@dataclass(frozen=True)
class OpenPosition:
    row: Position
    instrument: Instrument | None  # None if the catalog doesn't have it

    @property
    def id(self) -> str:
        return self.row.instrument_id

    @property
    def expiry(self) -> date | None:
        return self.instrument.expiry if self.instrument else None

    @property
    def lots(self) -> int | None:
        """None for shares, and for a quantity that is not in whole lots."""
        lot = self.instrument.lot_size if self.instrument and self.expiry else None
        return self.row.quantity // lot if lot and not self.row.quantity % lot else None


def open_positions(snapshot: Snapshot) -> list[OpenPosition]:
    """The most pressing first: intraday, then by expiry."""
    positions = [
        OpenPosition(row, snapshot.lookup.find(row.exchange, row.tradingsymbol))
        for row in snapshot.positions or ()
        if row.quantity and not row.is_delivery
    ]
    return sorted(positions, key=lambda it: (it.row.product == "NRML", it.expiry or date.min))
