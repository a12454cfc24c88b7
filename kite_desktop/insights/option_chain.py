"""An option chain around the money, priced, with what a spread or a roll needs."""

import math
from dataclasses import dataclass
from datetime import date, datetime
from typing import Self

from kite_desktop.accounts.account import Account
from kite_desktop.base.clock import IST
from kite_desktop.broker.market_hours import BELL, expiry_of
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.chain import Chain
from kite_desktop.catalog.index import Index
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.catalog.record import Record
from kite_desktop.finance import options
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights.premiums import FRESH_FOR, Premium, last_traded
from kite_desktop.insights.report import Report
from kite_desktop.portfolio.positions import Position, open_positions

RATE = 0.06
USUAL_WIDTH = 5

_EVERY_STRIKE = 10_000
_ROWS_IN_LISTS = 6
_METHOD = (
    "price is the bid-ask mid unless basis says last (traded within 15 min) or stale (no IV). "
    f"Black-76 on the forward, rate {RATE:.0%}, calendar time / 365 from priced_at. iv is in %, "
    "null if no volatility fits. Greeks are for one unit held long: theta a day, vega an IV point. "
    "OI figures cover the whole expiry. Order quantity is lots × lot_size."
)


@dataclass(frozen=True)
class _Market:
    quotes: dict[str, Row]
    priced_at: datetime

    @classmethod
    def at(cls, now: datetime, chain: Chain, quotes: dict[str, Row]) -> Self:
        """Out of hours, prices belong to the moment that trading stopped, not to now."""
        moments = {id: moment for id, quote in quotes.items() if (moment := last_traded(quote))}
        # The spot dates a chain that is quoted but seldom traded. It also ticks on after the close.
        if chain.spot and (tick := moments.get(chain.spot["id"])):
            moments[chain.spot["id"]] = min(tick, datetime.combine(tick.date(), BELL, IST))
        latest = max(moments.values(), default=now)
        return cls(quotes, min(latest, now))

    def quote(self, record: Record | None) -> Row:
        return self.quotes.get(record["id"], {}) if record else {}

    def premium(self, id: str) -> Premium:
        return Premium.from_quote(self.quotes.get(id, {}), self.priced_at)


def find_chain(
    index: Index, underlying: str, expiry: date | None, now: datetime, exchange: str | None = None
) -> Chain:
    """By default, the nearest expiry that is still trading. Raises InvalidInput."""
    chain = index.option_chain(
        underlying, exchange, expiry, now.date(), 0, _EVERY_STRIKE, compact=True
    )
    if not expiry and not _years_left(chain, now) and len(chain.expiries) > 1:
        return find_chain(index, underlying, chain.expiries[1], now, exchange)
    return chain


async def priced_chain(
    account: Account, index: Index, chain: Chain, width: int, *, with_positions: bool
) -> Row:
    # A wider chain is past the size limit by itself, so cutting the other lists would gain nothing.
    answer = Report(account.clock, top=_ROWS_IN_LISTS if width > USUAL_WIDTH else None)
    now = account.clock.now()
    # Before the quotes, so that these share their request: Kite allows only one a second.
    views = await answer.read("positions", account.kite.positions()) if with_positions else None
    held = _held(views["net"] if views else [], chain, account.catalog.lookup())
    rolls = _rolls(index, chain, held, now)
    contracts = [record for it in chain.strikes for record in (it.call, it.put) if record]
    records = filter(None, (chain.spot, chain.future, *contracts, *rolls.values()))
    ids = [record["id"] for record in records] + [it.id for it in held]
    quotes = await answer.read("quotes", account.quotes.get(ids, Detail.FULL))
    if quotes is not None and (unquoted := sum(it["id"] not in quotes for it in contracts)):
        answer.missing["quotes"] = f"Kite has none for {unquoted} of {len(contracts)} contracts."

    market = _Market.at(now, chain, quotes or {})
    years = _years_left(chain, market.priced_at)
    forward, forward_from = _forward(chain, market, years)
    centre = forward or _reference_price(chain)
    middle = min(range(len(chain.strikes)), key=lambda n: abs(chain.strikes[n].strike - centre))
    shown = chain.strikes[max(middle - width, 0) : middle + width + 1]
    calls, puts = (
        {it["strike"]: market.quote(it).get("oi") or 0 for it in _side(chain, kind)}
        for kind in ("CE", "PE")
    )
    body = {
        "underlying": f"{chain.exchange}:{chain.name}",
        "expiry": chain.expiry.isoformat(),
        "expiries": answer.listed("expiries", list(map(str, chain.expiries)), _ROWS_IN_LISTS),
        "lot_size": contracts[0]["lot_size"],
        "priced_at": market.priced_at.isoformat(timespec="seconds") if quotes else None,
        "days_left": rounded(years * 365),
        "spot": market.quote(chain.spot).get("last_price") or None,
        "forward": rounded(forward),
        "forward_from": forward_from,
        "at_the_money": chain.strikes[middle].strike if forward else None,
        "put_call_ratio": rounded(options.put_call_ratio(calls, puts)),
        "max_pain": options.max_pain(calls, puts),
        "total_strikes": chain.total_strikes,
        "strikes": [
            {
                "strike": it.strike,
                "call": it.call and _contract(it.call, market, forward, years),
                "put": it.put and _contract(it.put, market, forward, years),
            }
            for it in shown
        ],
        "notes": _notes(chain, market, now, is_centred=bool(forward)),
    }
    if with_positions:
        rows = [_position(it, rolls.get(it.id), market) for it in held]
        body["positions"] = answer.listed("positions", rows, _ROWS_IN_LISTS) if views else None
    return answer.finish(body, _METHOD, for_more="Mode brief lists every position.")


