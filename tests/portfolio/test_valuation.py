import json
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kite_desktop.broker.models.holding import FundHolding, Holding
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.row import Listing
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.portfolio import pnl
from kite_desktop.portfolio.positions import open_positions
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.portfolio.sums import LeftOut
from kite_desktop.portfolio.valuation import HoldingValue, value_fund, value_share, value_shares


def snapshot(holdings=(), positions=()):
    return Snapshot(
        InstrumentLookup(None, False, date(2027, 1, 5)),
        holdings=Listing.of(Holding, holdings),
        positions=Listing.of(Position, positions),
    )


def value_holding(row):
    (share,) = snapshot([row]).shares
    return value_share(share)


def value_holdings(rows):
    return value_shares(snapshot(rows)).totals


def value_positions(rows):
    return pnl.AccountPnl.of(snapshot(positions=rows)).positions


def open_count(rows):
    return len(open_positions(snapshot(positions=rows)))


def position_pnl(row):
    return pnl.position_pnl(Position.parse(row))


def position_day_pnl(row):
    return pnl.position_day_pnl(Position.parse(row))


def holding(**fields):
    prices = {"average_price": 100, "last_price": 120, "close_price": 110}
    return {"exchange": "NSE", "tradingsymbol": "INFY", "quantity": 10, **prices, **fields}


def position(**fields):
    """Two lots sold yesterday at 6,000, which closed at 5,950."""
    return {
        "exchange": "MCX",
        "product": "NRML",
        "tradingsymbol": "CRUDEOIL27JANFUT",
        "quantity": -2,
        "overnight_quantity": -2,
        "multiplier": 100,
        "last_price": 5900,
        "close_price": 5950,
        "sell_value": 1_200_000,
        "buy_value": 0,
        "day_sell_value": 0,
        "day_buy_value": 0,
        **fields,
    }


@pytest.fixture
def sample(zerodha_data):
    return lambda name: json.loads((zerodha_data / "kite-responses" / name).read_bytes())["data"]


def test_pledged_and_unsettled_shares_count():
    row = holding(quantity=0, collateral_quantity=100, t1_quantity=5, pnl=0)
    assert Holding.parse(row).total_quantity == 105
    assert value_holding(row) == HoldingValue(105, 10500, 12600, 2100, 1050)
    assert value_holding(row).pnl_percent == 20
    assert value_holdings([row]).value == 12600


def test_mtf_shares_have_their_own_cost():
    mtf = {"quantity": 5, "average_price": 130}
    assert value_holding(holding(mtf=mtf)) == HoldingValue(15, 1650, 1800, 150, 150)
    assert value_holding(holding(mtf=mtf, quantity=0, average_price=0)).invested == 650


@pytest.mark.parametrize(
    ("fault", "valued", "reason", "scope"),
    [
        ({"last_price": 0}, (1000, None, None, None), "no last price", "all"),
        ({"last_price": None}, (1000, None, None, None), "no last price", "all"),
        ({"average_price": 0}, (None, 1200, None, 100), "no average price", "total_pnl"),
        ({"discrepancy": True}, (None, 1200, None, 100), "marked discrepant by Kite", "total_pnl"),
    ],
)
def test_a_row_is_named_and_left_out_of_only_the_sums_it_lacks(fault, valued, reason, scope):
    row = holding(tradingsymbol="ODD", **fault)
    assert value_holding(row) == HoldingValue(10, *valued)
    totals = value_holdings([holding(), row])
    sums = [whole + (odd or 0) for whole, odd in zip((1000, 1200, 200, 100), valued, strict=True)]
    assert [totals.invested, totals.value, totals.pnl, totals.day_pnl] == sums
    assert (totals.count, totals.pnl_percent) == (2, 20)
    assert totals.left_out == (LeftOut("ODD", reason, scope),)


def test_of_two_rows_for_one_company_only_the_larger_counts():
    rows = [holding(isin="INE1"), holding(isin="INE1", exchange="BSE", quantity=4)]
    totals = value_holdings(rows)
    assert (totals.value, totals.left_out) == (1200, (LeftOut("INFY", "listed twice", "all"),))


def test_a_new_listing_is_left_out_of_the_day_only():
    totals = value_holdings([holding(), holding(tradingsymbol="NEW", close_price=0)])
    assert (totals.value, totals.pnl, totals.pnl_percent) == (2400, 400, 20)
    assert (totals.day_pnl, totals.day_pnl_percent) == (100, Decimal("9.09"))
    assert totals.left_out == (LeftOut("NEW", "no previous close", "day_pnl"),)


