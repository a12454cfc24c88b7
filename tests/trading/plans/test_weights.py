"""`plan invest` and `plan rebalance`."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kite_desktop.trading.plans.allocation import Target, allocate, rebalanced, value_of
from tests.support.trader import market
from tests.trading.plans.scenes import INFY, TCS, stopped, trades, weights

prices = st.integers(5, 15_000_000).map(lambda paise: Decimal(paise) / 100)
targets = st.builds(
    Target, st.integers(1, 100).map(Decimal), prices, st.sampled_from([1, 1, 400]), st.just(0)
)
amounts = st.integers(1, 10**8).map(Decimal)


@given(amounts, st.lists(targets, min_size=1, max_size=15))
def test_investing_never_overspends_and_leaves_too_little_for_any_share(amount, targets):
    quantities = allocate(amount, targets)

    left, weight = amount - value_of(quantities, targets), sum(it.weight for it in targets)
    assert 0 <= left < min(it.price * it.lot for it in targets)
    for quantity, it in zip(quantities, targets, strict=True):
        assert quantity % it.lot == 0
        assert (quantity + it.lot) * it.price > amount * it.weight / weight


@given(
    st.lists(st.tuples(targets, st.integers(0, 500), st.integers(0, 3)), min_size=1, max_size=15),
    st.sampled_from([0, 0, 0.5, -0.5]),
)
def test_a_rebalance_stays_within_its_money_and_a_second_changes_nothing(holdings, part):
    held = [lots * it.lot for it, lots, _ in holdings]
    targets = [it._replace(least=min(lots, locked * 100) * it.lot) for it, lots, locked in holdings]
    free = value_of(held, targets) - value_of([it.least for it in targets], targets)
    amount = round(free * Decimal(part), 2)

    wanted = rebalanced(held, amount, targets)

    assert value_of(wanted, targets) <= value_of(held, targets) + amount
    assert all(quantity >= it.least for quantity, it in zip(wanted, targets, strict=True))
    assert rebalanced(wanted, Decimal(0), targets) == wanted


async def test_a_share_that_costs_more_than_its_part_is_named(trader):
    result = await trader.do("plan invest", amount=4000, weights=weights(TCS=1, ITC=3))

    assert (result["headline"], trades(trader)) == ("Invest ₹4,000 in ITC", [("ITC", 10)])
    assert result["left_out"] == ["TCS: its part of the amount is less than its ₹3,200.00"]


async def test_with_no_cash_the_purchases_wait_for_the_sales_and_leave_a_cushion(trader):
    trader.kite.set_cash(0)

    result = await trader.do("plan rebalance", weights=weights(TCS=3, INFY=1))

    assert (result["status"], trades(trader)) == ("sent", [("INFY", -61), ("TCS", 28)])


@pytest.mark.parametrize("amount", [40_000, -40_000])
async def test_an_amount_is_added_or_raised(trader, amount):
    await trader.do("plan rebalance", weights=weights(TCS=1, INFY=1), amount=amount)

    spent = sum(count * trader.kite.price(f"NSE:{name}") for name, count in trades(trader))
    assert amount - 1500 < spent <= amount


async def test_pledged_unsettled_and_funded_shares_are_not_sold(trader):
    asked = weights(ITC=1, SBIN=1, TATASTEEL=1, TCS=1000)

    result = await trader.do("plan rebalance", weights=asked)

    assert sorted(trades(trader)) == [("ITC", -100), ("SBIN", -80), ("TCS", 32)]
    assert [it.partition(":")[0] for it in result["left_out"]] == [
        "200 ITC",
        "20 SBIN",
        "300 TATASTEEL",
    ]


async def test_a_stop_grows_only_with_a_purchase_that_filled(trader):
    trader.kite.add_gtt(INFY, [1400], quantity=100)
    trader.kite.add_gtt(TCS, [3000], quantity=25)
    trader.kite.reject_next_order(TCS)

    result = await trader.do("plan rebalance", weights=weights(TCS=1, INFY=1))

    assert result["status"] == "incomplete"
    assert len(trader.wire.sent("PUT", "/gtt")) == 1
    assert stopped(trader) == {(INFY, "CNC"): 100 + trader.position(INFY), (TCS, "CNC"): 25}


async def test_shares_in_an_open_sale_are_not_sold_again(trader):
    trader.kite.place_order(**market(INFY, -90, "CNC", order_type="LIMIT", price=1600))

    result = await trader.do("plan rebalance", weights=weights(TCS=9, INFY=1))

    assert (result["status"], trades(trader)[0]) == ("sent", ("INFY", -10))


async def test_invest_ends_once_prices_have_risen_past_its_amount(trader):
    asked = await trader.ask("plan invest", amount=50_000, weights=weights(TCS=1, INFY=1))
    asked.approval.assessment.keep_fresh()
    trader.kite.pin_price(TCS, 3700)
    await trader.in_time(asked.call.done)

    assert "would cost ₹53,600.00, and the amount was ₹50,000.00" in await asked.error()
    assert not trader.wire.writes


async def test_a_rise_in_the_dialog_and_one_after_it_do_not_add_up_past_the_amount(trader):
    asked = await trader.ask("plan invest", amount=32_400, weights=weights(TCS=1))
    asked.approval.assessment.keep_fresh()
    trader.kite.pin_price(TCS, 3280)
    await trader.in_time(lambda: asked.approval.assessment.revision)
    asked.approval.assessment.freeze()
    trader.kite.pin_price(TCS, 3340)
    trader.clock.advance(4)

    assert "would cost ₹33,400.00" in await asked.approve_in_vain()


async def test_new_shares_are_named_if_their_stop_was_for_only_part_of_the_holding(trader):
    trader.kite.add_gtt(TCS, [3000], quantity=10)

    result = await trader.do("plan rebalance", weights=weights(INFY=1, TCS=1))

    assert stopped(trader) == {(TCS, "CNC"): 10}
    assert result["left_out"] == [
        f"A stop for the {trader.position(TCS)} new TCS: "
        "the one that it has is for only part of the holding"
    ]