def _years_left(chain: Chain, moment: datetime) -> float:
    return options.years_until(expiry_of(chain.exchange, chain.expiry), moment)


def _side(chain: Chain, kind: str) -> list[Record]:
    return [record for it in chain.strikes if (record := it.call if kind == "CE" else it.put)]


def _forward(chain: Chain, market: _Market, years: float) -> tuple[float | None, str | None]:
    calls, puts = (
        {it["strike"]: market.premium(it["id"]).current or 0 for it in _side(chain, kind)}
        for kind in ("CE", "PE")
    )
    if forward := options.forward_from_parity(calls, puts, years, RATE):
        return forward, "put-call parity"
    if chain.future and (price := market.premium(chain.future["id"]).current):
        return price, "the future"
    if spot := market.quote(chain.spot).get("last_price"):
        return spot * math.exp(RATE * years), "spot, grown at the rate"
    return None, None


def _reference_price(chain: Chain) -> float:
    prices = [it["last_price"] for it in (chain.future, chain.spot) if it and it["last_price"]]
    return float(prices[0] if prices else chain.strikes[len(chain.strikes) // 2].strike)


def _contract(record: Record, market: _Market, forward: float | None, years: float) -> Row:
    premium = market.premium(record["id"])
    row = {"id": record["id"], **premium.as_json(), "oi": market.quote(record).get("oi")}
    if not (forward and premium.current):
        return row | {"iv": None}
    option = options.Option(record["instrument_type"], record["strike"], forward, years, RATE)
    if not (volatility := option.implied_volatility(premium.current)):
        return row | {"iv": None}
    greeks = option.greeks(volatility)
    return row | {
        "iv": rounded(100 * volatility),
        "delta": rounded(greeks.delta, 3),
        "gamma": float(f"{greeks.gamma:.3g}"),
        "theta": float(f"{greeks.theta:.4g}"),
        "vega": float(f"{greeks.vega:.3g}"),
    }


def _held(net: list[Row], chain: Chain, listings: InstrumentLookup) -> list[Position]:
    return [
        it
        for it in open_positions(net, listings)
        if it.instrument
        and (it.instrument.exchange, it.instrument.name) == (chain.exchange, chain.name)
    ]


def _rolls(index: Index, chain: Chain, held: list[Position], now: datetime) -> dict[str, Record]:
    """For each option held, the same strike in the next expiry, or in a later one asked for."""
    chains, rolls = {chain.expiry: chain}, {}
    for option in (it.instrument for it in held if it.instrument and it.instrument.is_option):
        later = [day for day in chain.expiries if day >= chain.expiry]
        if expiry := next((day for day in later if option.expiry and day > option.expiry), None):
            if expiry not in chains:
                chains[expiry] = find_chain(index, f"{chain.exchange}:{chain.name}", expiry, now)
            for record in _side(chains[expiry], option.instrument_type):
                if record["strike"] == float(option.strike or 0):
                    rolls[option.id] = record | {"expiry": expiry.isoformat()}
    return rolls


def _position(position: Position, roll: Record | None, market: _Market) -> Row:
    def prices(id: str) -> Row:
        premium = market.premium(id)
        return {"bid": premium.bid, "ask": premium.ask}

    roll_to = roll and {key: roll[key] for key in ("id", "expiry", "lot_size")} | prices(roll["id"])
    return position.as_json() | prices(position.id) | {"roll_to": roll_to}


def _notes(chain: Chain, market: _Market, now: datetime, *, is_centred: bool) -> list[str]:
    notes = []
    if not is_centred:
        notes.append("With no live price, these strikes may not be at the money.")
    if now - market.priced_at > FRESH_FOR:
        notes.append("Nothing has traded since priced_at, so these prices are not live.")
    if not _years_left(chain, now):
        notes.append("This expiry has ended.")
    elif chain.expiry == now.date():
        notes.append(
            "Expires today: IV and Greeks swing widely, and theta overstates what is left."
        )
    return notes
