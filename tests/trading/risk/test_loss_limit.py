import pytest

from kite_desktop.base.errors import InvalidInput
from kite_desktop.trading.loss_offers import CANCEL_ENTRIES, EXIT_ALL
from tests.support.insights import break_down, idle
from tests.support.logging_in import add_profile, log_in
from tests.support.trader import STOP_GTT, Trader, code_of, limit, market, order_alert
from tests.support.waiting import eventually

POSITIONS = "/portfolio/positions"
REACHED = "Daily loss limit reached"
ENTRY = market("NSE:TCS", 1)


@pytest.fixture
async def trader(rig, assistant):
    """Long 100 SBIN from 800, with a limit of ₹5,000."""
    return await with_a_limit(Trader(rig, assistant))


async def with_a_limit(trader):
    trader.kite.pin_price("NSE:SBIN", 800)
    trader.kite.set_position("NSE:SBIN", "MIS", 100, 800)
    await trader.rig.set_policy(max_daily_loss=5000)
    await eventually(lambda: trader.wire.sent("GET", POSITIONS))
    await trader.call("insights brief")
    return trader


def lose(trader, rupees):
    trader.kite.pin_price("NSE:SBIN", 800 - rupees / 100)


async def reach_the_limit(trader):
    lose(trader, 5000)
    await trader.call("insights brief")


