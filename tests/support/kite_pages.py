"""Doing in a browser what a person does to finish orders on Kite's own page."""

import html
import re
from urllib.parse import urljoin


def hidden_fields(page):
    pairs = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return {name: html.unescape(value) for name, value in pairs}


async def press_button(browser, page):
    (action,) = re.findall(r'<form[^>]* action="([^"]*)"', page.text)
    return await browser.post(urljoin(str(page.url), action), data=hidden_fields(page))


async def finish_on_kite(trader, browser):
    ours = await browser.get(trader.person.opened_urls[-1])
    return await press_button(browser, await press_button(browser, ours))
