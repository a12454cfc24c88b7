"""What a person is shown before approving. The dialog, forms, previews and Activity render this."""

from dataclasses import dataclass
from typing import Literal

from kite_desktop.base.text import plain

Tone = Literal["buy", "sell", "change", "remove"]
Curve = tuple[tuple[float, float], ...]  # the underlying's price, and the P&L at it

_LONGEST_TEXT = 1000


def _make_plain(value: object, *names: str) -> None:
    for name in names:
        if isinstance(text := getattr(value, name), tuple):
            object.__setattr__(value, name, tuple(plain(each, _LONGEST_TEXT) for each in text))
        elif text:
            object.__setattr__(value, name, plain(text, _LONGEST_TEXT))


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    was: str | None = None  # the old value, when this one changes it
    note: str | None = None  # the finer print
    is_minor: bool = False  # it repeats another figure, or means little here: only previews have it

    def __post_init__(self) -> None:
        _make_plain(self, "label", "text", "was", "note")

    @property
    def value(self) -> str:
        return self.text if self.was is None else f"{self.was} → {self.text}"

    def __str__(self) -> str:
        return f"{self.value} ({self.note})" if self.note else self.value


@dataclass(frozen=True)
class Section:
    title: str  # empty for a proposal's own terms
    lines: tuple[Line, ...]

    def __post_init__(self) -> None:
        _make_plain(self, "title")


@dataclass(frozen=True)
class Row:
    """A step's line in a table."""

    step: int  # its place in the order of sending, from 1; 0 if there is only one
    verb: str
    tone: Tone
    contract: str
    quantity: str = ""
    price: str = ""
    amount: str = ""
    pnl: str = ""
    note: str = ""
    flags: str = ""  # its fields that are outside their defaults

    def __post_init__(self) -> None:
        _make_plain(self, "contract", "note", "flags")

    def __str__(self) -> str:
        words = [f"{self.step}." if self.step else "", self.verb, self.quantity, self.contract]
        words += ["at", self.price] if self.price else []
        rest = [self.amount, self.pnl and f"P&L {self.pnl}", self.flags, self.note]
        return "; ".join(filter(None, [" ".join(filter(None, words)), *rest]))


@dataclass(frozen=True)
class Group:
    """Steps of one kind, such as the sales."""

    title: str
    rows: tuple[Row, ...]
    price_heading: str = "Price"
    amount_heading: str = "Amount"
    subtotal: str = ""

    def as_lines(self) -> list[str]:
        subtotal = f", {self.subtotal} in all" if self.subtotal else ""
        is_plain = self.amount_heading == "Amount" or not any(row.amount for row in self.rows)
        meaning = "" if is_plain else f", each with its {self.amount_heading.lower()}"
        return [f"{self.title}{meaning}{subtotal}:", *map(str, self.rows)]


@dataclass(frozen=True)
class Chart:
    """The payoff at expiry of what is held on one underlying."""

    caption: str
    after: Curve = ()  # none until every leg has a price
    before: Curve = ()  # none if nothing is held now
    strikes: tuple[float, ...] = ()
    spot: float | None = None


@dataclass(frozen=True)
class Review:
    """An action's own has its terms alone. `presenting` adds what they would do to the account."""

    headline: str  # "Buy 10 INFY"
    subject: str  # the contract, or the condition, in words
    tone: Tone
    sections: tuple[Section, ...]  # the details: every field that will be sent
    warnings: tuple[str, ...] = ()
    context: tuple[Line, ...] = ()  # figures from the market and the account
    stake: str = ""  # "risking ₹6,139": it moves with prices, so lists and notices leave it out
    terms: tuple[str, ...] = ()  # "Limit ₹1,450.00", "Delivery (CNC)"
    flags: tuple[str, ...] = ()  # fields that are outside their defaults
    table: tuple[Group, ...] = ()
    chart: Chart | None = None
    notes: tuple[str, ...] = ()  # how it will go
    left_out: tuple[str, ...] = ()
    news: str = ""  # the last change that mattered, since it was first shown
    refusal: str = ""  # why, since then, approving it would send nothing

    def __post_init__(self) -> None:
        _make_plain(self, "headline", "subject", "news", "refusal")
        _make_plain(self, "warnings", "terms", "flags", "notes", "left_out")

    @property
    def title(self) -> str:
        return f"{self.headline}, {self.stake}" if self.stake else self.headline

    @property
    def figures(self) -> tuple[Line, ...]:
        return tuple(line for line in self.context if not line.is_minor)

    def as_text(self) -> str:
        """For a client's form. The details come last, as they can't be folded."""
        blocks = [
            [self.title, self.subject, " · ".join((*self.terms, *self.flags))],
            [self.refusal, self.news and f"Changed: {self.news}"],
            *(group.as_lines() for group in self.table),
            [f"{line.label}: {line}" for line in self.figures],
            [f"Warning: {each}" for each in self.warnings],
            [f"Left out: {each}" for each in self.left_out],
            list(self.notes),
        ]
        for at, section in enumerate(self.sections):
            title = section.title or ("" if at else "Details")
            blocks.append([title, *(f"{line.label}: {line}" for line in section.lines)])
        return "\n\n".join(filter(None, ("\n".join(filter(None, it)) for it in blocks)))

    def as_json(self) -> dict[str, object]:
        details = {
            f"{section.title}: {line.label}" if section.title else line.label: str(line)
            for section in self.sections
            for line in section.lines
        }
        context = {line.label: str(line) for line in self.context}
        return self.as_brief_json() | {"details": details, "context": context}

    def as_brief_json(self) -> dict[str, object]:
        """What the dialog shows with its details folded. Fifty steps fit in 8 KB."""
        if_any = {
            "terms": [*self.terms, *self.flags],
            "steps": [line for group in self.table for line in group.as_lines()],
            "notes": list(self.notes),
            "left_out": list(self.left_out),
        }
        return {
            "headline": self.title,
            "subject": self.subject,
            **{key: value for key, value in if_any.items() if value},
            "context": {line.label: str(line) for line in self.figures},
            "warnings": list(self.warnings),
        }
