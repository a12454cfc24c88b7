"""The catalog, for modes that can do nothing without it."""

from typing import Annotated, Any, Literal

from kite_desktop.arguments.types import LOWER
from kite_desktop.base.errors import InvalidInput, UserError
from kite_desktop.catalog.index import Index
from kite_desktop.catalog.instrument import Instrument, split_id
from kite_desktop.catalog.suggestions import did_you_mean
from kite_desktop.server.call import Call

Verbosity = Annotated[Literal["compact", "full"], LOWER]

_FIRST_DOWNLOAD_TIMEOUT = 30.0


async def require_index(call: Call) -> Index:
    catalog = call.account.catalog
    if index := await catalog.ready(_FIRST_DOWNLOAD_TIMEOUT):
        return index
    raise UserError(f"{catalog.failure or 'The instrument list is still loading.'} Try again soon.")


async def listed(call: Call, text: str) -> Instrument:
    """The unexpired instrument that an id, however it is spelled, must mean."""
    index = await require_index(call)
    exchange, symbol = split_id(index.quote_id(text) or "")
    if found := call.account.catalog.lookup().find(exchange, symbol):
        return found
    raise not_found(index, text)


def not_found(index: Index, text: str | None) -> InvalidInput:
    hint = did_you_mean(index.near_matches(text) if text else [])
    return InvalidInput(f"Instrument not found{f': {text}' if text else ''}. {hint}")


def source_meta(call: Call, index: Index) -> dict[str, Any]:
    meta: dict[str, Any] = {
        "instrument_data_source": "bod_instruments",
        "live_quote_enriched": False,
    }
    if not call.account.catalog.is_current:
        meta["catalog_warning"] = f"The instrument list is from {index.loaded_at:%Y-%m-%d}."
    return meta
