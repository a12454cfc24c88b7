"""An Apps-capable assistant, an account worth looking at, and a browser page that hosts views."""

from mcp.client import advertise
from playwright.async_api import expect

from kite_desktop.ui.tray.figures import TrayFigures
from tests.support.assistant import value_of

APPS = {
    "extensions": [
        advertise("io.modelcontextprotocol/ui", {"mimeTypes": ["text/html;profile=mcp-app"]})
    ]
}
PAGE_URI = "ui://kite-desktop/view.html"
HALF_YEAR = {"interval": "day", "from_date": "2026-07-07", "to_date": "2027-01-05"}
EVERY_VIEW = {
    "holdings": {},
    "positions": {},
    "funds": {},
    "pnl": {},
    "orders": {},
    "gtt": {},
    "option_chain": {},
    "risk": {},
    "quote": {"instruments": ["NSE:INFY"]},
    "historical": {"instrument_token": 408065, **HALF_YEAR},
    "search": {"query": "infy"},
}


async def drawn(assistant, view, **arguments):
    """What the page is given."""
    result = await assistant.raw("open_kite_view", view=view, **arguments)
    value_of(result)
    return result.structured_content


async def tray_figures(rig):
    """What the tray's menu would show."""
    figures = TrayFigures(rig.account)
    await figures.read(with_amounts=True, on_arrival=lambda: None)
    return figures


def populate(kite):
    """Positions, orders in every state and GTTs, on top of the opening holdings."""

    def order(symbol, side, quantity, **terms):
        usual = {"exchange": "NSE", "product": "CNC", "order_type": "LIMIT"}
        named = {"tradingsymbol": symbol, "transaction_type": side, "quantity": quantity}
        return kite.place_order(**usual | named | terms)

    kite.set_position(kite.contracts("NIFTY", "FUT")[0], "NRML", 65, 25880, overnight=True)
    kite.set_position(kite.contracts("NIFTY", "CE", 26200)[1], "NRML", -130, 96.5, overnight=True)
    kite.set_position(kite.contracts("NIFTY", "PE", 25800)[1], "NRML", 130, 131.2)
    kite.set_position("NSE:AXISBANK", "MIS", -200, 1262.4)
    order("SBIN", "BUY", 50, order_type="MARKET", product="MIS")
    order("SBIN", "SELL", 50, order_type="MARKET", product="MIS")
    kite.fill_order(order("INFY", "BUY", 100, price=1480), 40)
    order("TCS", "SELL", 10, price=3290)
    order("RELIANCE", "SELL", 60, order_type="SL", price=1358, trigger_price=1360)
    kite.reject_next_order("NSE:LT", "Insufficient funds. Required margin is 95417.84.")
    order("LT", "BUY", 25, price=3880)
    kite.add_gtt("NSE:INFY", [1410, 1680], quantity=100)
    kite.add_gtt("NSE:HDFCBANK", [931], quantity=150)
    kite.add_gtt("NSE:ASIANPAINT", [2500], quantity=12, transaction_type="BUY")
    kite.add_gtt("NSE:ITC", [408], quantity=50)
    kite.pin_price("NSE:ITC", 409)


class Host:
    """Shows views in `page`, passing their calls to the assistant's real `kite mcp`."""

    def __init__(self, page, assistant):
        self.page, self.assistant = page, assistant
        self.view = page.frame_locator("iframe")
        self.tools_called, self.requests, self.faults = set(), [], []

    async def start(self, script):
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", lambda it: it.type == "error" and self.faults.append(it.text))
        await self.page.expose_function("callTool", self._call_tool)
        await self.page.add_script_tag(content=script)
        (resource,) = (await self.assistant.client.read_resource(PAGE_URI)).contents
        self._html = resource.text

    async def begin(self, view, theme="light", **arguments):
        """Open a view without waiting for its result."""
        arguments = {"view": view} | arguments
        await self.page.evaluate(
            "openView", {"html": self._html, "args": arguments, "theme": theme}
        )

    async def open(self, view, **arguments):
        await self.begin(view, **arguments)
        await self.settled()

    async def settled(self):
        await expect(self.view.locator("main")).to_have_attribute("aria-busy", "false")

    async def press(self, name):
        await self.button(name).click()
        await self.settled()

    async def set_theme(self, theme):
        await self.page.evaluate("theme => bridge.setHostContext({ theme })", theme)
        await expect(self.view.locator("html")).to_have_attribute("data-theme", theme)

    async def set_width(self, width):
        await self.page.set_viewport_size({"width": width, "height": 1200})
        await expect(self.view.locator("body")).to_have_js_property("offsetWidth", width)

    def button(self, name):
        return self.view.get_by_role("button", name=name, exact=True)

    def figure(self, label):
        return self.view.locator(f".figures dt:text-is('{label}') + dd").first

    def row(self, text):
        return self.view.locator("tbody tr", has_text=text)

    @property
    def title(self):
        return self.view.locator("h1")

    @property
    def symbols(self):
        return self.view.locator("td.name .link")

    async def _call_tool(self, name, arguments):
        self.tools_called.add(name)
        result = await self.assistant.client.call_tool(name, arguments)
        return result.model_dump_json(by_alias=True, exclude_none=True)