def test_owning_nothing_is_zero_but_knowing_nothing_is_not():
    sold = value_holdings([holding(quantity=0, used_quantity=10, last_price=0)])
    assert (sold.count, sold.value, sold.pnl_percent, sold.left_out) == (0, 0, None, ())
    unknown = value_holdings([holding(last_price=0)])
    assert (unknown.value, unknown.pnl, unknown.day_pnl) == (None, None, None)


def test_a_short_position_counts_its_multiplier():
    assert (position_pnl(position()), position_day_pnl(position())) == (20_000, 10_000)


@pytest.mark.parametrize(
    ("fault", "day_pnl"),
    [({"last_price": 0}, 10_000), ({"multiplier": None}, 10_000), ({"buy_value": None}, 20_000)],
)
def test_a_position_with_an_unknown_is_left_out(fault, day_pnl):
    rows = [position(), position(tradingsymbol="ODD", **fault)]
    totals = value_positions(rows)
    assert (open_count(rows), totals.pnl, totals.day_pnl) == (2, 20_000, day_pnl)
    assert [row.symbol for row in totals.left_out] == ["ODD"]


def test_a_carried_position_needs_the_previous_close_for_the_day():
    totals = value_positions([position(close_price=0)])
    assert (totals.pnl, totals.day_pnl) == (20_000, None)
    assert [row.scope for row in totals.left_out] == ["day_pnl"]


def test_the_days_pnl_on_positions_counts_closed_ones_and_not_deliveries():
    closed = position(tradingsymbol="GOLD", quantity=0, day_buy_value=1_195_000)
    delivery = position(exchange="NSE", product="CNC", last_price=None)
    assert pnl.day_pnl_of_positions(snapshot(positions=[position(), closed, delivery])) == 5_000
    assert pnl.day_pnl_of_positions(snapshot()) == 0


@pytest.mark.parametrize(
    "fault", [{"last_price": 0}, {"close_price": 0}, {"day_buy_value": None}, {"quantity": None}]
)
def test_the_days_pnl_on_positions_is_unknown_if_any_row_is(fault):
    assert pnl.day_pnl_of_positions(snapshot(positions=[position(), position(**fault)])) is None


@pytest.mark.parametrize("positions", [None, Listing(is_null=True)])
def test_the_days_pnl_on_positions_is_unknown_without_a_list(positions):
    assert pnl.day_pnl_of_positions(Snapshot(snapshot().lookup, positions=positions)) is None


def test_a_closed_position_needs_no_last_price():
    assert position_pnl(position(quantity=0, last_price=0, buy_value=1_190_000)) == 10_000


def test_zerodhas_holdings(sample):
    with_mtf, ordinary = sample("holdings.json")
    assert float(value_holding(ordinary).pnl) == pytest.approx(ordinary["pnl"])
    assert float(value_holding(ordinary).day_pnl) == pytest.approx(16 * ordinary["day_change"])
    assert float(value_holding(with_mtf).pnl) == pytest.approx(
        with_mtf["pnl"] + 1000 * (352.95 - 100)
    )


def test_zerodhas_positions(sample):
    rows = sample("positions.json")["net"]
    assert [position_pnl(row) for row in rows] == [row["pnl"] for row in rows]
    assert [position_day_pnl(row) for row in rows] == [row["m2m"] for row in rows]
    totals = value_positions(rows)
    assert (totals.count, open_count(rows), totals.pnl, totals.day_pnl) == (3, 1, 799, 274)


def test_zerodhas_funds_whose_pnl_is_a_false_zero(sample):
    rows = sample("mf_holdings.json")
    assert value_fund([FundHolding.parse(rows[0])]) == HoldingValue(
        *map(Decimal, ("382.488", "29998.53", "32457.93", "2459.4")), None
    )


prices = st.just(0) | st.floats(0.05, 100_000)
rows = st.builds(
    holding,
    quantity=st.integers(0, 10_000),
    average_price=prices,
    last_price=prices,
    close_price=prices,
    discrepancy=st.booleans(),
)


@given(st.lists(rows, max_size=12))
def test_every_row_is_summed_or_named(rows):
    rows = [row | {"tradingsymbol": f"S{number}"} for number, row in enumerate(rows)]
    totals = value_holdings(rows)
    summed = [row for row in map(value_holding, rows) if row.quantity and row.pnl is not None]
    assert len(summed) + sum(it.scope != "day_pnl" for it in totals.left_out) == totals.count
    assert (totals.pnl or 0) == sum(row.pnl for row in summed)
