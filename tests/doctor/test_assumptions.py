"""The check against Kite: on the practice account, on Zerodha's samples, and broken each way."""

import json

import pytest

from kite_desktop import __version__, practice
from kite_desktop.doctor.assumptions import monitor
from kite_desktop.doctor.assumptions.outcome import check_assumptions
from kite_desktop.doctor.assumptions.table import ASSUMPTIONS
from tests.support.command_line import run_kite
from tests.support.insights import answer_with, answer_with_samples, ask, from_kite, idle, trade
from tests.support.logging_in import add_profile, log_in
from tests.support.views import APPS, drawn, populate, tray_figures

SUMMARY = "/portfolio/holdings/summary"
HOLDINGS, POSITIONS = "/portfolio/holdings", "/portfolio/positions"
OF_HOLDINGS = {"brief", "allocation", "stop_coverage", "holdings", "menu"}
OF_POSITIONS = {"brief", "stop_coverage", "options", "holdings", "positions", "menu"}
OF_ORDERS = {"brief", "stop_coverage", "orders", "gtt"}

# For each assumption: a reply, what changes in its rows, and everywhere that is then in doubt.
BREACHES = {
    "holding_quantities": (HOLDINGS, {"opening_quantity": 7}, OF_HOLDINGS),
    "holdings_value": (SUMMARY, {"current_value": 123_456}, OF_HOLDINGS),
    "holdings_cost": (SUMMARY, {"invested_amount": 123_456}, {"brief", "allocation", "holdings"}),
    "holdings_pnl": (SUMMARY, {"total_pnl": -123_456}, {"brief", "allocation", "holdings"}),
    "holdings_day_pnl": (SUMMARY, {"today_pnl": 123_456}, {"brief", "holdings", "menu"}),
    "multipliers": (
        POSITIONS,
        {"multiplier": 7, "pnl": None, "m2m": None},
        {*OF_POSITIONS, "trades"},
    ),
    "position_pnl": (POSITIONS, {"pnl": 123_456}, {"brief", "options", "positions"}),
    "position_day_pnl": (POSITIONS, {"m2m": 123_456}, {"brief", "holdings", "positions", "menu"}),
    "holding_fields": (HOLDINGS, {"discrepancy": None}, OF_HOLDINGS),
    "position_fields": (POSITIONS, {"buy_value": None}, OF_POSITIONS),
    "order_fields": ("/orders", {"filled_quantity": None}, OF_ORDERS),
    "order_words": ("/orders", {"status": "PARKED"}, OF_ORDERS),
    "trigger_words": ("/gtt/triggers", {"status": "paused"}, {"stop_coverage", "gtt"}),
    "position_words": (POSITIONS, {"product": "SLB"}, OF_POSITIONS),
    "readable_rows": ("/gtt/triggers", {"condition": None}, set()),
    "lists": ("/alerts", None, set()),
    "other_fields": ("/mf/holdings", {"average_price": None}, set()),
    "new_fields": ("/orders", {"algo_id": "1"}, set()),
}


async def breach(rig, name, account=None):
    kite = (account or rig.account).kite
    path, changes, _ = BREACHES[name]
    data = await kite.read(path)
    if path == HOLDINGS:  # whose path is the start of this one's
        answer_with(rig, SUMMARY, await kite.read(SUMMARY))
    if path == POSITIONS:
        data = {"net": [row | changes for row in data["net"]], "day": []}
    elif changes:
        data = data | changes if path == SUMMARY else [row | changes for row in data]
    answer_with(rig, path, changes and data)


async def in_doubt(rig, assistant, sentence):
    """The reports, views and menu that say so."""
    modes = ("brief", "allocation", "stop_coverage", "trades")
    shown = {mode: await ask(assistant, mode) for mode in modes}
    shown["options"] = await ask(assistant, "options", underlying="NIFTY")
    shown |= {it: await drawn(assistant, it) for it in ("holdings", "positions", "orders", "gtt")}
    places = {name for name, it in shown.items() if sentence in it.get("in_doubt", ())}
    return places | ({"menu"} if "in doubt" in (await tray_figures(rig)).day_pnl else set())


async def findings(rig, account=None):
    checks = await rig.core.doctor.examine(account or rig.account)
    return [it for it in checks if it.name == "Kite's data"]


async def test_an_untidy_practice_account_meets_every_assumption_and_is_only_read(rig):
    rig.kite.call(populate)
    trade(rig, "NSE:ITC", "SELL", 40)
    trade(rig, "BSE:SBIN", "SELL", 90)
    crude = rig.kite.call(lambda kite: kite.contracts("CRUDEOIL", "FUT"))[0]
    rig.kite.call(lambda kite: kite.set_position(crude, "NRML", -2, 5300, overnight=True))

    outcome = await check_assumptions(rig.account)

    assert outcome.differences == {name: [] for name in ASSUMPTIONS}
    assert {request.method for request in rig.wire.requests} == {"GET"}


async def test_each_broken_assumption_is_found_and_doubted_wherever_it_matters(rig):
    rig.kite.call(populate)
    assistant = await rig.connect(**APPS)
    assert BREACHES.keys() == ASSUMPTIONS.keys()

    for name, (_, _, places) in BREACHES.items():
        await breach(rig, name)
        sentence = ASSUMPTIONS[name].if_broken

        (finding,) = await findings(rig)
        assert finding.detail.startswith(sentence), name
        assert finding.state == ("failed" if places else "warning"), name
        assert await in_doubt(rig, assistant, sentence) == places, name

        rig.wire.heal()
        assert [it.state for it in await findings(rig)] == ["ok"], name
    assert "in_doubt" not in await ask(assistant, "brief")
    assert not rig.person.notices