async def pass_time(trader, seconds):
    for _ in range(seconds // 10):
        trader.clock.advance(10)
        await trader.call("session status")


@pytest.mark.parametrize(
    ("what", "arguments"),
    [
        ("orders place", ENTRY),
        ("orders place", limit()),
        ("orders place", market("NSE:SBIN", -101)),
        ("orders basket", {"legs": [market("NSE:SBIN", -100), ENTRY]}),
        ("gtt place", STOP_GTT | {"transaction_type": "BUY"}),
        ("alerts create", order_alert(limit())),
    ],
)
async def test_a_proposal_finds_the_loss_and_is_refused(trader, what, arguments):
    lose(trader, 5000)
    error = await trader.refusal(what, **arguments)
    assert code_of(error) == "limit_exceeded"
    assert "₹5,000.00 was reached, so until 06:00 IST" in error


async def test_a_rupee_short_of_the_limit_passes_and_holdings_do_not_count(trader):
    lose(trader, 4990)
    trader.kite.pin_price("NSE:INFY", 1000)
    await trader.do("orders place", **ENTRY)
    assert trader.position("NSE:TCS") == 1


async def test_a_closed_position_still_counts(trader):
    lose(trader, 5000)
    trader.kite.place_order(**market("NSE:SBIN", -100))
    assert code_of(await trader.refusal("orders place", **ENTRY)) == "limit_exceeded"


async def test_cancellations_protection_and_exits_pass_the_loss_limit(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    await reach_the_limit(trader)

    await trader.do("orders cancel", order_id=order_id)
    await trader.do("plan protect", stop_percent=2, instruments=["NSE:SBIN"])
    await trader.do("plan exit", all=True)

    assert (trader.position("NSE:SBIN"), trader.live_orders()) == (0, [])


async def lose_a_price(trader):
    rows = await trader.rig.account.kite.read(POSITIONS)
    unpriced = rows["net"][0] | {"tradingsymbol": "LT", "last_price": 0}
    body = {"status": "success", "data": {"net": [*rows["net"], unpriced], "day": []}}
    trader.wire.reply("GET", POSITIONS, body=body, times=None)


async def test_the_last_check_holds_an_entry_back_if_the_pnl_is_unknown(trader):
    asked = await trader.ask("orders place", **ENTRY)
    await lose_a_price(trader)
    assert code_of(await asked.approve_in_vain()) == "limit_exceeded"


async def test_an_unknown_pnl_blocks_entries_but_not_exits(trader):
    await lose_a_price(trader)
    assert "could not be found" in await trader.refusal("orders place", **ENTRY)
    await trader.do("orders place", **market("NSE:SBIN", -100))


@pytest.mark.parametrize("order", [ENTRY, limit()], ids=["intraday", "delivery"])
async def test_the_last_check_finds_a_loss_made_while_the_dialog_was_open(trader, order):
    asked = await trader.ask("orders place", **order)
    lose(trader, 5000)
    assert code_of(await asked.approve_in_vain()) == "limit_exceeded"
    assert not trader.wire.writes


async def test_the_last_check_holds_an_entry_back_if_the_positions_fail(trader):
    asked = await trader.ask("orders place", **limit())
    break_down(trader.rig, POSITIONS)
    await asked.approve_in_vain()
    assert not trader.wire.writes


async def test_the_last_check_reads_the_positions_once(trader):
    asked = await trader.ask("orders place", **ENTRY)
    trader.wire.forget()
    await asked.approve()
    before_the_write = trader.wire.requests[: trader.wire.requests.index(trader.wire.writes[0])]
    assert [it.path for it in before_the_write].count(POSITIONS) == 1


async def test_a_limit_reached_while_the_journal_is_written_stops_the_order(trader, monkeypatch):
    asked, journal = await trader.ask("orders place", **ENTRY), trader.rig.core.trading.journal
    save = journal.save

    async def save_slowly(entry, **how):
        await save(entry, **how)
        if entry.attempts[0].state == "sending":
            trader.rig.account.policy_store.note_pnl(-5000)

    monkeypatch.setattr(journal, "save", save_slowly)
    assert code_of(await asked.approve_in_vain()) == "limit_exceeded"
    assert not trader.wire.writes


async def test_reaching_the_limit_closes_waiting_entries_and_leaves_exits(trader):
    entry = await trader.ask("orders place", **ENTRY)
    exit = await trader.ask("orders place", **market("NSE:SBIN", -100))

    await reach_the_limit(trader)

    await eventually(lambda: not entry.question.is_open, timeout=5)
    assert code_of(await entry.error()) == "limit_exceeded"
    await exit.approve()
    assert trader.position("NSE:SBIN") == 0


async def test_a_plan_under_way_sends_nothing_more_that_adds(trader):
    cover, short = trader.option("CE", 26400), trader.option("CE", 26200)
    trader.kite.hold_next_order(cover)
    asked = await trader.ask("orders basket", legs=[market(cover, 65), market(short, -65)])
    asked.question.approve()
    (resting,) = await eventually(trader.live_orders)

    await reach_the_limit(trader)
    trader.kite.fill_order(resting["order_id"])

    await asked.call
    assert (trader.position(cover), trader.position(short)) == (65, 0)


async def test_a_stop_stays_when_the_reversal_that_it_makes_way_for_is_refused(trader):
    stop = market("NSE:SBIN", -100, order_type="SL", trigger_price=700, price=695)
    trader.kite.place_order(**stop)
    asked = await trader.ask("orders place", **market("NSE:SBIN", -200))
    assert len(asked.approval.entry.attempts) == 2
    lose(trader, 5000)

    await asked.approve_in_vain()

    assert not trader.wire.writes


async def test_the_lock_outlasts_a_recovery_a_higher_limit_and_a_restart(make_rig):
    rig = await make_rig(logged_in=False)
    rig.account = await add_profile(rig)
    await log_in(rig, rig.account)
    trader = await with_a_limit(Trader(rig, await rig.connect()))
    await reach_the_limit(trader)
    await eventually(lambda: any("loss lock" in service for service, _ in rig.keyring.entries))
    lose(trader, -1000)
    await rig.set_policy(max_daily_loss=None)

    await rig.restart()

    trader = Trader(rig, await rig.connect())
    assert code_of(await trader.refusal("orders place", **ENTRY)) == "limit_exceeded"
    lock = {"until": "2027-01-06T06:00:00+05:30", "cause": "max_daily_loss"}
    assert (await trader.call("session status"))["exits_only"] == lock
    rig.clock.shift_wall_clock(19.5 * 3600)
    assert (await trader.call("session status"))["exits_only"] is None


async def test_yesterdays_rows_do_not_cost_a_second_day(trader):
    trader.clock.shift_wall_clock(-4 * 3600)
    await reach_the_limit(trader)
    assert (await trader.call("session status"))["exits_only"] is None


@pytest.mark.parametrize("choice", [CANCEL_ENTRIES, EXIT_ALL])
async def test_the_watch_finds_it_names_resting_entries_and_offers_ways_out(trader, choice):
    trader.kite.place_order(**limit(exchange="NSE"))
    trader.kite.add_gtt("NSE:INFY", [1400])
    trader.person.chooses = choice
    lose(trader, 5500)

    await pass_time(trader, 30)

    assert "These can still fill: buy 10 INFY." in await trader.notice(REACHED)
    assert not trader.wire.writes
    (await trader.person.next_question()).approve()
    left = (100, 0) if choice == CANCEL_ENTRIES else (0, 1)
    await eventually(lambda: (trader.position("NSE:SBIN"), len(trader.live_orders())) == left)
    assert len(trader.active_gtts()) == 1


async def test_the_watch_reads_each_half_minute_and_stops_when_flat(trader):
    readings = []
    trader.rig.account.parsed.positions_read.connect(readings.append)
    trader.wire.forget()
    for count in (1, 2):
        await pass_time(trader, 30)
        await eventually(lambda count=count: len(trader.wire.requests) == len(readings) == count)
        await trader.call("session status")
    trader.kite.place_order(**market("NSE:SBIN", -100))
    await pass_time(trader, 30)
    await eventually(lambda: not any(row.quantity for row in readings[-1]))
    trader.wire.forget()

    await pass_time(trader, 300)
    await idle()
    assert trader.wire.requests == []


async def test_with_no_limit_an_open_position_is_not_watched(trader):
    await trader.rig.set_policy(max_daily_loss=None)
    await trader.call("insights brief")
    trader.wire.forget()
    await pass_time(trader, 300)
    assert trader.wire.requests == []


async def test_a_fill_starts_the_watch(rig, assistant):
    trader = Trader(rig, assistant)
    await rig.set_policy(max_daily_loss=5000)
    trader.kite.pin_price("NSE:SBIN", 800)
    await trader.do("orders place", **market("NSE:SBIN", 100))
    lose(trader, 6000)
    await trader.in_time(lambda: any(it.title == REACHED for it in trader.person.notices))


async def test_what_is_left_is_in_the_brief_and_in_a_dialog_that_could_use_it_up(trader):
    lose(trader, 1200)
    brief = await trader.call("insights brief")
    assert brief["loss_limit"] == {"limit": 5000, "day_pnl": -1200, "left": 3800}

    stop = market("NSE:TCS", -10, order_type="SL", trigger_price=3100, price=3090)
    trader.kite.pin_price("NSE:TCS", 3200)
    for legs, is_shown in (
        ([market("NSE:TCS", 10), market("NSE:ITC", 1)], True),
        ([market("NSE:ITC", 2), market("NSE:ITC", 1)], False),
        ([market("NSE:TCS", 10), stop], False),
    ):
        asked = await trader.ask("orders basket", legs=legs)
        assert ("₹3,800.00 left today" in asked.text) is is_shown
        await asked.decline()


async def test_tightening_needs_the_person_and_sends_nothing_to_kite(trader):
    policy_store = trader.rig.account.policy_store
    await (await trader.ask("session tighten", max_daily_loss=100)).decline()
    assert policy_store.policy.max_daily_loss == 5000

    asked = await trader.ask("session tighten", max_daily_loss=3000, max_order_value=50000.5)
    assert "Daily loss limit: ₹5,000.00 → ₹3,000.00" in asked.review.terms  # not under Details
    policy = (await asked.approve())["policy"]

    assert (policy["max_daily_loss"], policy["max_order_value"]) == (3000, 50000.5)
    assert (await trader.call("orders approval_status", approval_id=asked.id))["policy"] == policy
    assert not trader.wire.writes


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"max_daily_loss": 5001, "max_order_value": 1}, "would loosen it"),
        ({"max_daily_loss": 5000}, "nothing to approve"),
        ({"max_daily_loss": 0}, "from 1 to"),
        ({"exits_only_until": "09:00"}, "between now (10:30) and the next 06:00"),
        ({"exits_only_until": "soon"}, '"hour", "day"'),
        ({}, "at least one of"),
    ],
)
async def test_a_looser_or_meaningless_value_is_refused(trader, arguments, said):
    assert said in await trader.refusal("session tighten", **arguments)


