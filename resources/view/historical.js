// An instrument's candles, and the controls that choose them.

import { candleChart } from "./candle-chart.js";
import { h } from "./dom.js";
import { counted, day, price, signedPercent } from "./format.js";
import { choices, figures, menu, message, toned } from "./parts.js";
import { SPANS, spanEnding } from "./requests.js";

const INTERVALS = [
  ["minute", "1 min"],
  ...[3, 5, 10, 15, 30].map((minutes) => [`${minutes}minute`, `${minutes} min`]),
  ["60minute", "1 hour"],
  ["day", "Daily"],
];

export const historicalView = {
  title: "Chart",
  heading: (data) => data.label ?? data.id,
  draw({ data: candles, totals, interval, intervals }, trail) {
    const span = (name) => spanEnding(trail.today, name);
    const sizes = INTERVALS.filter(([size]) => size === interval || intervals.includes(size));
    const isShown = (name) =>
      ["from_date", "to_date"].every((end) => span(name)[end] === trail.args[end]);
    const names = Object.keys(SPANS);
    const toolbar = h(
      "div.toolbar",
      choices(
        "Span",
        names.map((name) => [name, name]),
        names.find(isShown),
        (name) => trail.update(span(name)),
      ),
      menu("Candle size", sizes, interval, (chosen) => trail.update({ interval: chosen })),
    );
    if (!totals)
      return [toolbar, message("No candles", "Nothing traded in this span. Try a longer one.")];
    const since = totals.previous_close
      ? `from the previous close, ${price(totals.previous_close)}`
      : `since ${day(candles[0].date)}`;
    return [
      figures(
        ["Last candle", price(totals.close), day(candles.at(-1).date)],
        ["Change", toned(totals.change_percent, signedPercent), since],
        ["High", price(totals.high)],
        ["Low", price(totals.low)],
      ),
      toolbar,
      candleChart(candles, interval !== "day"),
      h(
        "p.footnote",
        `${counted(totals.count, "candle")}, times in IST. Drag to pan; arrow keys move the crosshair.`,
      ),
    ];
  },
};
