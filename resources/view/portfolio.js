// Holdings and positions.

import { h } from "./dom.js";
import {
  amount,
  count,
  counted,
  price,
  rupees,
  signedAmount,
  signedPercent,
  signedRupees,
} from "./format.js";
import { allocationRing, pnlBars } from "./graphics.js";
import { choices, figures, message, noneOf, note, panel, panels, someOf, toned } from "./parts.js";
import { listing, withInstrument } from "./table.js";

const SUMS = {
  all: "the totals",
  total_pnl: "the total cost or P&L",
  day_pnl: "today’s total",
};
const PRICE_COLUMNS = [
  {
    title: "Avg. price",
    sort: "average_price",
    kind: "number.wide",
    cell: (row) => price(row.average_price),
  },
  {
    title: "Last price",
    sort: "last_price",
    kind: "number.wide",
    cell: (row) => price(row.last_price),
  },
];

export const holdingsView = {
  title: "Holdings",
  draw(data, trail) {
    const { totals, account_day_pnl, allocation, largest_pnl } = data;
    const columns = withInstrument(
      trail,
      (row) => row.remarks,
      { title: "Qty", sort: "quantity", kind: "number.wide", cell: (row) => count(row.quantity) },
      ...PRICE_COLUMNS,
      { title: "Value", sort: "value", cell: (row) => amount(row.value) },
      {
        title: "Today",
        sort: "day_pnl",
        kind: "number.wide",
        cell: (row) => gain(row.day_pnl, row.day_percent),
      },
      { title: "P&L", sort: "pnl", cell: (row) => gain(row.pnl, row.pnl_percent) },
    );
    const empty = noneOf("holdings", data, "No holdings", "Shares bought for delivery appear here.");
    if (!totals.count) return empty;
    return [
      figures(
        ["Current value", rupees(totals.value), counted(totals.count, "holding")],
        ["Invested", rupees(totals.invested)],
        ["Total P&L", toned(totals.pnl, signedRupees), signedPercent(totals.pnl_percent)],
        ["Today", toned(totals.day_pnl, signedRupees), signedPercent(totals.day_pnl_percent)],
      ),
      account_day_pnl && dayOfAccount(account_day_pnl),
      omissions(totals),
      panels(
        allocation.length > 0 && panel("Allocation", allocationRing(allocation)),
        pnlPanel(largest_pnl),
      ),
      listing(data, trail, { columns, empty, filterLabel: "Filter holdings" }),
    ];
  },
};

export const positionsView = {
  title: "Positions",
  draw(data, trail) {
    const { totals, basis, largest_pnl } = data;
    const isNet = basis === "net";
    const today = {
      title: "Today",
      sort: "day_pnl",
      kind: "number.wide",
      cell: (row) => toned(row.day_pnl, signedAmount),
    };
    const columns = withInstrument(
      trail,
      (row) => row.remarks,
      { title: "Qty", sort: "quantity", cell: (row) => count(row.quantity) },
      ...PRICE_COLUMNS,
      ...(isNet ? [today] : []),
      { title: "P&L", sort: "pnl", cell: (row) => toned(row.pnl, signedAmount) },
    );
    const whatAppears = "Today’s trades and contracts carried overnight appear here.";
    if (!totals.count) return noneOf("positions", data, "No positions", whatAppears);
    const closed = totals.count - totals.open_count - totals.delivery_count;
    const setBasis = (chosen) => trail.update({ basis: chosen, from: undefined });
    return [
      figures(
        ["Total P&L", toned(totals.pnl, signedRupees), "Net positions"],
        ["Today", toned(totals.day_pnl, signedRupees), "Since the last close"],
        ["Open", count(totals.open_count)],
        [
          "Closed",
          count(closed),
          totals.delivery_count > 0 && `and ${counted(totals.delivery_count, "delivery trade")}`,
        ],
      ),
      omissions(totals),
      panels(pnlPanel(largest_pnl)),
      listing(data, trail, {
        columns,
        empty: message("No trades today"),
        filterLabel: "Filter positions",
        tools: choices(
          "Basis",
          [
            ["net", "Net"],
            ["day", "Day"],
          ],
          basis,
          setBasis,
        ),
      }),
      !isNet &&
        h("p.footnote", "These are today’s trades alone. The totals above already include them."),
      totals.delivery_count > 0 &&
        h(
          "p.footnote",
          "A sale from holdings is measured against what the shares cost. Shares bought for delivery are in Holdings too.",
        ),
    ];
  },
};

const gain = (change, inPercent) => [
  toned(change, signedAmount),
  h("small", signedPercent(inPercent)),
];
const pnlPanel = (rows) => rows.length > 0 && panel("Largest gains and losses", pnlBars(rows));

function dayOfAccount({ total }) {
  return h(
    "p.footnote",
    "“Today” counts these holdings alone.",
    total !== null && [
      " With positions and today’s trades, the account’s day P&L is ",
      h("b", toned(total, signedRupees)),
      ".",
    ],
  );
}

function omissions({ left_out }) {
  return Object.entries(SUMS).map(([scope, sums]) => {
    const rows = left_out.filter((row) => row.from === scope);
    const names = rows.map(({ symbol, reason }) => `${symbol} (${reason})`);
    return rows.length > 0 && note(`Not in ${sums}: ${someOf(names)}.`);
  });
}