async def test_a_value_that_became_looser_while_it_waited_is_refused(trader):
    asked = await trader.ask("session tighten", max_daily_loss=3000)
    await trader.rig.set_policy(max_daily_loss=1000)
    assert "would loosen it" in await asked.approve_in_vain()
    assert trader.rig.account.policy_store.policy.max_daily_loss == 1000


async def test_a_limit_that_is_passed_already_says_so_first(trader):
    lose(trader, 2000)
    asked = await trader.ask("session tighten", max_daily_loss=1500)
    assert "−₹2,000.00 already" in asked.text
    await asked.approve()
    assert "₹1,500.00 was reached" in await trader.notice(REACHED)


@pytest.mark.parametrize("until", ["hour", "11:30", "2027-01-05T06:00:00Z"])
async def test_exits_only_can_not_be_cut_short_and_ends_by_itself(trader, until):
    await trader.do("session tighten", exits_only_until=until)

    assert "until 11:30 IST" in await trader.refusal("orders place", **ENTRY)
    assert "sooner" in await trader.refusal("session tighten", exits_only_until="11:00")
    with pytest.raises(InvalidInput):
        await trader.rig.set_policy(exits_only_until=None)
    await trader.do("orders place", **market("NSE:SBIN", -100))
    trader.clock.shift_wall_clock(3600)
    await trader.do("orders place", **ENTRY)
