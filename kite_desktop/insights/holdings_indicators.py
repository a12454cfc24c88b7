"""Every holding against its daily averages, in one compact table."""

import asyncio
import contextlib
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import plain
from kite_desktop.broker.models.row import Row
from kite_desktop.candles.backfill import Outcome
from kite_desktop.candles.store import Screening
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.insights.indicators import NO_CANDLES, Study, measure
from kite_desktop.insights.report import Report
from kite_desktop.portfolio.gaps import was_listed
from kite_desktop.portfolio.snapshot import Part, Snapshot

Progress = Callable[[int, int], Awaitable[None]]  # is told how many are done, and of how many

_USUAL_EXCEPTIONS = 20
_PROGRESS_EVERY = 2.0
_CANDLE_REQUESTS_A_SECOND = 2.75
_METHOD = (
    "Completed daily candles; close is that of `candle`, or of the day in older_candles, and is "
    "not a live price. Furthest below the longest SMA first. below_sma lists the periods whose SMA "
    "is above close. null means too few candles. For EMAs, name the instruments."
)


def held_instruments(snapshot: Snapshot) -> dict[str, Instrument | None]:
    """Every share owned now, by id. None for one that is not in the catalog."""
    return {
        share.id: snapshot.lookup.find(share.exchange, share.tradingsymbol)
        for share in snapshot.shares
        if share.quantity
    }


async def study_holdings(
    account: Account, report: Report, study: Study, deadline: float, tell: Progress
) -> Row:
    """Those that are not fetched by the `deadline` are counted under `pending`, and carry on."""
    today = account.clock.today()
    snapshot = await report.snapshot(account, Part.HOLDINGS, Part.POSITIONS, needs_catalog=True)
    if not was_listed(snapshot.holdings):
        return report.finish({"holdings": None}, _METHOD)
    table = _Table(study, held_instruments(snapshot))
    fetching: list[asyncio.Task[None]] = []
    try:
        for id, instrument in table.held.items():
            if not instrument:
                table.add(id, UserError("It is not in Kite's instrument list."))
            elif candles := await account.candles.completed_on_disk(instrument, study.span.days):
                table.add(id, candles)
            else:
                outcome = account.backfill.add(instrument, study.span.days)
                fetching.append(asyncio.create_task(table.add_when_fetched(id, outcome)))
        clock = account.clock
        while fetching and table.pending and (left := deadline - clock.monotonic()) > 0:
            with contextlib.suppress(TimeoutError):
                async with clock.timeout(min(left, _PROGRESS_EVERY)):
                    await asyncio.wait(fetching)
            await tell(len(table.held) - table.pending, len(table.held))
    finally:
        for task in fetching:
            task.cancel()
    await account.require_login()  # it may have ended meanwhile
    if table.measured:
        screening = Screening(today, study.span.days, filled_on=today)
        await account.candles.store.note_screening(account.name, screening)
    return report.finish(table.body(report), _METHOD)


class _Table:
    def __init__(self, study: Study, held: dict[str, Instrument | None]) -> None:
        self.held = held
        self.measured: list[Row] = []
        self.pending = len(held)
        self._study = study
        self._failed: defaultdict[str, list[str]] = defaultdict(list)  # ids, by reason

    def add(self, id: str, outcome: Outcome) -> None:
        self.pending -= 1
        if isinstance(outcome, UserError):
            self._failed[plain(outcome.for_assistant(), 250)].append(id)
        elif outcome:
            self.measured.append(measure(id, outcome, self._study))
        else:
            self._failed[NO_CANDLES].append(id)

    async def add_when_fetched(self, id: str, outcome: Awaitable[Outcome]) -> None:
        self.add(id, await outcome)

    def body(self, report: Report) -> Row:
        for reason, ids in self._failed.items():
            named, others = sorted(ids)[:_USUAL_EXCEPTIONS], len(ids[_USUAL_EXCEPTIONS:])
            report.missing[", ".join(named) + f" and {others} more" * bool(others)] = reason
        periods, longest = dict.fromkeys(self._study.periods), str(max(self._study.periods))

        def standing(row: Row) -> tuple[float, str]:
            mean = row["sma"][longest]
            return row["close"] / mean if mean else float("inf"), row["id"]

        rows = sorted(self.measured, key=standing)
        latest = max((row["candle"] for row in rows), default=None)
        older = [(row["id"], row["candle"]) for row in rows if row["candle"] != latest]
        below = Counter(period for row in rows for period in row["below_sma"])
        cells = [
            [it["id"], it["close"], *it["sma"].values(), it["below_sma"], it["rsi"], it["atr"]]
            for it in rows
        ]
        return {
            "holdings": len(self.held),
            "measured": len(rows),
            **self._still_to_come(),
            "candle": latest,
            "older_candles": report.listed("older_candles", older, _USUAL_EXCEPTIONS),
            "count_below_sma": {str(period): below[period] for period in periods},
            "columns": ["id", "close", *(f"sma_{it}" for it in periods), "below_sma", "rsi", "atr"],
            "rows": report.table(cells),
        }

    def _still_to_come(self) -> Row:
        if not self.pending:
            return {"pending": 0}
        seconds = round(self.pending / _CANDLE_REQUESTS_A_SECOND) + 1
        note = (
            f"Incomplete: the candles of {self.pending} holdings are still being fetched, which "
            f"takes about {seconds} s more. Make the same call again for the whole table."
        )
        return {"pending": self.pending, "note": note}
