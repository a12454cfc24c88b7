"""Open intraday and derivative positions, with all that an order to close one needs."""

from dataclasses import dataclass
from datetime import date

from kite_desktop.broker.models.order import instrument_id
from kite_desktop.broker.models.row import Row
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.finance.rupees import rounded
from kite_desktop.portfolio.share_rows import is_delivery
from kite_desktop.portfolio.valuation import position_pnl


@dataclass(frozen=True)
class Position:
    row: Row
    instrument: Instrument | None

    @property
    def id(self) -> str:
        return instrument_id(self.row)

    @property
    def expiry(self) -> date | None:
        return self.instrument.expiry if self.instrument else None

    def as_json(self) -> Row:
        quantity = self.row["quantity"]
        lot = self.instrument.lot_size if self.instrument and self.expiry else None
        return {
            "id": self.id,
            "product": self.row["product"],
            "quantity": quantity,
            **({"lots": quantity // lot} if lot and not quantity % lot else {}),
            "average_price": rounded(self.row.get("average_price") or None, 4),
            "last_price": rounded(self.row.get("last_price") or None, 4),
            "pnl": position_pnl(self.row),
        }


def open_positions(net_rows: list[Row], listings: InstrumentLookup) -> list[Position]:
    """The most pressing first: intraday, then by expiry."""
    positions = [
        Position(row, listings.find(row["exchange"], row["tradingsymbol"]))
        for row in net_rows
        if row["quantity"] and not is_delivery(row)
    ]
    return sorted(positions, key=lambda it: (it.row["product"] == "NRML", it.expiry or date.min))
