"""A busy account and a long journal, at any scale."""

import contextlib
import sqlite3

from tests.support.examples import ALERT
from tests.support.trader import market


def fill_account(kite, scale):
    """For each unit of scale: 50 orders, of which 20 made positions; 24 GTTs; and 20 alerts."""
    kite.set_cash(10**9)
    shares = [it for it in kite.market.catalog.shares[1:] if not it.symbol.endswith("-BE")]
    buy = {"exchange": "NSE", "transaction_type": "BUY", "quantity": 1, "product": "MIS"}
    for number, share in enumerate(shares[: 50 * scale]):
        order_id = kite.place_order(**buy, tradingsymbol=share.symbol, **_below_market(kite, share))
        if number < 20 * scale:
            kite.fill_order(order_id)
        else:
            kite.desk.cancel("regular", order_id)
    for share in shares[: 24 * scale]:
        kite.add_gtt(share.id, [_below_market(kite, share)["price"]])
    for share in shares[: 20 * scale]:
        alert = ALERT | {"type": "simple", "lhs_tradingsymbol": share.symbol, "rhs_constant": 10**6}
        kite.add_alert(**{name: str(value) for name, value in alert.items()})


def move_prices(kite):
    kite.set_options(moving_prices=True)


def only_positions(kite, count):
    """So many intraday positions, in place of any others, and no GTTs."""
    no_gtts(kite)
    kite.account.positions.clear()
    kite.account.orders.clear()
    for id in plain_holdings(kite, count):
        kite.place_order(**market(id, 2))


def only_orders(kite, count):
    kite.account.orders.clear()
    for id in plain_holdings(kite, count):
        kite.place_order(**market(id, 1) | _below_market(kite, kite.market.catalog[id]))


def no_gtts(kite, _count=None):
    kite.account.gtts.clear()


def plain_holdings(kite, count):
    """The ids of holdings that can be traded intraday, and wholly sold."""
    plain = [
        id
        for id, it in kite.account.holdings.items()
        if not (id.endswith("-BE") or it.pledged or it.mtf or it.t1) and kite.price(id) > 100
    ]
    return plain[-count:]


def lengthen_journal(home, size):
    """Copies its first finished entry under new ids. The tray must not be running."""
    with contextlib.closing(sqlite3.connect(home / "journal.sqlite3")) as database, database:
        (last,) = database.execute("SELECT max(number) FROM entries").fetchone()
        (model,) = database.execute("SELECT min(number) FROM entries WHERE NOT is_open").fetchone()
        copies = [(number, f"{number:016x}", model) for number in range(last + 1, size + 1)]
        database.executemany(
            "INSERT INTO entries SELECT ?, ?, created_at, profile, client, headline, decision,"
            " status, summary, NULL, is_open FROM entries WHERE number = ?",
            copies,
        )
        database.executemany(
            "INSERT INTO documents SELECT ?, json_set(entry, '$.id', ?)"
            " FROM documents WHERE number = ?",
            copies,
        )


def _below_market(kite, share):
    return {"order_type": "LIMIT", "price": round(kite.price(share.id) * 0.97 / 5) * 5}
