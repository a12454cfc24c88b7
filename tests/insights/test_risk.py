import math
from datetime import datetime

import pytest
import QuantLib

from tests.support.insights import ask, break_down, by_id, nifty

KINDS = {"CE": QuantLib.Option.Call, "PE": QuantLib.Option.Put}
CONDOR = [
    ("PE", 25600, 65, 40),
    ("PE", 25800, -65, 80),
    ("CE", 26200, -65, 90),
    ("CE", 26400, 65, 45),
]


@pytest.fixture
def empty(rig):
    rig.kite.call(lambda kite: kite.clear_holdings())


def hold(rig, id, quantity, cost, product="NRML"):
    rig.kite.call(lambda kite: kite.set_position(id, product, quantity, cost))


def hold_condor(rig):
    for kind, strike, quantity, cost in CONDOR:
        hold(rig, nifty(rig, strike, kind, 1), quantity, cost)


def future(rig, name):
    return rig.kite.call(lambda kite: kite.contracts(name, "FUT"))[0]


class Reference:
    """One option by QuantLib, from the prices in `insights options`."""

    def __init__(self, chain, kind, strike, quantity):
        (row,) = [it for it in chain["strikes"] if it["strike"] == strike]
        ends = datetime.fromisoformat(f"{chain['expiry']}T15:30:00+05:30")
        self.years = (ends - datetime.fromisoformat(chain["priced_at"])).total_seconds() / 31536000
        self.spot, self.forward, self.quantity = chain["spot"], chain["forward"], quantity
        self.price = row["call" if kind == "CE" else "put"]["price"]
        self.payoff = QuantLib.PlainVanillaPayoff(KINDS[kind], strike)
        discount = math.exp(-0.06 * self.years)
        self.iv = QuantLib.blackFormulaImpliedStdDev(
            KINDS[kind], strike, self.forward, self.price, discount, 0, 0.02, 1e-12
        ) / math.sqrt(self.years)

    def at(self, move=0, points=0, years_on=0):
        left = max(self.years - years_on, 1e-14)
        carry = math.log(self.forward / self.spot) / self.years
        forward = self.spot * (1 + move / 100) * math.exp(carry * left)
        deviation = (self.iv + points / 100) * math.sqrt(left)
        return QuantLib.BlackCalculator(self.payoff, forward, deviation, math.exp(-0.06 * left))

    def pnl(self, *scenario):
        return self.quantity * (self.at(*scenario).value() - self.price)


async def references(rig, assistant, legs):
    expiries = (await ask(assistant, "options", underlying="NIFTY"))["expiries"]
    found = []
    for expiry, kind, strike, quantity in legs:
        hold(rig, nifty(rig, strike, kind, expiry), quantity, 100)
        chain = await ask(
            assistant, "options", underlying="NIFTY", expiry=expiries[expiry], width=9
        )
        found.append(Reference(chain, kind, strike, quantity))
    return found


async def test_greeks_and_scenarios_over_two_expiries_agree_with_quantlib(rig, assistant, empty):
    legs = [(1, "CE", 26200, -130), (2, "CE", 26300, 195), (1, "PE", 25800, -65)]
    theirs = await references(rig, assistant, legs)

    report = await ask(assistant, "risk", spot_percent=-2, iv_points=3, days=2)

    (ours,) = report["underlyings"]
    for name, figure in {
        "delta": lambda it: it.at().deltaForward(),
        "gamma": lambda it: it.at().gammaForward(),
        "vega": lambda it: it.at().vega(it.years) / 100,
        "theta": lambda it: it.at().thetaPerDay(it.forward, it.years),
    }.items():
        assert ours[name] == pytest.approx(sum(it.quantity * figure(it) for it in theirs), rel=2e-3)
    for row in [report["scenario"], *report["grid"]]:
        expected = sum(it.pnl(row["spot_percent"], 3, 2 / 365) for it in theirs)
        assert row["pnl"] == pytest.approx(expected, abs=2)
    assert ours["scenario_pnl"] == report["scenario"]["pnl"]


async def test_a_calendars_worst_loss_values_the_later_leg_at_the_first_expiry(
    rig, assistant, empty
):
    theirs = await references(rig, assistant, [(1, "PE", 26000, 65), (2, "PE", 26000, -65)])

    report = await ask(assistant, "risk")

    pnls = [sum(it.pnl(move / 10, 0, theirs[0].years) for it in theirs) for move in range(-99, 99)]
    assert report["underlyings"][0]["worst_loss_at_expiry"] == pytest.approx(-min(pnls), abs=2)
    (short,) = report["shorts_without_cover"]
    assert (short["against"], short["quantity"], short["before_expiry"]) == ("fall", 0, 65)


