// GTTs, and how far the price is from each trigger.

import { h } from "./dom.js";
import { MISSING, count, finePercent, price, signedPercent } from "./format.js";
import { share } from "./graphics.js";
import { badge, figures, noneOf, note, reason, sideLabel, someOf } from "./parts.js";
import { listing, withInstrument } from "./table.js";

// Triggered is not "good": the order may have been refused, or never filled.
const GTT_TONES = { active: "live", rejected: "bad" };
const GAUGE_REACH_PERCENT = 15;
const FROM_PORTFOLIO = "Where there is no quote, the price is from your holdings and positions.";

export const gttView = {
  title: "GTT orders",
  draw(data, trail) {
    const { active, triggered, inactive, nearest_percent, unpriced } = data.totals;
    const empty = noneOf(
      "gtt",
      data,
      "No GTTs",
      "A GTT places an order when the price reaches its trigger.",
    );
    if (!(active + triggered + inactive)) return empty;
    const columns = withInstrument(
      trail,
      (row) => row.remarks,
      { title: "Triggers", kind: "text.legs", cell: (row) => row.legs.map(legTerms) },
      {
        title: "Last price",
        sort: "last_price",
        kind: "number.wide",
        cell: (row) => price(row.last_price),
      },
      { title: "Distance", sort: "distance", kind: "text.distance", cell: distances },
      {
        title: "Status",
        sort: "status",
        kind: "text.wide.state",
        cell: (row) => [gttStatus(row), reason(row)],
        below: reason,
      },
    );
    return [
      figures(
        ["Active", count(active)],
        [
          "Nearest trigger",
          finePercent(nearest_percent),
          unpriced.length > 0 ? "of those with a price" : "from the price",
        ],
        ["Triggered", count(triggered)],
        ["Inactive", count(inactive)],
      ),
      unpriced.length > 0 && note(`No price, so no distance, for ${someOf(unpriced)}.`),
      data.price_source === "portfolio" && note(FROM_PORTFOLIO),
      listing(data, trail, { columns, empty, filterLabel: "Filter by symbol, side or status" }),
    ];
  },
};

function legTerms(leg) {
  const limit = leg.price ? `at ${price(leg.price)}` : "at market";
  return h(
    "div.leg",
    price(leg.trigger),
    h("small", sideLabel(leg.side), ` ${count(leg.quantity)} ${limit}`),
  );
}

function distances(row) {
  if (row.status !== "active") return [h("span.wide", MISSING), h("div.narrow", gttStatus(row))];
  return row.legs.map(({ distance_percent: distance }) =>
    h("div.leg", signedPercent(distance), distance !== null && gauge(distance)),
  );
}

/** The price is the tick in the middle, and the trigger is the dot. */
function gauge(distance) {
  const at = (offset) => share(offset + GAUGE_REACH_PERCENT, 2 * GAUGE_REACH_PERCENT);
  const reach = { left: at(Math.min(distance, 0)), right: at(Math.min(-distance, 0)) };
  return h("div.gauge", h("i", { style: reach }), h("b", { style: { left: at(distance) } }));
}

const gttStatus = ({ status }) => badge(status, GTT_TONES[status]);
