// One instrument's quote and market depth, or a list of quotes.

import { h } from "./dom.js";
import {
  MISSING,
  brief,
  count,
  dayAndTime,
  dotted,
  price,
  signedPercent,
  signedPrice,
} from "./format.js";
import { backdrop, share } from "./graphics.js";
import { button, facts, message, note, panel, panels, someOf, toned } from "./parts.js";
import { chainOf, chartOf } from "./requests.js";
import { listing, withInstrument } from "./table.js";

const onlyQuote = ({ data, meta }) => meta.returned_count === 1 && data[0];

export const quoteView = {
  title: "Quotes",
  heading: (data) => onlyQuote(data)?.label ?? onlyQuote(data)?.id,
  draw(data, trail) {
    const missing = data.meta.missing_instruments;
    const quote = onlyQuote(data);
    return [
      missing.length > 0 && note(`Kite has no quote for ${someOf(missing)}.`),
      quote ? quoteDetail(quote, trail) : quoteList(data, trail),
    ];
  },
};

function quoteList(data, trail) {
  const columns = withInstrument(
    trail,
    () => null,
    {
      title: "Day’s range",
      kind: "text.wide.range",
      cell: dayRange,
      below: ({ low, high }) => h("span", h("small", "Range"), ` ${price(low)} – ${price(high)}`),
    },
    { title: "Volume", sort: "volume", kind: "number.wide", cell: (row) => brief(row.volume) },
    { title: "Last price", sort: "last_price", cell: (row) => price(row.last_price) },
    {
      title: "Change",
      sort: "change_percent",
      cell: (row) => [
        toned(row.change_percent, signedPercent),
        h("small", signedPrice(row.change)),
      ],
    },
  );
  return listing(data, trail, {
    columns,
    empty: message("No quotes"),
    filterLabel: "Filter quotes",
  });
}

function quoteDetail(quote, trail) {
  const circuit =
    quote.upper_circuit_limit &&
    `${price(quote.lower_circuit_limit)} – ${price(quote.upper_circuit_limit)}`;
  const traded = [
    ["Average price", price(quote.average_price)],
    ["Volume", count(quote.volume)],
    ...(quote.oi ? [["Open interest", count(quote.oi)]] : []),
    ["Circuit limits", circuit ?? MISSING],
  ];
  const when = quote.last_trade_time
    ? `Last traded ${dayAndTime(quote.last_trade_time)}`
    : `As of ${dayAndTime(quote.timestamp)}`;
  return [
    h(
      "div.headline",
      h(
        "div",
        h("strong", price(quote.last_price)),
        toned(
          quote.change,
          (change) => `${signedPrice(change)} (${signedPercent(quote.change_percent)})`,
        ),
        h("small", dotted(quote.label && quote.id, when)),
      ),
      h(
        "nav",
        quote.chain && button("Chain", () => trail.open(chainOf(quote))),
        button("Chart", () => trail.open(chartOf(quote.id, trail.today))),
      ),
    ),
    panels(
      panel(
        "The day",
        dayRange(quote),
        facts([
          ["Open", price(quote.open)],
          ["Previous close", price(quote.previous_close)],
          ...(quote.depth ? traded : []),
        ]),
      ),
      quote.depth &&
        panel("Market depth", h("div.depth", depthSide(quote, "buy"), depthSide(quote, "sell"))),
    ),
  ];
}

function dayRange({ low, high, last_price: last }) {
  const mark =
    low &&
    high &&
    last &&
    h("b", { style: { left: high > low ? share(last - low, high - low) : "50%" } });
  return h(
    "div.day-range",
    { title: "The day’s low and high" },
    price(low),
    h("div.gauge", mark),
    price(high),
  );
}

function depthSide(quote, side) {
  const { buy, sell } = quote.depth;
  const largest = Math.max(...[...buy, ...sell].map((level) => level.quantity));
  // Kite fills the levels that nobody is on with zeros.
  const line = ({ price: at, quantity, orders }) =>
    h(
      "tr",
      h(`td.text.${side}`, quantity ? price(at || null) : MISSING),
      h("td.number.wide", count(orders || null)),
      h("td.number.barred", backdrop(quantity, largest, side, "right"), count(quantity || null)),
    );
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        h("th.text", side === "buy" ? "Bid" : "Offer"),
        h("th.number.wide", "Orders"),
        h("th.number", "Qty"),
      ),
    ),
    h("tbody", quote.depth[side].map(line)),
    h(
      "tfoot",
      h(
        "tr",
        h("td.text", "Total"),
        h("td.wide"),
        h("td.number", brief(quote[`${side}_quantity`])),
      ),
    ),
  );
}
