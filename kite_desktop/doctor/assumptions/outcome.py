"""Checking every assumption against a reading, and what came of it."""

import asyncio
from dataclasses import dataclass
from typing import Any, Self

from kite_desktop.accounts.account import Account
from kite_desktop.base.text import plain
from kite_desktop.broker.errors import RateLimited, Refused
from kite_desktop.broker.vocabulary import shape_of
from kite_desktop.doctor.assumptions.comparisons import Differences
from kite_desktop.doctor.assumptions.reading import Reading, read_everything
from kite_desktop.doctor.assumptions.table import ASSUMPTIONS, QUOTABLE
from kite_desktop.doctor.check import Check

TITLE = "Kite's data"

_MOST_PARTICULARS = 5
_REPORT_IT = "Run `kite doctor --report kite-report.json`, and send that file with a bug report."


@dataclass(frozen=True)
class Outcome:
    reading: Reading
    differences: dict[str, Differences]  # by assumption

    @classmethod
    def of(cls, reading: Reading) -> Self:
        return cls(reading, {name: it.compare(reading) for name, it in ASSUMPTIONS.items()})

    @property
    def broken(self) -> list[str]:
        return [name for name, differences in self.differences.items() if differences]

    @property
    def is_complete(self) -> bool:
        """Whether asking again would tell no more."""
        failures = self.reading.failures.values()
        return all(isinstance(it, Refused) and not isinstance(it, RateLimited) for it in failures)

    @property
    def agreement(self) -> str:
        count = sum(it is not None for it in self.differences.values())
        rest = " The account has nothing to try the rest on." * (count < len(ASSUMPTIONS))
        return f"It is as expected in {count} of {len(ASSUMPTIONS)} comparisons.{rest}"

    def says_nothing_of(self, name: str) -> bool:
        return self.differences[name] is None or not (self.differences[name] or self.is_complete)

    def as_checks(self) -> list[Check]:
        checks = [disagreement(name, _particulars(self.differences[name])) for name in self.broken]
        if failures := self.reading.failures:
            names, error = ", ".join(failures).replace("_", " "), next(iter(failures.values()))
            detail = f"Not checked: {names}. {error.reason}"
            checks.append(Check(TITLE, "warning", detail, "Check again shortly."))
        return checks

    def for_bug_report(self) -> dict[str, Any]:
        """With no amount, symbol, id or secret."""
        reading, found = self.reading, self.differences
        states = {name: "failed" if it else "ok" for name, it in found.items() if it is not None}
        return {
            "assumptions": {name: states.get(name, "nothing to compare") for name in found},
            "unexpected": {name: found[name] for name in QUOTABLE if found[name]},
            "not_read": {name: type(error).__name__ for name, error in reading.failures.items()},
            "shapes": {name: shape_of(reading.raw_rows(name)) for name in reading.replies},
        }


async def check_assumptions(account: Account) -> Outcome:
    """Raises only LoginRequired."""
    first = await _check_once(account)
    if set(first.broken) <= set(QUOTABLE):
        return first
    # A fill or a jump in price between two replies would look like a disagreement, but not twice.
    second = await _check_once(account)
    passing = {it: None for it in second.broken if it not in (*first.broken, *QUOTABLE)}
    return Outcome(second.reading, second.differences | passing)


async def _check_once(account: Account) -> Outcome:
    return await asyncio.to_thread(Outcome.of, await read_everything(account))


def disagreement(name: str, particulars: str) -> Check:
    detail = f"{ASSUMPTIONS[name].if_broken} ({particulars})"
    if ASSUMPTIONS[name].figures:
        return Check(TITLE, "failed", detail, f"Go by Kite's own figures. {_REPORT_IT}")
    return Check(TITLE, "warning", detail, _REPORT_IT)


def _particulars(differences: Differences) -> str:
    listed = [plain(it, 160) for it in differences or ()]
    return "; ".join(listed[:_MOST_PARTICULARS]) + "; …" * (len(listed) > _MOST_PARTICULARS)
