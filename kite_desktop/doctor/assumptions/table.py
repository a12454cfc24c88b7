"""What we assume about Kite, how each assumption is checked, and which figures rest on it."""

from typing import NamedTuple

from kite_desktop.accounts.doubts import OF_HOLDINGS, OF_POSITIONS, Figure
from kite_desktop.doctor.assumptions import comparisons
from kite_desktop.portfolio.sums import Scope


class Assumption(NamedTuple):
    compare: comparisons.Comparison
    if_broken: str  # in plain words, with nothing of the account in it
    figures: tuple[Figure, ...] = ()


_OF_ORDERS = (Figure.OPEN_ORDERS, Figure.STOPS)

# The names are stored, and go in bug reports. The gravest come first.
ASSUMPTIONS = {
    "holding_quantities": Assumption(
        comparisons.holding_quantities,
        "The quantities in Kite's holdings don't add up as expected, so the shares held, their "
        "value and their P&L may be wrong.",
        OF_HOLDINGS,
    ),
    "holdings_value": Assumption(
        comparisons.holdings_total("value"),
        "The holdings' value differs from Kite's own summary, so it and their P&L may be wrong.",
        OF_HOLDINGS,
    ),
    "holdings_cost": Assumption(
        comparisons.holdings_total("invested", needs=Scope.TOTAL_PNL),
        "The amount invested differs from Kite's own summary, so it and the holdings' total P&L "
        "may be wrong.",
        (Figure.HOLDINGS_PNL,),
    ),
    "holdings_pnl": Assumption(
        comparisons.holdings_total("pnl", needs=Scope.TOTAL_PNL),
        "The holdings' total P&L differs from Kite's own summary, so it may be wrong.",
        (Figure.HOLDINGS_PNL,),
    ),
    "holdings_day_pnl": Assumption(
        comparisons.holdings_total("day_pnl", needs=Scope.DAY_PNL),
        "The holdings' P&L for the day differs from Kite's own summary, so it may be wrong.",
        (Figure.HOLDINGS_DAY_PNL,),
    ),
    "multipliers": Assumption(
        comparisons.multipliers,
        "Kite's positions and its instrument list disagree on a contract's size, so the value "
        "and P&L of positions, and the value of orders and fills, may be wrong.",
        (*OF_POSITIONS, Figure.CONTRACT_SIZES),
    ),
    "position_pnl": Assumption(
        comparisons.position_pnl,
        "A position's P&L differs from Kite's own, so the positions' total P&L may be wrong.",
        (Figure.POSITIONS_PNL,),
    ),
    "position_day_pnl": Assumption(
        comparisons.position_day_pnl,
        "A position's P&L for the day differs from Kite's own, so the day's P&L may be wrong.",
        (Figure.POSITIONS_DAY_PNL,),
    ),
    "holding_fields": Assumption(
        comparisons.absent_fields("holdings"),
        "Kite's holdings lack a field that we rely on, so their value and P&L may be wrong.",
        OF_HOLDINGS,
    ),
    "position_fields": Assumption(
        comparisons.absent_fields("positions"),
        "Kite's positions lack a field that we rely on, so their value and P&L may be wrong.",
        OF_POSITIONS,
    ),
    "order_fields": Assumption(
        comparisons.absent_fields("orders"),
        "Kite's orders lack a field that we rely on, so open orders and stops may be miscounted.",
        _OF_ORDERS,
    ),
    "order_words": Assumption(
        comparisons.unknown_words("orders"),
        "An order has a status or type that this version doesn't know, so open orders and stops "
        "may be miscounted.",
        _OF_ORDERS,
    ),
    "trigger_words": Assumption(
        comparisons.unknown_words("gtts", "alerts"),
        "A GTT or alert has a status or type that this version doesn't know, so stops may be "
        "miscounted.",
        (Figure.STOPS,),
    ),
    "position_words": Assumption(
        comparisons.unknown_words("positions"),
        "A position is in a product that this version doesn't know, so it may be counted twice "
        "in the P&L.",
        OF_POSITIONS,
    ),
    # Reports name what follows wherever they meet it, so it leaves no lasting doubt.
    "readable_rows": Assumption(
        comparisons.unreadable_rows,
        "Kite sent rows that can't be read. They are named and left out wherever they occur.",
    ),
    "lists": Assumption(
        comparisons.null_lists,
        "Kite sent nothing in place of a list. What it would hold is shown as unknown.",
    ),
    "other_fields": Assumption(
        comparisons.absent_fields(
            "profile", "funds", "holdings_summary", "trades", "alerts", "mutual_funds"
        ),
        "A reply from Kite lacks a field that we rely on. What needs it is shown as unknown.",
    ),
    "new_fields": Assumption(
        comparisons.unknown_fields,
        "Kite sends fields that this version doesn't know. No figure uses them.",
    ),
}
# What these compare has no amount, symbol or id in it, so a bug report can quote them.
QUOTABLE = tuple(it for it in ASSUMPTIONS if it.endswith(("_fields", "_words", "_rows", "lists")))
