"""A working call to every mode of every tool, in an order in which they all succeed."""

from tests.support.assistant import RESTING_BUY

INFY = {"instruments": ["NSE:INFY"]}
CANDLES = {
    "instrument_token": 408065,
    "interval": "day",
    "from_date": "2026-12-01",
    "to_date": "2027-01-04 15:30:00",
}
STOP = {
    "exchange": "NSE",
    "tradingsymbol": "INFY",
    "transaction_type": "SELL",
    "product": "CNC",
    "last_price": 1500,
    "trigger_type": "single",
    "trigger_value": 1400,
    "quantity": 5,
    "limit_price": 1390,
}
ALERT = {
    "name": "INFY high",
    "alert_type": "simple",
    "lhs_exchange": "NSE",
    "lhs_tradingsymbol": "INFY",
    "lhs_attribute": "LastTradedPrice",
    "operator": ">=",
    "rhs_type": "constant",
    "rhs_constant": 1600,
}

READ_ONLY_CALLS = [
    ("get_profile", {}),
    ("get_holdings", {}),
    ("get_positions", {}),
    ("get_funds", {}),
    ("get_orders", {}),
    ("get_trades", {}),
    ("quote", INFY),
    ("ltp", INFY),
    ("ohlc", INFY),
    ("search_instruments", {"query": "infosys", "exchange": "NSE", "type": "EQ", "limit": 5}),
]


async def full_calls(assistant):
    """Makes what the calls act on, so the person must be approving. The last call logs out.

    Where Zerodha's server has the mode, the call has every argument that it requires.
    """
    placed = await assistant.call("orders", mode="place", **RESTING_BUY)
    order = {"order_id": placed["order_id"]}
    gtt = {"trigger_id": (await assistant.call("gtt", mode="place", **STOP))["trigger_id"]}
    alert = {"uuids": [(await assistant.call("alerts", mode="create", **ALERT))["alert"]["uuid"]]}
    intraday = {"tradingsymbol": "SBIN", "transaction_type": "BUY", "quantity": 5, "product": "MIS"}
    await assistant.call("orders", mode="place", order_type="MARKET", **intraday)
    near, far = "NFO:NIFTY27JANFUT", "NFO:NIFTY27FEBFUT"
    lot = {"exchange": "NFO", "tradingsymbol": near, "quantity": 65, "product": "NRML"}
    await assistant.call("orders", mode="place", order_type="MARKET", **intraday | lot)
    weights = [{"instrument": it, "weight": 1} for it in ("NSE:TCS", "NSE:RELIANCE")]
    regular = {"variety": "regular"}
    modes = {
        "portfolio": {"profile": {}, "margins": {}, "holdings": {"limit": 5}, "positions": {}},
        "orders": {
            "list": {},
            "history": order,
            "trades": order,
            "all_trades": {},
            "approval_status": {"approval_id": placed["approval_id"]},
            "preview": RESTING_BUY,
            "place": RESTING_BUY | regular | {"exchange": "NSE", "quantity": 2},
            "modify": order | regular | {"order_type": "LIMIT", "price": 1455},
            "cancel": order | regular,
            "convert": {"tradingsymbol": "SBIN", "old_product": "MIS", "new_product": "CNC"},
            "basket": {"legs": [RESTING_BUY | {"quantity": count} for count in (3, 4)]},
        },
        "plan": {
            "exit": INFY | {"fraction": 0.1, "preview": True},
            "cancel": {"all": True, "preview": True},
            "protect": {"instruments": ["NSE:TCS"], "stop_percent": 8},
            "invest": {"amount": 10000, "weights": weights},
            "rebalance": {"weights": weights, "preview": True},
            "enter": {
                "instrument": "NSE:ITC",
                "transaction_type": "BUY",
                "product": "MIS",
                "stop": 390,
                "risk": 500,
            },
            "roll": {"instrument": near, "to": far},
        },
        "gtt": {
            "list": {},
            "place": STOP | {"quantity": 6},
            "modify": gtt | STOP | {"trigger_value": 1410},
            "delete": gtt,
        },
        "market": {
            "quote": INFY,
            "ltp": INFY,
            "ohlc": INFY,
            "historical": CANDLES,
            "search": {"query": "infosys", "filter_on": "name"},
            "option_chain": {"exchange": "NFO", "underlying": "NIFTY", "limit": 500},
        },
        "alerts": {
            "get": {"uuids": []},
            "create": ALERT | {"uuids": [], "name": "INFY higher", "rhs_constant": 1700},
            "modify": alert | ALERT | {"rhs_constant": 1650},
            "delete": alert,
        },
        "mutual_funds": {"holdings": {}, "orders": {}, "sips": {}},
        "insights": {
            "brief": {},
            "holdings": {},
            "allocation": {"top": 3},
            "stop_coverage": {},
            "options": {"underlying": "NIFTY", "width": 2},
            "risk": {"spot_percent": -2},
            "indicators": INFY,
            "trades": {},
        },
        "history": {"pnl": {}, "lots": INFY, "tax": {}, "returns": {}, "proposals": {}},
        "session": {"status": {}, "tighten": {"max_daily_loss": 5000}, "logout": {}},
    }
    views = {
        "holdings": {},
        "positions": {},
        "funds": {},
        "pnl": {},
        "orders": {},
        "gtt": {},
        "option_chain": {},
        "risk": {},
        "quote": INFY,
        "historical": CANDLES,
        "search": {"query": "infy"},
    }
    return [
        ("help", {"key": "/"}),
        *(("open_kite_view", {"view": view} | given) for view, given in views.items()),
        *((tool, {"mode": mode} | given) for tool in modes for mode, given in modes[tool].items()),
    ]
