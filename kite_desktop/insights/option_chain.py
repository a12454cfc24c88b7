"""An option chain around the money, priced, with what a spread or a roll needs."""

from datetime import datetime

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.doubts import Figure
from kite_desktop.base.slices import in_slices
from kite_desktop.broker.models.quote import parse_quotes
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.chain import Chain, Strike
from kite_desktop.catalog.index import Index
from kite_desktop.catalog.record import Record
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights import figures
from kite_desktop.insights.chain_prices import (
    RATE,
    PricedChain,
    contracts_of,
    find_chain,
    ids_to_quote,
    years_left,
)
from kite_desktop.insights.premiums import FRESH_FOR
from kite_desktop.insights.report import Report
from kite_desktop.portfolio.gaps import was_listed
from kite_desktop.portfolio.positions import OpenPosition, open_positions
from kite_desktop.portfolio.snapshot import Part, Snapshot

USUAL_WIDTH = 5
WIDTH_AT_DELTA = 1

_SIDES = (("call", "CE"), ("put", "PE"))
_ROWS_IN_LISTS = 6
_METHOD = (
    "price is the bid-ask mid unless basis says last (traded within 15 min) or stale (no IV). "
    f"Black-76 on the forward, rate {RATE:.0%}, calendar time / 365 from priced_at. iv is in %, "
    "null if no volatility fits. Greeks are for one unit held long: theta a day, vega an IV point. "
    "OI figures cover the whole expiry. Order quantity is lots × lot_size."
)


async def option_chain(
    account: Account,
    index: Index,
    chain: Chain,
    width: int,
    delta: float | None = None,
    *,
    with_positions: bool,
) -> Row:
    """With `delta`, the strikes shown are those around the call and the put nearest to it."""
    # A wider chain is past the size limit by itself, so cutting the other lists would gain nothing.
    is_wide = width > (WIDTH_AT_DELTA if delta else USUAL_WIDTH)
    report = Report(account.clock, top=_ROWS_IN_LISTS if is_wide else None)
    now = account.clock.now()
    # Before the quotes, so that these share their request: Kite allows only one a second.
    snapshot = await report.snapshot(account, *[Part.POSITIONS] * with_positions)
    held = held_on(snapshot, chain)
    rolls = _rolls(index, chain, held, now)
    ids = [*ids_to_quote(chain), *(it["id"] for it in rolls.values()), *(it.id for it in held)]
    quotes = await report.read("quotes", account.quotes.get(ids, Detail.FULL))
    priced, contracts = (
        PricedChain(chain, await parse_quotes(quotes or {}), now),
        contracts_of(chain),
    )
    if quotes is not None and (unquoted := sum(it["id"] not in priced.quotes for it in contracts)):
        report.missing["quotes"] = f"Kite has none for {unquoted} of {len(contracts)} contracts."

    forward, forward_from = priced.forward
    nearest = {side: priced.nearest_delta(kind, delta) for side, kind in _SIDES} if delta else {}
    centres = [record["strike"] for record in nearest.values() if record]
    shown = _around(chain, centres or [chain.strikes[priced.centre].strike], width)
    body = {
        "underlying": f"{chain.exchange}:{chain.name}",
        "expiry": chain.expiry.isoformat(),
        "expiries": report.listed("expiries", list(map(str, chain.expiries)), _ROWS_IN_LISTS),
        "lot_size": contracts[0]["lot_size"],
        "priced_at": priced.priced_at.isoformat(timespec="seconds") if quotes else None,
        "days_left": rounded(priced.years * 365),
        "spot": priced.spot,
        "forward": rounded(forward),
        "forward_from": forward_from,
        "at_the_money": priced.at_the_money,
        **priced.open_interest_totals,
        "total_strikes": chain.total_strikes,
        "strikes": [
            {
                "strike": it.strike,
                "call": it.call and _contract(it.call, priced),
                "put": it.put and _contract(it.put, priced),
            }
            async for it in in_slices(shown)
        ],
        "notes": _notes(priced),
    }
    if delta:
        body["nearest_delta"] = {
            side: record and {"strike": record["strike"], **_contract(record, priced)}
            for side, record in nearest.items()
        }
    if with_positions:
        report.shows(account, *[Figure.POSITIONS_PNL] * bool(held))
        rows = [_position(it, rolls.get(it.id), priced) for it in held]
        is_known = was_listed(snapshot.positions)
        body["positions"] = report.listed("positions", rows, _ROWS_IN_LISTS) if is_known else None
    return report.finish(body, _METHOD, for_more="Mode brief lists every position.")


def _around(chain: Chain, centres: list[float], width: int) -> list[Strike]:
    places = [place for place, it in enumerate(chain.strikes) if it.strike in centres]
    return [it for n, it in enumerate(chain.strikes) if any(abs(n - at) <= width for at in places)]


def _contract(record: Record, priced: PricedChain) -> Row:
    premium = priced.premium(record["id"])
    row = {"id": record["id"], **premium.as_json(), "oi": priced.open_interest(record["id"])}
    if not (fitted := priced.option(record)):
        return row | {"iv": None}
    option, volatility = fitted
    greeks = option.greeks(volatility)
    return row | {
        "iv": rounded(100 * volatility),
        "delta": rounded(greeks.delta, 3),
        "gamma": float(f"{greeks.gamma:.3g}"),
        "theta": float(f"{greeks.theta:.4g}"),
        "vega": float(f"{greeks.vega:.3g}"),
    }


def held_on(snapshot: Snapshot, chain: Chain) -> list[OpenPosition]:
    """The futures and options on the chain's underlying, in every expiry."""
    return [
        it
        for it in open_positions(snapshot)
        if it.instrument
        and (it.instrument.exchange, it.instrument.name) == (chain.exchange, chain.name)
    ]


def _rolls(
    index: Index, chain: Chain, held: list[OpenPosition], now: datetime
) -> dict[str, Record]:
    """For each option held, the same strike in the next expiry, or in a later one asked for."""
    chains, rolls = {chain.expiry: chain}, {}
    for option in (it.instrument for it in held if it.instrument and it.instrument.is_option):
        later = [day for day in chain.expiries if day >= chain.expiry]
        if expiry := next((day for day in later if option.expiry and day > option.expiry), None):
            if expiry not in chains:
                chains[expiry] = find_chain(index, f"{chain.exchange}:{chain.name}", expiry, now)
            for record in contracts_of(chains[expiry], option.instrument_type):
                if record["strike"] == float(option.strike or 0):
                    rolls[option.id] = record | {"expiry": expiry.isoformat()}
    return rolls


def _position(position: OpenPosition, roll: Record | None, priced: PricedChain) -> Row:
    def prices(id: str) -> Row:
        premium = priced.premium(id)
        return {"bid": premium.bid, "ask": premium.ask}

    roll_to = roll and {key: roll[key] for key in ("id", "expiry", "lot_size")} | prices(roll["id"])
    return figures.position(position) | prices(position.id) | {"roll_to": roll_to}


def _notes(priced: PricedChain) -> list[str]:
    chain, now, notes = priced.chain, priced.now, []
    if not priced.forward[0]:
        notes.append("With no live price, these strikes may not be at the money.")
    if now - priced.priced_at > FRESH_FOR:
        notes.append("Nothing has traded since priced_at, so these prices are not live.")
    if not years_left(chain, now):
        notes.append("This expiry has ended.")
    elif chain.expiry == now.date():
        notes.append(
            "Expires today: IV and Greeks swing widely, and theta overstates what is left."
        )
    return notes
