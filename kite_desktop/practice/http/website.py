"""The pages that stand in for Kite's website."""

import secrets
from collections.abc import Callable
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from kite_desktop.practice import API_KEY
from kite_desktop.practice.account.state import Ticket
from kite_desktop.practice.http.gateway import Call, receive
from kite_desktop.practice.http.markup import button, page, paragraph, table
from kite_desktop.practice.protocol import Refusal, not_found, read_list

_AUTHORISE = "/connect/portfolio/authorise/holdings/{api_key}/{id}"
_BASKET_SIZE = 10
_ORDER_HEADINGS = ("Side", "Instrument", "Quantity", "Product", "Type", "Price", "Trigger")


class Website:
    """The login, order and authorisation pages."""

    def __init__(self, redirect_url: Callable[[], str]) -> None:
        self._redirect_url = redirect_url
        self._baskets: dict[str, tuple[list[Ticket], str]] = {}

    def routes(self) -> list[Route]:
        return [
            _route("GET", "/connect/login", _login_page),
            _route("POST", "/connect/login", self._log_in),
            _route("POST", "/connect/basket", self._basket_page),
            _route("POST", "/connect/basket/{id}", self._place_basket),
            _route("GET", _AUTHORISE, _authorisation_page),
            _route("POST", _AUTHORISE, _authorise),
            _route("GET", "/web/orders", _order_book),
        ]

    def _log_in(self, call: Call) -> Response:
        _check_key(call.query.get("api_key"))
        return self._back_to_app(call, call.query.get("redirect_params", ""))

    def _basket_page(self, call: Call) -> Response:
        _check_key(call.form.get("api_key"))
        tickets = read_list(Ticket, call.form.get("data", ""))
        if len(tickets) > _BASKET_SIZE:
            raise Refusal(f"A basket holds at most {_BASKET_SIZE} orders.")
        basket = secrets.token_hex(16)
        self._baskets[basket] = tickets, call.form.get("redirect_params", "")
        label = "Place order" if len(tickets) == 1 else f"Place {len(tickets)} orders"
        return page(
            "Review and place",
            paragraph("This stands in for Kite’s own order page, which needs no static IP."),
            table(_ORDER_HEADINGS, map(_order_cells, tickets)),
            button("submit", label, f"/connect/basket/{basket}"),
        )

    def _place_basket(self, call: Call) -> Response:
        if call.path["id"] not in self._baskets:
            raise not_found("These orders were already submitted, or the page has expired.")
        tickets, echoed = self._baskets.pop(call.path["id"])
        desk = call.kite.desk
        # Nothing says that Kite's page keeps an order's market protection, so this one drops it.
        results = [desk.attempt(ticket.changed(market_protection=0.0)) for ticket in tickets]
        reasons = [result["rejection_reason"] for result in results]
        call.kite.commit()
        if not any(reasons):
            return self._back_to_app(call, echoed)
        outcomes = zip(map(_order_cells, tickets), reasons, strict=True)
        rows = [(*cells, reason or "Placed") for cells, reason in outcomes]
        return page("Not every order was placed", table((*_ORDER_HEADINGS, "Outcome"), rows))

    def _back_to_app(self, call: Call, echoed: str) -> Response:
        """Like Kite's, the return from the order page looks just like a login's."""
        token = call.kite.sessions.request_token()
        outcome = {"action": "login", "status": "success", "request_token": token}
        query = urlencode([*outcome.items(), *parse_qsl(echoed)])
        url = self._redirect_url()
        return RedirectResponse(f"{url}{'&' if '?' in url else '?'}{query}", 303)


def _login_page(call: Call) -> Response:
    _check_key(call.query.get("api_key"))
    return page(
        "Log in to the practice account",
        paragraph(
            "With a real account, Zerodha’s own login page opens here. "
            "The practice account is simulated, so there is no password to enter."
        ),
        button("login", "Log in to practice"),
    )


def _authorisation_page(call: Call) -> Response:
    _check_key(call.path["api_key"])
    return page(
        "Authorise the sale of holdings",
        paragraph("With a real account, you enter your CDSL TPIN here. Practice needs none."),
        table(("Share", "Quantity"), call.kite.depository.requested(call.path["id"]).items()),
        button("authorise", "Authorise"),
    )


def _authorise(call: Call) -> Response:
    _check_key(call.path["api_key"])
    call.kite.depository.grant(call.path["id"])
    call.kite.commit()
    return page("Authorised for today", paragraph("Close this tab and place the order again."))


def _order_book(call: Call) -> Response:
    rows = [
        (*_order_cells(order.ticket), order.latest.filled, order.latest.status, order.id)
        for order in reversed(call.kite.account.orders.values())
    ]
    headings = (*_ORDER_HEADINGS, "Filled", "Status", "Order ID")
    return page("Today’s orders", table(headings, rows) if rows else paragraph("No orders yet."))


def _order_cells(ticket: Ticket) -> tuple[object, ...]:
    prices = (
        f"{price:.4f}".removesuffix("00") if price else "–"
        for price in (ticket.price, ticket.trigger_price)
    )
    what = (ticket.transaction_type, ticket.instrument_id, ticket.quantity)
    return (*what, ticket.product, ticket.order_type, *prices)


def _check_key(api_key: str | None) -> None:
    if api_key != API_KEY:
        raise Refusal("Invalid `api_key`.")


def _route(method: str, path: str, show: Callable[[Call], Response]) -> Route:
    async def serve(request: Request) -> Response:
        try:
            return show(await receive(request))
        except Refusal as refusal:
            return page("That didn’t work", paragraph(refusal.message), status=refusal.status)

    return Route(path, serve, methods=[method])