async def test_a_holding_that_does_not_shrink_with_a_sale_is_found(rig):
    before = await from_kite(rig, HOLDINGS)
    trade(rig, "NSE:INFY", "SELL", 40)
    answer_with(rig, SUMMARY, await from_kite(rig, SUMMARY))
    answer_with(rig, HOLDINGS, before)

    assert "INFY does not show the 40 sold today" in (await findings(rig))[0].detail


async def test_a_price_that_jumps_between_two_replies_is_no_disagreement(rig):
    jumped = await from_kite(rig, SUMMARY) | {"current_value": 123_456}
    rig.wire.reply("GET", SUMMARY, body={"data": jumped})

    assert [it.state for it in await findings(rig)] == ["ok"]


async def test_a_holding_with_no_cost_is_not_held_against_kites_pnl(rig):
    rig.kite.call(lambda kite: kite.set_holding("NSE:TCS", 500, 0))

    outcome = await check_assumptions(rig.account)

    assert (outcome.broken, outcome.differences["holdings_pnl"]) == ([], None)


async def test_a_doubt_lasts_while_there_is_nothing_to_disprove_it(rig):
    rig.kite.call(populate)
    await breach(rig, "position_pnl")
    await findings(rig)
    rig.wire.heal()
    answer_with(rig, POSITIONS, {"net": [], "day": []})
    await rig.restart()

    assert rig.account.doubts.figures_by_reason
    assert "found earlier" in (await findings(rig))[0].detail


async def test_zerodhas_samples(rig, zerodha_data):
    answer_with_samples(rig, zerodha_data)

    outcome = await check_assumptions(rig.account)

    # The sample summary is of some other account than the sample holdings.
    assert outcome.broken == ["holdings_value", "holdings_cost", "holdings_pnl"]
    assert outcome.differences["holdings_value"] == ["₹3,65,502.15 here, ₹47,842.64 at Kite"]
    assert all(outcome.differences[name] is not None for name in ASSUMPTIONS)


async def test_the_bug_report_has_shapes_and_failures_and_nothing_private(rig, home, tmp_path):
    rig.kite.call(populate)
    private = {"INE009A01021": 1, "AB1234": 1, "algo_id": "NSE:INFY", "status": "HELD 250105"}
    answer_with(rig, "/orders", [row | private for row in await from_kite(rig, "/orders")])
    await breach(rig, "position_pnl")

    done = await run_kite(home, "doctor", "--report", str(tmp_path / "report.json"))

    report = json.loads((tmp_path / "report.json").read_text())
    assert (done.code, report["format"]) == (1, 1)
    assert "AXISBANK" in done.out
    assert report["versions"]["tray"] == report["versions"]["kite_desktop"] == __version__
    failed = {name for name, state in report["kite"]["assumptions"].items() if state == "failed"}
    assert failed == {"position_pnl", "order_words", "new_fields"}
    assert report["kite"]["shapes"]["holdings"]["mtf.quantity"] == "number"
    assert report["kite"]["unexpected"]["new_fields"] == ["orders: (withheld), algo_id"]
    text = json.dumps([report["checks"], report["kite"]])
    login = rig.account.session.login
    symbols = [row["tradingsymbol"] for row in await from_kite(rig, HOLDINGS)]
    for secret in (*symbols, "NIFTY", login.user_id, login.access_token, practice.API_KEY):
        assert secret not in text
    assert not any(map(str.isdigit, text.replace("t1_", "").replace("m2m", "")))


class TestAfterALogin:
    @pytest.fixture
    async def rig(self, make_rig):
        rig = await make_rig(logged_in=False)
        await log_in(rig, await add_profile(rig))
        return rig

    async def checks_itself(self, rig):
        account = await rig.core.profiles.open()
        await account.restored()
        await account.catalog.ready(60)
        rig.wire.forget()
        await idle()
        rig.clock.advance(monitor.DELAY)
        await idle()
        await account.kite.profile()  # behind any request that was on its way
        await rig.core.doctor.assumptions._tasks.finish()
        return bool(rig.wire.sent("GET", SUMMARY))

    async def test_it_runs_once_for_each_release(self, rig, monkeypatch):
        assert await self.checks_itself(rig)
        await rig.restart()
        assert not await self.checks_itself(rig)

        monkeypatch.setattr(monitor, "__version__", "99.0")
        await rig.restart()
        assert await self.checks_itself(rig)
        assert not rig.person.notices

    async def test_a_disagreement_is_shown_once_and_doubted_until_it_is_gone(self, rig):
        await breach(rig, "holdings_value", await rig.core.profiles.open())
        assert await self.checks_itself(rig)
        await rig.restart()
        assert await self.checks_itself(rig)

        (notice,) = rig.person.notices
        assert ASSUMPTIONS["holdings_value"].if_broken in notice.body
        assistant = await rig.connect()
        assert (await ask(assistant, "brief"))["in_doubt"]

        rig.wire.heal()
        account = await rig.core.profiles.open()
        await account.session.log_out()
        await log_in(rig, account)
        assert await self.checks_itself(rig)
        assert "in_doubt" not in await ask(assistant, "brief")

    async def test_a_new_profile_under_an_old_name_is_checked_afresh(self, rig):
        assert await self.checks_itself(rig)
        await rig.core.profiles.remove("personal")
        await log_in(rig, await add_profile(rig))

        assert await self.checks_itself(rig)

    async def test_one_that_kite_cut_short_is_run_again(self, rig):
        rig.wire.reply("GET", HOLDINGS, body={"data": "?"}, times=None)
        assert await self.checks_itself(rig)
        rig.wire.heal()
        await rig.restart()

        assert await self.checks_itself(rig)
        assert not rig.person.notices
