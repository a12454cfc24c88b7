"""Kite Connect's endpoints."""

from collections.abc import Callable, Iterator
from functools import partial

from starlette.responses import Response, StreamingResponse

from kite_desktop.practice.account import (
    charges,
    holdings,
    margins,
    mutual_funds,
    positions,
    sessions,
)
from kite_desktop.practice.account.state import Account, Ticket
from kite_desktop.practice.http.gateway import Call, Endpoint
from kite_desktop.practice.limits import Traffic
from kite_desktop.practice.market import candles, dumps, quotes
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.orders import alerts, rows, rules
from kite_desktop.practice.protocol import Refusal, Row, read, read_list

_GTT = "/gtt/triggers/{id:int}"


def _log_in(call: Call) -> Row:
    return sessions.profile(call.kite.options) | call.kite.sessions.exchange(call.form)


def _log_out(call: Call) -> bool:
    call.kite.sessions.end(call.query.get("api_key", ""), call.query.get("access_token", ""))
    return True


def _segment_funds(call: Call) -> object:
    if funds := margins.funds(call.kite.account, call.kite.market).get(call.path["segment"]):
        return funds
    raise Refusal("Invalid `segment`.")


def _convert(call: Call) -> bool:
    change = read(positions.Conversion, dict(call.form))
    positions.convert(call.kite.account, call.kite.market, change)
    return True


def _authorise(call: Call) -> Row:
    isins, quantities = call.form.getlist("isin"), call.form.getlist("quantity")
    return {"request_id": call.kite.depository.request(isins, quantities)}


def _order_history(call: Call) -> list[Row]:
    kite = call.kite
    order = kite.desk.find(call.path["id"])
    return rows.history(kite.market.catalog, order, kite.options.user_id)


def _order_trades(call: Call) -> list[Row]:
    order = call.kite.desk.find(call.path["id"])
    return [trade for trade in call.kite.account.trades if trade["order_id"] == order.id]


def _place(call: Call) -> Row:
    ticket = read(Ticket, {**call.form, **call.path})
    rules.check_protection(ticket)
    return call.kite.desk.place(ticket)


def _modify(call: Call) -> Row:
    return call.kite.desk.modify(call.path["variety"], call.path["id"], call.form)


def _cancel(call: Call) -> Row:
    return call.kite.desk.cancel(call.path["variety"], call.path["id"])


def _order_margins(call: Call) -> list[Row]:
    compact = call.query.get("mode") == "compact"
    tickets = read_list(Ticket, call.body)
    return margins.for_orders(call.kite.account, call.kite.market, tickets, compact)


def _basket_margins(call: Call) -> Row:
    return margins.for_basket(
        call.kite.account,
        call.kite.market,
        read_list(Ticket, call.body),
        with_positions=call.query.get("consider_positions", "").lower() == "true",
        compact=call.query.get("mode") == "compact",
    )


def _charges(call: Call) -> list[Row]:
    executions = read_list(charges.Execution, call.body)
    return [charges.contract_note(call.kite.market.catalog, done) for done in executions]


def _quotes(describe: quotes.Describe, most: int, call: Call) -> Row:
    return quotes.look_up(call.kite.market, call.query.getlist("i"), describe, most)


def _trigger_range(call: Call) -> Row:
    return _quotes(partial(quotes.trigger_range, side=call.path["side"].upper()), 500, call)


def _candles(call: Call) -> Row:
    span = read(candles.Span, dict(call.query))
    token, interval = call.path["token"], call.path["interval"]
    return {"candles": candles.history(call.kite.market, token, interval, span)}


def _create_gtt(call: Call) -> Row:
    return call.kite.gtt_desk.create(call.form, call.kite.options.user_id)


def _create_alert(call: Call) -> Row:
    return call.kite.alert_desk.create(call.form, call.kite.options.user_id)


def _alert_page(call: Call) -> list[Row]:
    return call.kite.alert_desk.page(read(alerts.Listing, dict(call.query)))


def _fund_holdings(call: Call) -> list[Row]:
    return mutual_funds.holdings(call.kite.account.day, call.kite.options.untidy)


def _fund_orders(call: Call) -> object:
    rows = mutual_funds.orders(call.kite.account.day, call.kite.options.user_id)
    return mutual_funds.one(rows, "order_id", call.path["id"]) if call.path else rows


def _sips(call: Call) -> object:
    rows = mutual_funds.sips(call.kite.account.day)
    return mutual_funds.one(rows, "sip_id", call.path["id"]) if call.path else rows


def _json_dump(call: Call) -> Response:
    lines = dumps.json_lines(call.kite.market.catalog, with_isins=not call.kite.options.untidy)
    return _download(lines, "application/json")


