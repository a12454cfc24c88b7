"""A plan that can't be meant gets an error that names the cause, and asks nobody."""

from tests.trading.plans.scenes import INFY, TCS, hold, weights

NEAR, FAR = "NFO:NIFTY27JANFUT", "NFO:NIFTY27FEBFUT"
BUY = {"instrument": INFY, "transaction_type": "BUY", "product": "CNC", "stop": 1450}
TWICE = [{"instrument": it, "weight": 1} for it in (INFY, "BSE:INFY")]
CONVERT = {"tradingsymbol": "TCS", "old_product": "MIS", "new_product": "CNC"}


def stop(at, instrument=INFY, **more):
    return {"stops": [{"instrument": instrument, "stop": at, **more}]}


CASES = {
    "plan exit": [
        ({}, "exactly one of: instruments; underlying; all"),
        ({"all": True, "underlying": "NIFTY"}, "exactly one of"),
        ({"all": True, "fraction": 50}, "fraction: must be above 0 and at most 1"),
        ({"all": True, "price": 100}, "price: it is for one instrument only"),
        ({"instruments": ["NSE:INFI"]}, "did you mean NSE:INFY"),
        ({"instruments": [INFY, "infy"]}, "INFY is given twice"),
        ({"instruments": [INFY], "price": 1500.03}, "not a multiple of the tick size"),
    ],
    "plan cancel": [
        ({}, "exactly one of: order_ids or trigger_ids; all"),
        ({"order_ids": ["42"]}, "42 is not in today's order book"),
    ],
    "plan protect": [
        ({}, "exactly one of: stop_percent; stops"),
        ({"stop_percent": 0}, "stop_percent: must be a percentage above 0"),
        ({"stop_percent": 100}, "stop_percent: for a long, it must be below 100"),
        (stop(1550), "stop ₹1,550.00 is on the wrong side: for a long, it must be below ₹1,500.00"),
        (stop(1400, target=1450), "target ₹1,450.00 is on the wrong side"),
        (stop(1498), "too near ₹1,500.00 for Kite: use ₹1,496.20 or below"),
        (stop(1400.03), "not a multiple of the tick size"),
        (stop(3100, TCS, target=3300), "MIS has no GTT"),
        (stop(1000, TCS), "past today's circuit limit"),
        ({"stop_percent": 2, "target_percent": 4, "product": "MIS"}, "MIS has no GTT"),
    ],
    "plan invest": [
        ({"amount": 9000, "weights": weights(INFY=0)}, "weights.0.weight: must be above 0"),
        ({"amount": 9000, "weights": weights(INFY=-1)}, "weights.0.weight: must be above 0"),
        ({"amount": 9000, "weights": TWICE}, "BSE:INFY is given twice"),
        ({"amount": 100, "weights": weights(INFY=1, ITC=1)}, "too small for one share"),
        ({"amount": -1, "weights": weights(INFY=1)}, "amount: must be an amount in rupees above"),
        ({"amount": 9000, "weights": weights(**{"NIFTY 50": 1})}, "is an index"),
        ({"amount": 9000, "weights": [{"instrument": NEAR, "weight": 1}]}, "is not a share"),
    ],
    "plan rebalance": [
        ({"weights": weights(INFY=0, TCS=0)}, "weights.1.weight: must be above 0"),
        ({"weights": TWICE}, "BSE:INFY is given twice"),
        ({"weights": weights(ITC=1), "amount": -50_000}, "at most ₹40,000.00 can be raised"),
        ({"weights": weights(WIPRO=1)}, "none of these is held"),
    ],
    "plan enter": [
        (BUY, "exactly one of: quantity; risk"),
        (BUY | {"risk": 20}, "too small: one share loses ₹50.00 at the stop"),
        (BUY | {"quantity": 1, "stop": 1550}, "stop ₹1,550.00 is on the wrong side"),
        (BUY | {"quantity": 1, "price": 1440}, "it must be below ₹1,440.00"),
        (BUY | {"quantity": 1, "product": "MIS", "target": 1600}, "MIS has no GTT"),
        (BUY | {"quantity": 1, "product": "NRML"}, "use CNC, MIS or MTF"),
        (BUY | {"quantity": 1, "transaction_type": "SELL", "stop": 1550}, "use plan exit"),
        (BUY | {"instrument": FAR, "product": "NRML", "quantity": 50}, "the lot size 65"),
    ],
    "plan roll": [
        ({"instrument": FAR, "to": NEAR}, "no open position"),
        ({"instrument": NEAR, "to": NEAR}, "given twice"),
        ({"instrument": NEAR, "to": "BANKNIFTY27FEBFUT"}, "another NIFTY FUT contract"),
        ({"instrument": NEAR, "to": INFY}, "between two futures or options"),
        ({"instrument": NEAR, "to": FAR, "quantity": 130}, "only 65"),
        ({"instrument": NEAR, "to": FAR, "stop": 30000}, "on the wrong side"),
    ],
    "orders convert": [
        (CONVERT | {"tradingsymbol": "INFY"}, "holdings from earlier days can't be converted"),
        (CONVERT | {"old_product": "MTF"}, "TCS is held as MIS, not as MTF"),
        (CONVERT | {"new_product": "NRML"}, "new_product: use CNC or MTF"),
        (CONVERT | {"quantity": 101}, "only 100 are held as MIS"),
    ],
}


async def test_each_is_refused_by_name(holder):
    hold(holder, NEAR, 65)

    errors = [
        (cause, await holder.refusal(what, **arguments))
        for what, cases in CASES.items()
        for arguments, cause in cases
    ]

    assert [(cause, error) for cause, error in errors if cause not in error] == []


SOUND = [
    ("plan exit", {"instruments": [NEAR], "fraction": 1, "price": 26000}),
    ("plan protect", {"stop_percent": 5, "target_percent": 5, "instruments": [INFY, NEAR]}),
    ("plan invest", {"amount": 9000, "weights": weights(INFY=1, IDEA=10**15)}),
    ("plan rebalance", {"amount": 9000, "weights": weights(INFY=1, IDEA=0.000001)}),
    ("plan enter", BUY | {"risk": 500, "price": 1490, "target": 1600}),
    ("plan enter", BUY | {"quantity": 5}),
    ("plan roll", {"instrument": NEAR, "to": FAR, "stop": 25000, "to_price": 26100}),
]


async def test_no_extreme_number_is_met_with_a_fault(holder):
    hold(holder, NEAR, 65)

    for what, sound in SOUND:
        for name in (name for name, value in sound.items() if isinstance(value, int)):
            for number in (5e-324, 0.05, 999, 10**9, 10**12, 10**15, -(10**15)):
                reply = await holder.begin(what, **sound | {name: number}, preview=True)
                assert "hit a fault" not in reply.content[0].text, (what, name, number)
