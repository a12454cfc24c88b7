"""In Chromium: getting from one view to another, and what can be read when things are tight."""

import pytest
from playwright.async_api import expect

from tests.support.insights import break_down
from tests.support.views import EVERY_VIEW, populate

pytestmark = pytest.mark.downloads


async def test_a_position_leads_to_its_chain_and_back_to_itself(rig, host):
    rig.kite.call(populate)
    await host.open("positions")

    await host.press("Option chain of NFO:NIFTY2711226200CE")

    await expect(host.view.get_by_label("Expiry")).to_have_value("2027-01-12")
    await expect(host.view.locator(".held")).to_have_text(["+130", "−130"])
    await expect(host.view.locator("[data-centre] .held")).to_be_in_viewport()
    await host.view.get_by_role("button", name="Highest put OI").click()
    await expect(host.view.locator("[data-centre] .left.peak")).to_be_in_viewport()
    await host.press("Short 130 NFO:NIFTY2711226200CE")
    await expect(host.symbols).to_have_text(["NIFTY 12 Jan 26,200 call"])
    await host.press("Back")
    await host.press("3 positions")
    await expect(host.symbols).to_have_count(3)


async def test_a_failed_refresh_keeps_the_chains_prices_and_is_put_plainly(rig, host):
    await host.open("option_chain")
    spot = await host.figure("NIFTY 50").inner_text()
    rig.clock.advance(5)
    break_down(rig, "/quote")

    await host.press("Refresh")

    alert = host.view.get_by_role("alert")
    await expect(alert).to_contain_text("Still showing")
    await expect(host.figure("NIFTY 50")).to_have_text(spot)
    for for_a_program in ("Kite API error", "Exception", "the user"):
        await expect(alert).not_to_contain_text(for_a_program)


async def test_a_chart_offers_only_the_candles_that_its_span_can_hold(host):
    await host.open("historical", **EVERY_VIEW["historical"])
    sizes = host.view.get_by_label("Candle size").locator("option")
    await expect(sizes.first).to_have_text("3 min")

    await host.press("5Y")
    await expect(sizes).to_have_text(["30 min", "1 hour", "Daily"])
    await host.press("1D")
    await expect(sizes).to_have_count(8)
    await expect(host.view.get_by_text("from the previous close, 1,493.50")).to_be_visible()


async def test_a_search_by_name_shows_names_and_no_failure(host):
    await host.open("search", query="State Bank of India")

    await expect(host.view.locator("td.name").first).to_contain_text("SBINNSE · STATE BANK OF")
    await expect(host.view.get_by_text("No instrument")).to_have_count(0)


async def test_a_narrow_page_loses_no_figure(rig, host):
    rig.kite.call(populate)
    rig.kite.call(lambda kite: kite.set_holding("NSE:TCS", 5, 3000, pledged=10))
    rig.kite.call(lambda kite: kite.pin_price("NSE:HDFCBANK", 931.3))

    for view, texts in {
        "holdings": ["10 pledged", "Avg. price 3,000.00"],
        "orders": ["Price 1,480.00", "trigger 1,360.00", "Time 10:3", "Insufficient funds"],
        "gtt": ["Last price 931.30", "Order sent"],
    }.items():
        await host.open(view)
        await host.set_width(360)
        for text in texts:
            await expect(host.view.locator("tbody")).to_contain_text(text, use_inner_text=True)
    await expect(host.figure("Nearest trigger")).to_have_text("0.03%")
    assert (await host.view.locator(".reason:visible").bounding_box())["width"] > 300