def _csv_dump(call: Call) -> Response:
    exchange = call.path.get("exchange")
    listed = (one for one in call.kite.market.catalog if exchange in (None, one.exchange))
    return _download(dumps.csv_lines(listed), "text/csv")


def _download(chunks: Iterator[bytes], content_type: str) -> Response:
    headers = {"content-type": content_type, "content-encoding": "gzip"}
    return StreamingResponse(dumps.gzipped(chunks), headers=headers)


def _report(path: str, rows: Callable[[Account, Market], object]) -> Endpoint:
    return Endpoint("GET", path, lambda call: rows(call.kite.account, call.kite.market))


ENDPOINTS = (
    _report("/portfolio/holdings", holdings.rows),
    _report("/portfolio/holdings/summary", holdings.summary),
    _report("/portfolio/holdings/compact", holdings.compact),
    _report("/portfolio/holdings/auctions", holdings.auctions),
    Endpoint("POST", "/portfolio/holdings/authorise", _authorise),
    _report("/portfolio/positions", positions.rows),
    Endpoint("PUT", "/portfolio/positions", _convert),
    Endpoint("POST", "/session/token", _log_in, public=True),
    Endpoint("DELETE", "/session/token", _log_out, public=True),
    Endpoint("GET", "/user/profile", lambda call: sessions.profile(call.kite.options)),
    _report("/user/margins", margins.funds),
    Endpoint("GET", "/user/margins/{segment}", _segment_funds),
    Endpoint("GET", "/orders", lambda call: call.kite.orders()),
    Endpoint("GET", "/orders/{id}", _order_history),
    Endpoint("GET", "/orders/{id}/trades", _order_trades),
    Endpoint("GET", "/trades", lambda call: call.kite.account.trades),
    Endpoint("POST", "/orders/{variety}", _place, Traffic.ORDERS),
    Endpoint("PUT", "/orders/{variety}/{id}", _modify, Traffic.ORDERS),
    Endpoint("DELETE", "/orders/{variety}/{id}", _cancel, Traffic.ORDERS),
    Endpoint("POST", "/margins/orders", _order_margins),
    Endpoint("POST", "/margins/basket", _basket_margins),
    Endpoint("POST", "/charges/orders", _charges),
    Endpoint("GET", "/quote", partial(_quotes, quotes.full, 500), Traffic.QUOTES),
    Endpoint("GET", "/quote/ohlc", partial(_quotes, quotes.ohlc, 1000), Traffic.QUOTES),
    Endpoint("GET", "/quote/ltp", partial(_quotes, quotes.ltp, 1000), Traffic.QUOTES),
    Endpoint("GET", "/instruments/trigger_range/{side}", _trigger_range),
    Endpoint("GET", "/instruments/historical/{token:int}/{interval}", _candles, Traffic.CANDLES),
    Endpoint("GET", "/gtt/triggers", lambda c: c.kite.gtt_desk.listed()),
    Endpoint("POST", "/gtt/triggers", _create_gtt),
    Endpoint("GET", _GTT, lambda c: c.kite.gtt_desk.find(c.path["id"])),
    Endpoint("PUT", _GTT, lambda c: c.kite.gtt_desk.modify(c.path["id"], c.form)),
    Endpoint("DELETE", _GTT, lambda c: c.kite.gtt_desk.delete(c.path["id"])),
    Endpoint("GET", "/alerts", _alert_page),
    Endpoint("POST", "/alerts", _create_alert),
    Endpoint("DELETE", "/alerts", lambda c: c.kite.alert_desk.delete(c.query.getlist("uuid"))),
    Endpoint("GET", "/alerts/{id}", lambda c: c.kite.alert_desk.find(c.path["id"])),
    Endpoint("PUT", "/alerts/{id}", lambda c: c.kite.alert_desk.modify(c.path["id"], c.form)),
    Endpoint("GET", "/alerts/{id}/history", lambda c: c.kite.alert_desk.history(c.path["id"])),
    Endpoint("GET", "/mf/holdings", _fund_holdings),
    Endpoint("GET", "/mf/orders", _fund_orders),
    Endpoint("GET", "/mf/orders/{id}", _fund_orders),
    Endpoint("GET", "/mf/sips", _sips),
    Endpoint("GET", "/mf/sips/{id}", _sips),
    Endpoint("GET", "/instruments.json", _json_dump, public=True),
    Endpoint("GET", "/instruments", _csv_dump, public=True),
    Endpoint("GET", "/instruments/{exchange}", _csv_dump, public=True),
)
