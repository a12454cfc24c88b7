// Instruments from the catalog. It has no current prices, so none are shown.

import { h } from "./dom.js";
import { count } from "./format.js";
import { menu, message, note, searchBox } from "./parts.js";
import { pagedTable, table, withInstrument } from "./table.js";

const SEARCH_FIELDS = [
  ["id", "ID"],
  ["name", "Name"],
  ["tradingsymbol", "Symbol"],
  ["isin", "ISIN"],
  ["underlying", "Underlying"],
];
const KINDS = { EQ: "Equity", FUT: "Future", CE: "Call", PE: "Put" };

export const searchView = {
  title: "Instruments",
  draw(data, trail) {
    const { query, filter_on = "id" } = trail.args;
    const { guesses, guess_reason, best_matches } = data.meta;
    const best = guesses ?? best_matches ?? [];
    const columns = withInstrument(
      trail,
      (row) => (row.label ? row.symbol : row.name),
      {
        title: "Type",
        kind: "text",
        cell: (row) => [kindOf(row), !row.active && h("small", "Inactive")],
      },
      { title: "Segment", kind: "text.wide", cell: (row) => row.segment },
      { title: "Lot size", kind: "number.wide", cell: (row) => count(row.lot_size || null) },
    );
    const noMatches =
      !best.length &&
      message("No instruments found", "Check the spelling, or search another field.");
    return [
      h(
        "div.toolbar",
        searchBox(
          "Search instruments",
          query,
          (text) => text && trail.update({ query: text, from: undefined }),
        ),
        menu("Search in", SEARCH_FIELDS, filter_on, (field) =>
          trail.update({ filter_on: field, from: undefined }),
        ),
      ),
      note(data.meta.catalog_warning),
      best.length > 0 &&
        h(
          "section.matches",
          h("h2", guesses ? "Guesses" : "Best matches"),
          guesses && h("p.footnote", guess_reason),
          table(best, columns, undefined, trail),
        ),
      best.length > 0 && data.pagination.total > 0 && h("h2", "Everything with that text"),
      pagedTable(data, trail, columns, noMatches),
    ];
  },
};

const kindOf = (row) =>
  row.segment === "INDICES" ? "Index" : (KINDS[row.instrument_type] ?? row.instrument_type);
