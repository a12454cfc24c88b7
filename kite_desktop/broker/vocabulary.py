"""The fields and words that we expect in Kite's replies, and those in a reply that we don't."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kite_desktop.broker.models.order_status import Phase, phase_of
from kite_desktop.broker.models.row import Row


class _Fields(NamedTuple):
    relied_on: str  # a model would take its absence for a 0, or for nothing to tell
    others: str


_INSTRUMENT = "exchange tradingsymbol instrument_token product"
_FIELDS = {
    "profile": _Fields(
        "user_id meta.demat_consent",
        "user_type email user_name user_shortname broker exchanges products order_types "
        "avatar_url meta",
    ),
    "funds": _Fields("equity.net equity.enabled equity.utilised.debits", "equity commodity"),
    "holdings_summary": _Fields(
        "current_value invested_amount total_pnl today_pnl", "total_pnl_percent today_pnl_percent"
    ),
    "holdings": _Fields(
        "t1_quantity collateral_quantity used_quantity opening_quantity average_price last_price "
        "close_price discrepancy isin",
        f"{_INSTRUMENT} quantity price realised_quantity authorised_quantity short_quantity "
        "authorised_date authorisation collateral_type pnl day_change day_change_percentage mtf",
    ),
    "positions": _Fields(
        "overnight_quantity multiplier last_price close_price buy_value sell_value "
        "day_buy_quantity day_sell_quantity day_buy_value day_sell_value",
        f"{_INSTRUMENT} quantity average_price value pnl m2m unrealised realised buy_quantity "
        "buy_price buy_m2m sell_quantity sell_price sell_m2m day_buy_price day_sell_price",
    ),
    "orders": _Fields(
        "variety price trigger_price filled_quantity average_price",
        f"{_INSTRUMENT} order_id exchange_order_id parent_order_id placed_by account_id status "
        "status_message status_message_raw order_timestamp exchange_timestamp quantity "
        "exchange_update_timestamp modified order_type transaction_type validity validity_ttl "
        "disclosed_quantity pending_quantity cancelled_quantity market_protection meta tag tags "
        "guid auction_number terminal_id",
    ),
    "trades": _Fields(
        "average_price",
        f"{_INSTRUMENT} trade_id order_id exchange_order_id transaction_type quantity "
        "fill_timestamp exchange_timestamp order_timestamp",
    ),
    "gtts": _Fields(
        "",
        "id user_id parent_trigger type created_at updated_at expires_at status condition orders "
        "meta",
    ),
    "alerts": _Fields(
        "alert_count updated_at",
        "uuid user_id name type status disabled_reason operator lhs_exchange lhs_tradingsymbol "
        "lhs_attribute rhs_type rhs_constant rhs_exchange rhs_tradingsymbol rhs_attribute basket "
        "created_at",
    ),
    "mutual_funds": _Fields(
        "tradingsymbol average_price last_price",
        "folio fund quantity pledged_quantity las_quantity last_price_date pnl discrepancy",
    ),
}
_PRODUCTS = "CNC MIS MTF NRML CO"
_WORDS = {
    "positions": {"product": _PRODUCTS},
    "orders": {
        "product": _PRODUCTS,
        "order_type": "MARKET LIMIT SL SL-M",
        "variety": "regular amo co iceberg auction",
    },
    "gtts": {
        "status": "active triggered disabled expired cancelled rejected deleted",
        "type": "single two-leg trailing-single trailing-two-leg",
    },
    "alerts": {"status": "enabled disabled deleted", "type": "simple ato"},
}
# Objects whose keys are field names. Others, such as an order's `meta`, may be keyed by anything.
_NESTED = ("mtf", "condition", "orders", "equity", "commodity", "available", "utilised")
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "list"}


def absent_fields(reply: str, rows: Sequence[Row]) -> list[str]:
    """Those that we rely on and that no row has."""
    paths = _FIELDS[reply].relied_on.split() if rows else []
    return [path for path in paths if all(_at(path, row) is None for row in rows)]


def unknown_fields(reply: str, rows: Iterable[Row]) -> list[str]:
    known = " ".join(_FIELDS[reply]).split()
    return sorted({_as_name(name) for row in rows for name in row if name not in known})


def unknown_words(reply: str, rows: Sequence[Row]) -> list[str]:
    """Such as "status PARKED"."""
    found = {
        (field, str(row[field]))
        for field, words in _WORDS.get(reply, {}).items()
        for row in rows
        if row.get(field) and row[field] not in words.split()
    }
    if reply == "orders":
        statuses = (str(row["status"]) for row in rows if row.get("status"))
        found |= {("status", it) for it in statuses if phase_of(it) is Phase.UNRECOGNISED}
    return sorted({f"{field} {_as_word(word)}" for field, word in found})


def shape_of(rows: Iterable[Row]) -> dict[str, str]:
    """Each field's JSON types, and none of its values."""
    types: dict[str, set[str]] = {}
    for row in rows:
        for path, kind in _typed(row):
            types.setdefault(path, set()).add(kind)
    return {path: " or ".join(sorted(types[path])) for path in sorted(types)}


def _typed(row: Row, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in row.items():
        path = prefix + _as_name(name)
        yield path, "null" if value is None else _TYPES.get(type(value), "object")
        for inner in value if isinstance(value, list) else [value]:
            if name in _NESTED and isinstance(inner, dict):
                yield from _typed(inner, f"{path}.")


def _at(path: str, value: object) -> object:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _as_name(name: str) -> str:
    """These go in bug reports, so one that could be a symbol or an id is withheld."""
    is_a_name = re.fullmatch(r"[a-z][a-z_]{0,39}\d?[a-z_]{0,39}", name)
    return name if is_a_name else "(withheld)"


def _as_word(word: str) -> str:
    return word if re.fullmatch(r"[A-Za-z_ -]{1,40}", word) else "(withheld)"
