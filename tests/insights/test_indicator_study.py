import numpy
import pytest
import talib

from tests.support.insights import answer_with, ask, break_down


@pytest.mark.parametrize(
    ("interval", "start", "completed_until"),
    [("day", "2022-01-01", "2027-01-04"), ("15minute", "2026-10-01", "2027-01-05 10:15:00")],
)
async def test_figures_agree_with_talib_on_completed_candles(
    rig, assistant, interval, start, completed_until
):
    (ours,) = (await ask(assistant, "indicators", instruments=["infy"], interval=interval))[
        "instruments"
    ]

    span = {"interval": interval, "from_date": start, "to_date": completed_until}
    unlimited = await rig.connect("--max-reply", "0")
    candles = (await unlimited.call("market", mode="historical", id="NSE:INFY", **span))["data"]
    highs, lows, closes = (
        numpy.array([it[name] for it in candles], dtype=float) for name in ("high", "low", "close")
    )
    assert (ours["id"], ours["close"]) == ("NSE:INFY", closes[-1])
    assert completed_until.startswith(ours["candle"])
    for period in (20, 50, 200):
        assert ours["sma"][str(period)] == pytest.approx(talib.SMA(closes, period)[-1], abs=0.01)
        assert ours["ema"][str(period)] == pytest.approx(talib.EMA(closes, period)[-1], abs=0.1)
    assert ours["rsi"] == pytest.approx(talib.RSI(closes, 14)[-1], abs=0.06)
    assert ours["atr"] == pytest.approx(talib.ATR(highs, lows, closes, 14)[-1], abs=0.01)


async def test_todays_candle_counts_once_its_exchange_has_closed(rig, assistant):
    crude = rig.kite.call(lambda kite: kite.contracts("CRUDEOIL", "FUT"))[0]
    rig.clock.advance(7 * 3600)

    rows = (await ask(assistant, "indicators", instruments=["NSE:NIFTY", crude]))["instruments"]

    assert [(it["id"], it["candle"]) for it in rows] == [
        ("NSE:NIFTY 50", "2027-01-05"),
        (crude, "2027-01-04"),
    ]


async def test_too_short_a_history_gives_null(rig, assistant):
    days = [[f"2026-12-{day:02}T00:00:00+0530", 9, 9, 9, 40 - day, 1] for day in range(1, 31)]
    answer_with(rig, "/instruments/historical", {"candles": days})

    (row,) = (await ask(assistant, "indicators", instruments=["INFY"]))["instruments"]

    assert (row["sma"], row["below_sma"]) == ({"20": 19.5, "50": None, "200": None}, [20])


async def test_an_instrument_that_fails_is_named_and_the_rest_are_measured(rig, assistant):
    token = rig.account.catalog.index.find("NSE", "TCS").instrument_token
    break_down(rig, f"/instruments/historical/{token}/")

    answer = await ask(assistant, "indicators", instruments=["TCS", "INFOSIS", "ITC", "NSE:ITC"])

    assert [row["id"] for row in answer["instruments"]] == ["NSE:ITC"]
    assert "Out of order" in answer["missing"]["NSE:TCS"]
    assert "NSE:INFY" in answer["missing"]["INFOSIS"]


async def test_the_free_plan_is_named_without_asking_for_every_instrument(make_rig):
    rig = await make_rig(free_plan=True, rate_limits=True, holdings=20)
    held = rig.kite.call(lambda kite: list(kite.account.holdings))

    answer = await ask(await rig.connect(), "indicators", instruments=held)

    assert answer["instruments"] == []
    assert "paid Connect plan" in answer["missing"]["candles"]
    assert len(rig.wire.sent("GET", "/instruments/historical")) < 10
