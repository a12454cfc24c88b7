"""The page in Chromium, in a sandboxed frame under the official bridge, on real results."""

import re

import pytest
from playwright.async_api import expect

from kite_desktop.accounts.doubts import OF_HOLDINGS, Doubts
from kite_desktop.finance.rupees import signed_rupees
from tests.support.insights import answer_with, ask, trade
from tests.support.views import EVERY_VIEW, HALF_YEAR, populate

pytestmark = pytest.mark.downloads

HOSTILE = '<img src="http://127.0.0.1:9/x" onerror="document.body.remove()"></script>'
PICTURE = "canvas => canvas.toDataURL()"


async def test_realised_pnl_is_drawn_by_month_and_a_year_can_be_chosen(make_rig, make_host):
    host = await make_host(await make_rig(logged_in=False), "--profile", "practice")
    await host.open("pnl")
    months = host.view.locator(".panel", has_text="Net by month").get_by_role("listitem")
    await expect(months).to_have_count(25)

    await host.view.get_by_role("button", name="2025-26").click()

    await expect(months).to_have_count(12)
    await expect(months.first).to_contain_text("Mar 2026")
    await expect(host.view.get_by_text("1 Apr 2025 to 31 Mar 2026")).to_be_visible()


async def test_holdings_sort_filter_page_and_refresh(rig, host):
    await host.open("holdings", limit=5)
    await expect(host.figure("Current value")).to_have_text("₹10,10,540.00")
    await expect(host.view.locator("header")).to_contain_text("5 Jan, 10:3")
    await expect(host.view.locator(".allocation li").first).to_have_text("RELIANCE16.6%")

    await host.press("Instrument")
    await expect(host.symbols).to_have_text(["BAJAJ-AUTO", "GOLDBEES", "HDFCBANK", "INFY", "ITC"])
    await host.press("Next page")
    await expect(host.symbols).to_have_text(["LT", "M&M", "RELIANCE", "SBIN", "SUNPHARMA"])
    await expect(host.view.get_by_role("navigation")).to_contain_text("6–10 of 12")
    await host.view.get_by_label("Rows per page").select_option("25")
    await expect(host.symbols).to_have_count(12)

    box = host.view.get_by_role("searchbox")
    await box.press_sequentially("ta")
    await expect(host.symbols).to_have_text(["TATASTEEL"])
    await expect(host.figure("Current value")).to_have_text("₹10,10,540.00")
    rig.kite.call(lambda kite: kite.pin_price("NSE:TATASTEEL", 200))
    await host.press("Refresh")
    await expect(host.row("TATASTEEL")).to_contain_text("60,000.00")
    await box.fill("nothing")
    await expect(host.view.get_by_text("Nothing matches")).to_be_visible()


async def test_figures_that_differ_from_the_accounts_day_pnl_say_why(rig, host):
    rig.kite.call(populate)
    trade(rig, "NSE:HDFCBANK", "SELL", 50)
    brief, footnote = await ask(host.assistant, "brief"), host.view.locator(".footnote")

    await host.open("holdings")
    await expect(host.figure("Today")).to_have_text(signed_rupees(brief["holdings"]["day_pnl"]))
    await expect(footnote).to_contain_text(f"day P&L is {signed_rupees(brief['day_pnl'])}.")

    await host.open("positions")
    await expect(footnote).to_contain_text("measured against what the shares cost.")


async def test_what_is_unread_or_in_doubt_is_said_and_never_called_none(rig, host):
    rig.account.doubts = Doubts({"Their value differs from Kite's.": OF_HOLDINGS})
    rig.kite.call(lambda kite: kite.set_holding("NSE:TCS", 5, 0))
    answer_with(rig, "/portfolio/positions", None)

    await host.open("holdings")
    await expect(host.view.locator(".note")).to_have_text(
        [
            "In doubt. Their value differs from Kite's.",
            "Positions: Kite sent no list, so it is not known whether there are any.",
            "Not in the total cost or P&L: TCS (no average price).",
        ]
    )

    await host.open("positions")
    await expect(host.view.locator(".message")).to_have_text("Nothing to show")