async def test_no_move_costs_nothing_and_a_condor_risks_its_width_less_its_credit(
    rig, assistant, empty
):
    hold_condor(rig)

    report = await ask(assistant, "risk", underlying="NSE:NIFTY 50")

    assert report["scenario"]["pnl"] == 0
    assert report["underlyings"][0]["worst_loss_from_entry"] == 65 * (200 - 85)
    assert report["shorts_without_cover"] == report["not_priced"] == []


async def test_shares_cover_a_call_and_commodities_count_their_multiplier(rig, assistant, empty):
    rig.kite.call(lambda kite: kite.set_holding("NSE:INFY", 400, 1000))
    hold(rig, future(rig, "INFY"), -400, 1500)
    hold(rig, crude := future(rig, "CRUDEOIL"), -2, 5000)

    report = await ask(assistant, "risk", spot_percent=1)

    rows = {row["underlying"]: row for row in report["underlyings"]}
    price = rig.kite.call(lambda kite: kite.price(crude))
    assert (rows["INFY"]["delta"], rows["CRUDEOIL"]["delta"]) == (0, -200)
    assert rows["CRUDEOIL"]["scenario_pnl"] == pytest.approx(-2 * price)
    assert rows["CRUDEOIL"]["worst_loss_at_expiry"] == "unlimited"
    assert [it["shorts"] for it in report["shorts_without_cover"]] == [[crude]]


async def test_an_option_with_no_time_value_takes_its_neighbours_volatility(rig, assistant, empty):
    hold(rig, deep := nifty(rig, 25500, "CE", 1), 65, 500)
    rig.kite.call(lambda kite: kite.pin_price(deep, 400))

    report = await ask(assistant, "risk")

    assert nifty(rig, 25500, "PE", 1) in by_id(report["not_priced"])[deep]["reason"]
    assert 50 < report["underlyings"][0]["delta"] < 65


async def test_the_free_plan_gives_what_needs_no_quotes(make_rig):
    rig = await make_rig(free_plan=True)
    assistant = await rig.connect()
    hold_condor(rig)

    report = await ask(assistant, "risk", spot_percent=-2)

    value = (await ask(assistant, "brief"))["holdings"]["value"]
    options = report["underlyings"][0]
    assert report["scenario"]["pnl"] == pytest.approx(-0.02 * value, abs=0.01)
    assert (options["delta"], options["scenario_pnl"]) == (None, None)
    assert options["worst_loss_from_entry"] == 65 * (200 - 85)
    assert (report["left_out_of_totals"], len(report["not_priced"])) == (["NIFTY"], 4)
    assert "quotes" in report["missing"]


async def test_a_large_untidy_account_needs_no_quotes_and_agrees_with_the_brief(make_rig):
    rig = await make_rig(holdings=300, untidy=True)
    assistant = await rig.connect()

    report = await ask(assistant, "risk", spot_percent=-10)

    value = (await ask(assistant, "brief"))["holdings"]["value"]
    assert report["scenario"]["pnl"] == pytest.approx(-0.1 * value, abs=1)
    assert not rig.wire.sent("GET", "/quote")


async def test_unknown_positions_are_not_taken_for_none(rig, assistant):
    break_down(rig, "/portfolio/positions")
    report = await ask(assistant, "risk")
    assert (report["scenario"], list(report["missing"])) == (None, ["positions"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"mode": "risk", "underlying": "SENSEX"}, "nothing held on SENSEX"),
        ({"mode": "risk", "spot_percent": -101}, "from -100 to 100"),
        ({"mode": "options", "underlying": "NIFTY", "delta": 16}, "from 0.01 to 0.99"),
    ],
)
async def test_bad_arguments_are_explained(assistant, arguments, said):
    assert said in await assistant.error("insights", **arguments)


async def test_delta_picks_the_nearest_call_and_put(assistant):
    wanted = {"underlying": "NIFTY", "expiry": "2027-01-12"}
    every = (await ask(assistant, "options", **wanted, width=50))["strikes"]

    chain = await ask(assistant, "options", **wanted, delta=0.16)

    for side, ours in chain["nearest_delta"].items():
        rows = [row for row in every if row[side]["iv"]]
        best = min(rows, key=lambda row: abs(abs(row[side]["delta"]) - 0.16))
        assert ours == {"strike": best["strike"], **best[side]}
        assert best in chain["strikes"]
    assert len(chain["strikes"]) == 6
