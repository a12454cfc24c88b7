import pytest

from kite_desktop.catalog.instrument import split_id, unprefixed


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("NSE:INFY", ("NSE", "INFY")),
        (" nse : nifty 50 ", ("NSE", "NIFTY 50")),
        ("m&m", ("", "M&M")),
        ("NSE:", ("NSE", "")),
    ],
)
def test_an_id_is_an_exchange_and_a_symbol(text, parts):
    assert split_id(text) == parts


@pytest.mark.parametrize(
    ("exchange", "symbol", "parts"),
    [
        (None, "infy", ("NSE", "INFY")),
        ("BSE", "INFY", ("BSE", "INFY")),
        (None, "nfo:NIFTY27JANFUT", ("NFO", "NIFTY27JANFUT")),
        ("BSE", "BSE:INFY", ("BSE", "INFY")),
        ("BSE", "NSE:INFY", ("BSE", "NSE:INFY")),
    ],
)
def test_a_prefix_names_the_exchange_unless_it_contradicts_one(exchange, symbol, parts):
    assert unprefixed(exchange, symbol) == parts