async def test_typing_goes_on_while_an_answer_is_on_its_way(rig, host):
    await host.open("holdings")
    slow = rig.wire.hang("GET", "/portfolio/holdings")

    await host.view.get_by_role("searchbox").press("t")
    await expect(host.view.locator("main")).to_have_attribute("aria-busy", "true")
    await host.page.keyboard.type("c")
    slow.release()
    await expect(host.symbols).to_have_text(["ITC", "TCS"], use_inner_text=True)
    await host.page.keyboard.type("s")

    await expect(host.symbols).to_have_text(["TCS"])


async def test_the_keyboard_drills_to_a_quote_and_a_chart_and_back(host):
    await host.open("holdings")
    keyboard = host.page.keyboard

    await host.button("P&L").focus()
    await keyboard.press("Enter")
    await expect(host.symbols.first).to_have_text("HDFCBANK")
    for key in ("Tab", "ArrowDown", "ArrowDown", "Enter"):
        await keyboard.press(key)
    await expect(host.title).to_have_text("NSE:INFY")
    await expect(host.view.locator(".depth tbody tr")).to_have_count(10)
    await expect(host.view.locator(".headline")).to_contain_text("1,500.00")

    await host.button("Chart").press("Enter")
    await expect(host.figure("Last candle")).to_have_text("1,500.00")
    await keyboard.press("Escape")
    await keyboard.press("Escape")
    await expect(host.button("INFY")).to_be_focused()

    await keyboard.press("ArrowRight")
    await expect(host.button("Chart of NSE:INFY")).to_be_focused()
    await keyboard.press("Enter")
    await expect(host.view.get_by_role("slider")).to_be_visible()
    await host.press("Back")
    await expect(host.symbols.first).to_have_text("HDFCBANK")


async def test_the_chart_has_a_crosshair_zoom_pan_and_spans(host):
    await host.open("historical", **EVERY_VIEW["historical"])
    chart, readout = host.view.get_by_role("slider"), host.view.locator(".readout")
    canvas = host.view.locator("canvas")
    candles = await host.assistant.call("market", mode="historical", id="NSE:INFY", **HALF_YEAR)

    await chart.hover(position={"x": 1, "y": 100})
    await expect(readout).to_contain_text(f"7 Jul 2026O {candles['data'][0]['open']:,.2f}")
    await expect(chart.locator(".vertical")).to_be_visible()
    await chart.press("ArrowRight")
    await expect(readout).to_contain_text("8 Jul 2026")

    await chart.press("End")
    await host.press("Zoom in")
    await chart.hover(position={"x": 1, "y": 100})
    await expect(chart).to_have_attribute("aria-valuenow", "49")
    await chart.drag_to(chart, source_position={"x": 9, "y": 9}, target_position={"x": 700, "y": 9})
    await chart.hover(position={"x": 1, "y": 100})
    await expect(chart).to_have_attribute("aria-valuenow", "0")

    in_the_light = await canvas.evaluate(PICTURE)
    await host.set_theme("dark")
    assert await canvas.evaluate(PICTURE) != in_the_light

    await host.press("1D")
    await chart.press("Home")
    await expect(readout).to_contain_text("5 Jan 2027, 09:15")
    await host.view.get_by_label("Candle size").select_option("30minute")
    await expect(host.view.get_by_text("3 candles")).to_be_visible()


async def test_positions_funds_orders_and_gtts(rig, host):
    rig.kite.call(populate)

    await host.open("positions")
    total = await host.figure("Total P&L").inner_text()
    await expect(host.row("AXISBANK")).to_contain_text(re.compile(r"Short.*\+2,480\.00"))
    await expect(host.row("Jan future")).to_have_count(1)
    await host.press("Day")
    await expect(host.row("future")).to_have_count(0)
    await expect(host.figure("Total P&L")).to_have_text(total)

    await host.open("funds")
    await expect(host.view.get_by_text("₹10,00,000.00")).to_be_visible()
    await expect(host.view.get_by_role("meter", name="Equity margin used")).to_be_visible()

    await host.open("orders")
    await expect(host.row("INFY")).to_contain_text(re.compile(r"10:3\d:\d\d.*Buy 40 / 100"))
    await expect(host.row("INFY").get_by_role("meter")).to_have_attribute("aria-valuenow", "40")
    await host.view.get_by_role("searchbox").fill("sell open")
    await expect(host.symbols).to_have_text(["RELIANCE", "TCS"])

    await host.open("gtt")
    await expect(host.symbols).to_have_text(["HDFCBANK", "INFY", "ASIANPAINT", "ITC"])
    await expect(host.row("INFY").locator(".distance .leg")).to_have_text(["−6.00%", "+12.00%"])


