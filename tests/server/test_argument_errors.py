"""Strict on meaning, forgiving on spelling, and clear about what would do instead."""

import pytest

from kite_desktop.base.errors import InvalidInput
from kite_desktop.server.toolbox import Toolbox
from tests.support.assistant import RESTING_BUY

CANDLES = {"mode": "historical", "interval": "day", "id": "INFY"}
REFUSALS = [
    ("portfolio", {}, ["mode: must be one of profile, margins, holdings, positions"]),
    ("portfolio", {"mode": ["holdings"]}, ["mode: must be one of"]),
    (
        "portfolio",
        {"mode": "holdings", "type": "brief", "limit": "5", "sort": "pnl", "fields": "pnl"},
        [
            "type: must be one of full, summary, compact",
            "limit: must be a whole number from 1 to 500",
            "sort: is not an argument here",
            "fields: must be a list of 1 to 100 strings",
            "portfolio holdings takes from, limit, fields, type",
        ],
    ),
    (
        "plan",
        {"mode": "rebalance", "weights": {"NSE:INFY": 1}},
        ["weights: must be a list of 1 to 100 objects with instrument, weight"],
    ),
    ("portfolio", {"mode": "profile", "limit": 5}, ["limit: is not an argument here"]),
    ("portfolio", {"mode": "profile", "from": False}, ["from: is not an argument here"]),
    ("orders", {"mode": "history"}, ["order_id: is required (a string)"]),
    ("orders", {"mode": "history", "order_id": 7}, ["order_id: must be a string"]),
    (
        "orders",
        {"mode": "trades", "order_id": "../user/profile"},
        ["order_id: must be 1 to 40 letters or digits or hyphens"],
    ),
    (
        "orders",
        {"mode": "preview", "tradingsymbol": "INFY", "tag": "a b"},
        ["transaction_type: is required (one of BUY, SELL)", "tag: must be 0 to 20 letters or"],
    ),
    (
        "orders",
        {"mode": "preview", "legs": [RESTING_BUY | {"product": "X"}]},
        ["legs.0.product: must be one of CNC, MIS, NRML, MTF"],
    ),
    ("market", {"mode": "ltp"}, ["instruments: is required (a list of 1 to 500 strings)"]),
    ("market", {"mode": "ltp", "instruments": "INFY"}, ["must be a list of 1 to 500 strings"]),
    ("market", {"mode": "ltp", "instruments": []}, ["must be a list of 1 to 500 strings"]),
    ("market", {"mode": "ltp", "instruments": ["A"] * 501}, ["must be a list of 1 to 500"]),
    (
        "market",
        {"mode": "quote", "instruments": [" ", 5, "A" * 101, "IN\u202eFY"]},
        [
            "instruments.0: must not be blank",
            "instruments.1: must be a string",
            "instruments.2: must be at most 100 characters",
            "instruments.3: must not contain control or invisible characters",
        ],
    ),
    (
        "market",
        {"mode": "historical", "interval": "week", "to_date": "05/01/2027", "oi": 1},
        [
            "interval: must be one of minute, 3minute",
            "from_date: is required (IST, as YYYY-MM-DD or YYYY-MM-DD HH:MM:SS)",
            "to_date: must be YYYY-MM-DD or",
            "oi: must be true or false",
        ],
    ),
    (
        "market",
        CANDLES | {"from_date": "2027-01-05", "to_date": "2027-01-04"},
        ["from_date: must not be after to_date"],
    ),
    (
        "market",
        CANDLES | {"from_date": "2027-01-04", "to_date": "2027-01-05", "instrument_token": 1},
        ["instrument_token: INFY has the token 408065"],
    ),
    (
        "market",
        {"mode": "search", "search_mode": "get_by_exch_token"},
        ["exchange: is required", "exch_token: is required"],
    ),
    ("market", {"mode": "search", "isin": "INE009A01021"}, ["fit search_mode get_by_isin"]),
    (
        "market",
        {"mode": "option_chain", "underlying": "NIFTY", "exchange": "N$E", "expiry": "5 Jan"},
        ["exchange: must be an exchange, such as NSE", "expiry: must be a date as YYYY-MM-DD"],
    ),
]


async def test_every_bad_argument_is_named_with_a_valid_form_before_kite_is_asked(rig, assistant):
    for tool, arguments, expected in REFUSALS:
        error = await assistant.error(tool, **arguments)
        assert error.startswith("Invalid arguments: ")
        for phrase in expected:
            assert phrase in error
    assert not rig.wire.requests


async def test_case_and_outer_spaces_do_not_matter(assistant):
    spelled = await assistant.call("portfolio", mode=" Holdings", type="COMPACT ")
    assert spelled == await assistant.call("portfolio", mode="holdings", type="compact")


async def test_another_modes_defaults_are_let_through(assistant):
    filled_in = await assistant.call("portfolio", mode="profile", type="full", from_=0, limit=100)
    assert filled_in == await assistant.call("portfolio", mode="profile")


async def test_an_unknown_tool_lists_the_known_ones(assistant):
    assert "Its tools are portfolio, orders" in await assistant.error("get_holdings")


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e300, 10**30, {}, [[]], "", "\0"])
def test_no_argument_of_any_mode_crashes_or_shows_a_regular_expression(value):
    for tool in Toolbox().all:
        for mode in tool.modes.values():
            chosen = {tool.selector: mode.name} if tool.selector else {}
            given = dict.fromkeys([*mode.defaults, "unheard_of"], value) | chosen
            with pytest.raises(InvalidInput, match="unheard_of: is not an argument") as refusal:
                tool.parse(given, frozenset())
            for jargon in ("pattern", "should", "validation", "^["):
                assert jargon not in str(refusal.value)


async def test_the_argument_that_gemini_cli_adds_is_ignored_and_no_other(rig, assistant):
    reader = await rig.connect("--read-only")
    profile = await assistant.call("portfolio", mode="profile", wait_for_previous=True)
    assert await reader.call("get_profile", wait_for_previous=False) == profile
    error = await assistant.error("portfolio", mode="profile", wait_for_previous=True, wait=True)
    assert "wait:" in error
    assert "wait_for_previous" not in error
