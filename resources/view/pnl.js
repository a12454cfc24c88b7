// Realised P&L, from imported history.

import { h } from "./dom.js";
import { day, dotted, month, rupees, signedRupees } from "./format.js";
import { pnlBars } from "./graphics.js";
import { choices, facts, figures, message, note, panel, panels, someOf, toned } from "./parts.js";

const GAIN_CLASSES = {
  intraday: "Intraday",
  short_term: "Short-term",
  long_term: "Long-term",
  fno: "F&O",
  other: "Debt, gold and others",
  currency: "Currency",
  commodity: "Commodity",
};
const SEGMENT_TITLES = { ...GAIN_CLASSES, shares: "Equity", funds: "Mutual funds" };
const HOW_TO_IMPORT = "Drop Zerodha Console’s downloads on Kite Desktop’s History page.";

export const pnlView = {
  title: "Realised P&L",
  draw(pnl, trail) {
    const toolbar = h("div.toolbar", yearChoices(trail));
    if (pnl.net === null) return [toolbar, message("No history for these days", HOW_TO_IMPORT)];
    const bars = (rows) => pnlBars(rows.map(({ symbol, gross }) => ({ symbol, pnl: gross })));
    const months = pnl.data.map((row) => ({ symbol: month(`${row.month}-01`), pnl: row.net }));
    const extremes = [...pnl.winners, ...pnl.losers.toReversed()];
    const classes = Object.entries(pnl.by_class).map(([name, gross]) => [
      GAIN_CLASSES[name],
      toned(gross, signedRupees),
    ]);
    return [
      toolbar,
      figures(
        ["Net", toned(pnl.net, signedRupees), `${day(pnl.from_date)} to ${day(pnl.to_date)}`],
        ["Before charges", signedRupees(pnl.gross)],
        ["Charges", rupees(pnl.charges), pnl.charges_are_estimated && "Estimated"],
        ["Dividends", rupees(pnl.dividends), pnl.caveats.dividends && "From tax P&Ls only"],
      ),
      pnlCaveats(pnl),
      months.length > 0 && panels(panel("Net by month", pnlBars(months))),
      panels(
        panel("Before charges, by class", facts(classes)),
        extremes.length > 0 && panel("Largest gains and losses", bars(extremes)),
      ),
    ];
  },
};

function yearChoices(trail) {
  const [year, monthNumber] = trail.today.split("-").map(Number);
  const running = year - (monthNumber < 4);
  const years = [running, running - 1, running - 2];
  const datesOf = (start) => ({
    from_date: start && `${start}-04-01`,
    to_date: start && `${start + 1}-03-31`,
  });
  const options = [
    ...years.map((start) => [start, `${start}-${String(start + 1).slice(2)}`]),
    [undefined, "All"],
  ];
  const isShown = ([start]) =>
    Object.entries(datesOf(start)).every(([name, date]) => trail.args[name] === date);
  const [chosen] = options.find(isShown) ?? [null];
  return choices("Financial year", options, chosen, (start) => trail.update(datesOf(start)));
}

function pnlCaveats({ coverage, checked, left_out, caveats }) {
  const gaps = Object.entries(coverage)
    .filter(([, { gaps }]) => gaps.length)
    .map(([segment, { gaps }]) => `${SEGMENT_TITLES[segment]}: ${someOf(gaps)}`);
  return [
    gaps.length > 0 && note(`Days missing. ${dotted(...gaps)}. ${HOW_TO_IMPORT}`),
    left_out.length > 0 && note(`Left out, as their history is incomplete: ${someOf(left_out)}.`),
    !checked && note("Not checked against your holdings, so a cost may be wrong."),
    note(caveats.expired_contracts),
    note(caveats.unvalued),
  ];
}
