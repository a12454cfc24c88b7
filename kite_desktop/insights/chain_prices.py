"""One expiry of an option chain with its quotes: the forward, the money and the open interest."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from kite_desktop.base.clock import IST
from kite_desktop.broker.market_hours import BELL, expiry_of
from kite_desktop.broker.models.quote import Quote
from kite_desktop.catalog.chain import Chain
from kite_desktop.catalog.index import Index
from kite_desktop.catalog.record import Record
from kite_desktop.finance import options
from kite_desktop.finance.rupees import rounded
from kite_desktop.insights.premiums import Premium

RATE = 0.06

_EVERY_STRIKE = 10_000
_NO_QUOTE = Quote.model_construct(raw={})

ByStrike = dict[float, float]


def find_chain(
    index: Index, underlying: str, expiry: date | None, now: datetime, exchange: str | None = None
) -> Chain:
    """By default, the nearest expiry that is still trading. Raises InvalidInput."""
    chain = index.option_chain(
        underlying, exchange, expiry, now.date(), 0, _EVERY_STRIKE, compact=True
    )
    if not expiry and not years_left(chain, now) and len(chain.expiries) > 1:
        return find_chain(index, underlying, chain.expiries[1], now, exchange)
    return chain


def years_left(chain: Chain, moment: datetime) -> float:
    return options.years_until(expiry_of(chain.exchange, chain.expiry), moment)


def contracts_of(chain: Chain, *kinds: str) -> list[Record]:
    """By default, both the calls (CE) and the puts (PE)."""
    sides = (side for it in chain.strikes for side in (it.call, it.put) if side)
    return [side for side in sides if not kinds or side["instrument_type"] in kinds]


def ids_to_quote(chain: Chain) -> list[str]:
    return [it["id"] for it in (chain.spot, chain.future, *contracts_of(chain)) if it]


@dataclass(frozen=True)
class PricedChain:
    """Every price is from a quote. The catalog's only helps to choose the `centre`."""

    chain: Chain
    quotes: Mapping[str, Quote]  # by id
    now: datetime

    def quote(self, id: str) -> Quote:
        return self.quotes.get(id, _NO_QUOTE)

    def premium(self, id: str) -> Premium:
        return Premium.from_quote(self.quote(id), self.priced_at)

    def open_interest(self, id: str) -> int | None:
        contracts = self.quote(id).oi
        return None if contracts is None else round(contracts)

    def option(self, record: Record) -> tuple[options.Option, float] | None:
        """The contract with its implied volatility, if it has a live price that one fits."""
        premium, (forward, _) = self.premium(record["id"]).current, self.forward
        if not (forward and premium):
            return None
        kind, strike = record["instrument_type"], record["strike"]
        option = options.Option(kind, strike, forward, self.years, RATE)
        return (option, iv) if (iv := option.implied_volatility(premium)) else None

    def nearest_volatility(self, kind: str, strike: float) -> tuple[str, float] | None:
        """A contract's own or, as deep in the money, its nearest neighbour's. With whose it is."""
        nearest_first = sorted(
            contracts_of(self.chain),
            key=lambda it: (abs(it["strike"] - strike), it["instrument_type"] != kind),
        )
        fitted = ((record["id"], self.option(record)) for record in nearest_first)
        return next(((id, fit[1]) for id, fit in fitted if fit), None)

    def nearest_delta(self, kind: str, size: float) -> Record | None:
        """The call or put whose delta, without its sign, is nearest to `size`."""
        fitted = ((record, self.option(record)) for record in contracts_of(self.chain, kind))
        sizes = [(record, abs(fit[0].greeks(fit[1]).delta)) for record, fit in fitted if fit]
        return min(sizes, key=lambda it: abs(it[1] - size))[0] if sizes else None

    @cached_property
    def priced_at(self) -> datetime:
        """Out of hours, prices belong to the moment that trading stopped, not to now."""
        moments = {id: moment for id, it in self.quotes.items() if (moment := it.last_traded)}
        # The spot dates a chain that is quoted but seldom traded. It also ticks on after the close.
        if (spot := self.chain.spot) and (tick := moments.get(spot["id"])):
            moments[spot["id"]] = min(tick, datetime.combine(tick.date(), BELL, IST))
        return min(max(moments.values(), default=self.now), self.now)

    @cached_property
    def years(self) -> float:
        return years_left(self.chain, self.priced_at)

    @property
    def spot(self) -> float | None:
        return rounded(self.quote(self.chain.spot["id"]).last_price, 4) if self.chain.spot else None

    @cached_property
    def forward(self) -> tuple[float | None, str | None]:
        """And where it is from."""
        premiums = self._by_strike(lambda id: self.premium(id).current)
        if forward := options.forward_from_parity(*premiums, self.years, RATE):
            return forward, "put-call parity"
        if self.chain.future and (price := self.premium(self.chain.future["id"]).current):
            return price, "the future"
        if self.spot:
            return self.spot * math.exp(RATE * self.years), "spot, grown at the rate"
        return None, None

    @cached_property
    def centre(self) -> int:
        """The place of the strike at the money or, with no prices, of the likeliest."""
        strikes = self.chain.strikes
        listed = (it["last_price"] for it in (self.chain.future, self.chain.spot) if it)
        middle = strikes[len(strikes) // 2].strike
        return self.place_of(self._money or next(filter(None, listed), middle))

    def place_of(self, level: float) -> int:
        """Where the strike nearest to `level` comes among the strikes."""
        strikes = self.chain.strikes
        return min(range(len(strikes)), key=lambda place: abs(strikes[place].strike - level))

    @property
    def at_the_money(self) -> float | None:
        return self.chain.strikes[self.centre].strike if self._money else None

    @property
    def open_interest_totals(self) -> dict[str, float | None]:
        calls, puts = self._by_strike(self.open_interest)
        return {
            "put_call_ratio": rounded(options.put_call_ratio(calls, puts)),
            "max_pain": options.max_pain(calls, puts),
        }

    @property
    def open_interest_peaks(self) -> dict[str, dict[str, float] | None]:
        """For the calls and the puts, the strike with the most."""
        sides = zip(("call", "put"), self._by_strike(self.open_interest), strict=True)
        return {
            side: {"strike": max(oi, key=oi.__getitem__), "oi": max(oi.values())}
            if any(oi.values())
            else None
            for side, oi in sides
        }

    @cached_property
    def _money(self) -> float | None:
        """The spot, as on Kite's own chain. A commodity has none."""
        if level := self.spot or self.forward[0]:
            return level
        # Old trades are no basis for a volatility, but they do show roughly where the money is.
        premiums = self._by_strike(lambda id: self.premium(id).price)
        return options.forward_from_parity(*premiums, self.years, RATE)

    def _by_strike(self, figure: Callable[[str], float | None]) -> tuple[ByStrike, ByStrike]:
        calls, puts = (
            {it["strike"]: figure(it["id"]) or 0 for it in contracts_of(self.chain, kind)}
            for kind in ("CE", "PE")
        )
        return calls, puts