async def test_the_chain_search_and_a_list_of_quotes(host):
    await host.open("option_chain")
    money = host.view.locator(".at-the-money")
    await expect(money.get_by_role("rowheader")).to_have_text("26,000")
    await expect(money).to_be_in_viewport()
    await host.view.get_by_label("Expiry").select_option("2027-01-12")
    await money.get_by_role("button", name="NFO:NIFTY2711226000PE").click()
    await expect(host.view.get_by_text("Open interest")).to_be_visible()
    await host.press("Back")
    await expect(money).to_be_in_viewport()

    await host.open("search", query="infy")
    await host.press("Next page")
    await expect(host.view.get_by_role("navigation")).to_contain_text("101–")
    await host.view.get_by_role("searchbox").fill("infosys bpm")
    await expect(host.view.get_by_role("heading", name="Guesses")).to_be_visible()
    await expect(host.view.get_by_text('Nothing here matches "bpm".')).to_be_visible()
    await host.view.get_by_role("searchbox").fill("bank nifty")
    await expect(host.view.get_by_role("heading", name="Best matches")).to_be_visible()
    await host.view.locator(".matches").get_by_role("button", name="NIFTY BANK").first.click()
    await expect(host.title).to_have_text("NSE:NIFTY BANK")

    await host.open("quote", instruments=["INFY", "TCS", "ITC", "NSE:NOSUCH"])
    await expect(host.view.get_by_text("no quote for NSE:NOSUCH")).to_be_visible()
    await host.press("Last price")
    await expect(host.symbols).to_have_text(["TCS", "INFY", "ITC"])


async def test_loading_empty_failed_and_logged_out(rig, host):
    alert = host.view.get_by_role("alert")
    slow = rig.wire.hang("GET", "/orders")
    await host.begin("orders")
    await expect(host.view.get_by_role("img", name="Loading")).to_be_visible()
    slow.release()
    await expect(host.view.get_by_text("No orders today")).to_be_visible()

    refusal = {"status": 400, "error_type": "GeneralException", "message": "Down for repairs"}
    rig.wire.refuse("GET", "/portfolio", **refusal)
    await host.open("holdings")
    await expect(alert).to_contain_text("Down for repairs")
    await host.press("Try again")
    await expect(host.symbols).to_have_count(12)

    rig.wire.refuse("GET", "/portfolio", **refusal)
    await host.press("Refresh")
    await expect(alert).to_contain_text("Still showing what was fetched on 5 Jan 2027")
    await expect(host.symbols).to_have_count(12)

    rig.kite.call(lambda kite: kite.set_options(free_plan=True))
    await host.press("INFY")
    await expect(alert).to_contain_text("This needs Kite’s paid plan")
    await host.open("option_chain")
    await expect(host.view.get_by_text("No prices or OI.")).to_be_visible()
    await expect(host.figure("NIFTY 50")).to_have_text("—")

    rig.kite.call(lambda kite: kite.revoke_tokens())
    await host.open("funds")
    await expect(alert).to_contain_text("Log in to Kite")


async def test_outside_text_stays_text_and_missing_numbers_stay_missing(rig, make_host):
    host = await make_host(rig, "--exclude", "market")
    held = {"exchange": "NSE", "tradingsymbol": f"{HOSTILE}\u202e", "quantity": 5, "last_price": 0}
    rig.wire.reply("GET", "/portfolio/holdings", body={"status": "success", "data": [held]})

    await host.open("holdings")

    assert await host.symbols.text_content() == HOSTILE
    await expect(host.view.locator("img")).to_have_count(0)
    await expect(host.figure("Current value")).to_have_text("—")
    await expect(host.view.locator("td.number")).to_have_text(["5", *[re.compile("^—")] * 5])
    await expect(host.view.locator(".note")).to_contain_text("(no last price)")
    await expect(host.view.locator("tbody button")).to_have_count(0)  # market is excluded
