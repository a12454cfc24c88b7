// One expiry's calls and puts, either side of their strikes.

import { h } from "./dom.js";
import {
  MISSING,
  amount,
  brief,
  count,
  counted,
  day,
  price,
  signedCount,
  signedPercent,
  splitId,
} from "./format.js";
import { backdrop } from "./graphics.js";
import { FREE_PLAN, button, figures, menu, message, note, toned } from "./parts.js";
import { positionsIn } from "./requests.js";
import { pager, quoteLink, scroller } from "./table.js";

const CHAIN_SIDES = { call: { tone: "down", edge: "right" }, put: { tone: "up", edge: "left" } };

export const chainView = {
  title: "Option chain",
  heading: (data) => `${data.name} options`,
  draw(data, trail) {
    const { underlying, totals, meta } = data;
    const expiries = data.expiries.map((expiry) => [expiry, day(expiry)]);
    const setExpiry = (expiry) => trail.update({ expiry, from: undefined });
    return [
      figures(
        [
          underlying ? splitId(underlying.id).symbol : "Underlying",
          price(underlying?.last_price),
          toned(underlying?.change_percent, signedPercent),
        ],
        ["Expiry", menu("Expiry", expiries, data.expiry, setExpiry)],
        ["Put-call ratio", amount(totals.put_call_ratio), "by OI, all strikes"],
        ["Max pain", count(totals.max_pain)],
      ),
      meta.live_quote_error && note(`No prices or OI. ${FREE_PLAN}`),
      note(meta.catalog_warning),
      landmarks(data, trail),
      data.data.length ? strikeTable(data, trail) : message("This page is past the end"),
      pager(data.pagination, trail),
    ];
  },
};

/** Ways to the strikes that matter, which may be on another page, and to the positions. */
function landmarks({ exchange, name, peaks, at_the_money, held_count }, trail) {
  const goTo = (label, strike) =>
    strike && button(`${label} ${count(strike)}`, () => trail.update({ strike, from: undefined }));
  const showHeld = () => trail.open(positionsIn(`${exchange}:${name} open`));
  const buttons = [
    goTo("At the money", at_the_money),
    goTo("Highest call OI", peaks.call?.strike),
    goTo("Highest put OI", peaks.put?.strike),
    held_count && button(counted(held_count, "position"), showHeld),
  ].filter(Boolean);
  return buttons.length > 0 && h("div.toolbar.landmarks", buttons);
}

function strikeTable({ data: rows, at_the_money, centre, pagination, peaks }, trail) {
  const mostOpen = Math.max(peaks.call?.oi ?? 0, peaks.put?.oi ?? 0);
  const sideCells = (row, side, isInTheMoney) => {
    const [contract, { tone, edge }] = [row[side], CHAIN_SIDES[side]];
    const cell = `td.${edge}${isInTheMoney ? ".in-the-money" : ""}`;
    const last = price(contract?.last_price);
    const isPeak = row.strike === peaks[side]?.strike;
    return [
      h(
        `${cell}.premium`,
        contract ? quoteLink(trail, contract.id, last, `${contract.id}, ${last}`) : MISSING,
        contract?.held && heldMark(contract, trail),
      ),
      h(`${cell}.wide`, toned(contract?.change_percent, signedPercent)),
      h(
        `${cell}.barred${isPeak ? ".peak" : ""}`,
        { title: isPeak && `Highest ${side} OI` },
        backdrop(contract?.oi, mostOpen, tone, edge),
        brief(contract?.oi),
      ),
    ];
  };
  const lines = rows.map((row, place) =>
    h(
      row.strike === at_the_money ? "tr.at-the-money" : "tr",
      { "data-centre": place + pagination.from === centre },
      sideCells(row, "call", at_the_money && row.strike < at_the_money).reverse(),
      h(
        "th.strike",
        { scope: "row", title: row.strike === at_the_money && "At the money" },
        count(row.strike),
      ),
      sideCells(row, "put", at_the_money && row.strike > at_the_money),
    ),
  );
  const headings = (side, edge) => [
    h(`th.${edge}`, side),
    h(`th.${edge}.wide`, "Change"),
    h(`th.${edge}`, "OI"),
  ];
  const head = h(
    "tr",
    headings("Call", "right").reverse(),
    h("th.strike", "Strike"),
    headings("Put", "left"),
  );
  const element = h("table.chain", h("thead", head), h("tbody", lines));
  return scroller(element, element.querySelector("[data-centre] button") ?? undefined);
}

function heldMark({ id, held }, trail) {
  const words = `${held > 0 ? "Long" : "Short"} ${count(Math.abs(held))}`;
  const naming = { title: words, "aria-label": `${words} ${id}`, "data-key": `held ${id}` };
  const onclick = () => trail.open(positionsIn(id));
  const kind = `button.badge.held.${held > 0 ? "buy" : "sell"}`;
  return h(kind, { onclick, tabindex: -1, ...naming }, signedCount(held));
}
