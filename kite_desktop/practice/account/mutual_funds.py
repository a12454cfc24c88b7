"""A few mutual funds, each with a monthly SIP. Kite's API can only read them."""

import uuid
from datetime import date, timedelta
from typing import NamedTuple

from kite_desktop.practice.protocol import Row, not_found


class _Fund(NamedTuple):
    isin: str
    name: str
    units: float
    average_price: float
    nav: float
    instalment: float
    sip_status: str
    discrepancy: bool = False


_FUNDS = (
    _Fund("INF879O01027", "Parag Parikh Flexi Cap Fund", 1284.512, 71.26, 94.18, 5000.0, "ACTIVE"),
    _Fund("INF789F01XA0", "UTI Nifty 50 Index Fund", 612.904, 152.4, 181.73, 3000.0, "ACTIVE"),
    _Fund("INF179K01VY8", "HDFC Balanced Advantage Fund", 940.25, 41.92, 40.87, 2000.0, "PAUSED"),
)
# Zerodha knows what only some of its units cost.
_TRANSFERRED_IN = _Fund("INF846K01EW2", "Axis ELSS Tax Saver Fund", 300.0, 12.5, 108.4, 0, "", True)
_INSTALMENTS_PAID = 18


def holdings(today: date, untidy: bool) -> list[Row]:
    return [
        _names(fund)
        | _valuation(fund, today)
        | {
            "average_price": fund.average_price,
            "quantity": fund.units,
            "pledged_quantity": 0,
            "las_quantity": 0,
            "discrepancy": fund.discrepancy,
            # Kite sends a zero here, whatever the profit.
            "pnl": 0,
        }
        for fund in _FUNDS + (_TRANSFERRED_IN,) * untidy
    ]


def orders(today: date, user_id: str) -> list[Row]:
    day = today - timedelta(days=3)
    return [
        _names(fund)
        | _valuation(fund, today)
        | {
            "order_id": str(uuid.uuid5(uuid.NAMESPACE_OID, fund.isin)),
            "exchange_order_id": str(250_000_000 + number),
            "settlement_id": f"{day:%y%m%d}1",
            "status": "COMPLETE",
            "status_message": "Allotted",
            "transaction_type": "BUY",
            "purchase_type": "ADDITIONAL",
            "variety": "sip",
            "amount": fund.instalment,
            "quantity": round(fund.instalment / fund.nav, 3),
            "average_price": fund.nav,
            "order_timestamp": f"{day} 08:30:00",
            "exchange_timestamp": str(day),
            "placed_by": user_id,
            "tag": None,
        }
        for number, fund in enumerate(_FUNDS)
        if fund.sip_status == "ACTIVE"
    ]


def sips(today: date) -> list[Row]:
    last = today - timedelta(days=3)
    upcoming = last + timedelta(days=30)
    return [
        _names(fund)
        | {
            "sip_id": str(890_000_000_000_001 + number),
            "sip_reg_num": None,
            "sip_type": "sip",
            "status": fund.sip_status,
            "transaction_type": "BUY",
            "dividend_type": "growth",
            "frequency": "monthly",
            "instalment_amount": fund.instalment,
            "instalment_day": upcoming.day,
            "instalments": -1,
            "pending_instalments": -1,
            "completed_instalments": _INSTALMENTS_PAID,
            "created": f"{last - timedelta(days=30 * _INSTALMENTS_PAID)} 10:00:00",
            "last_instalment": f"{last} 08:30:00",
            "next_instalment": str(upcoming),
            "trigger_price": 0,
            "step_up": {},
            "tag": "",
        }
        for number, fund in enumerate(_FUNDS)
    ]


def one(rows: list[Row], key: str, wanted: str) -> Row:
    for row in rows:
        if row[key] == wanted:
            return row
    raise not_found(f"Couldn't find that `{key}`.")


def _names(fund: _Fund) -> Row:
    return {"tradingsymbol": fund.isin, "fund": f"{fund.name} - Direct Plan"}


def _valuation(fund: _Fund, today: date) -> Row:
    return {
        "folio": str(10_000_000 + round(fund.units * 1000)),
        "last_price": fund.nav,
        "last_price_date": str(today - timedelta(days=1)),
    }
