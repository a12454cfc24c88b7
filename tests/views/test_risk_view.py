import pytest
from playwright.async_api import expect

from tests.insights.test_risk import hold_condor

pytestmark = pytest.mark.downloads


async def test_the_chart_reads_out_the_worst_loss_at_its_edge(rig, host):
    hold_condor(rig)
    await host.open("risk")

    await expect(host.figure("Worst loss")).to_have_text("₹7,475.00")
    await expect(host.view.locator("polyline")).to_have_count(2)
    await host.view.locator(".plot").hover(position={"x": 2, "y": 50})
    await expect(host.view.locator(".readout")).to_contain_text("On 12 Jan −₹7,475.00")

    await host.view.get_by_label("Underlying").select_option("INFY")
    await expect(host.title).to_have_text("INFY risk")
    await expect(host.view.locator("polyline")).to_have_count(1)


async def test_the_free_plan_draws_the_expiry_alone(make_rig, make_host):
    rig = await make_rig(free_plan=True)
    hold_condor(rig)
    host = await make_host(rig)
    await host.open("risk")

    await expect(host.view.locator("polyline")).to_have_class("expiry")
    await expect(host.figure("Delta")).to_have_text("—")
