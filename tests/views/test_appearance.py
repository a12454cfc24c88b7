"""Every view in both themes and at both widths. VIEW_SCREENSHOTS names a folder for pictures."""

import itertools
import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.views import EVERY_VIEW, populate

pytestmark = pytest.mark.downloads

WATCHLIST = ["NIFTY 50", "INFY", "RELIANCE", "TCS", "M&M", "NSE:NOSUCH"]
SCENES = {view: (view, arguments) for view, arguments in EVERY_VIEW.items()} | {
    "quotes": ("quote", {"instruments": WATCHLIST}),
    "held_chain": ("option_chain", {"expiry": "2027-01-12"}),
    "named_search": ("search", {"query": "State Bank of India"}),
}
BACKGROUNDS = {"light": "rgb(255, 255, 255)", "dark": "rgb(25, 27, 32)"}
OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll(".scroller, .panel")]
    .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className)"""


async def test_every_view_fits_its_frame_and_follows_the_theme(rig, host):
    rig.kite.call(populate)
    overflowing = {}
    for name, (view, arguments) in SCENES.items():
        await host.open(view, **arguments)
        await expect(host.view.get_by_role("alert")).to_have_count(0)
        for width, theme in itertools.product((860, 360), BACKGROUNDS):
            await host.set_width(width)
            await host.set_theme(theme)
            body = host.view.locator("body")
            await expect(body).to_have_css("background-color", BACKGROUNDS[theme])
            if boxes := await body.evaluate(OVERFLOWING):
                overflowing[name, width] = boxes
            if folder := os.environ.get("VIEW_SCREENSHOTS"):
                path = Path(folder) / f"{name}-{theme}-{width}.png"
                await host.page.locator("iframe").screenshot(path=path)
    assert not overflowing
