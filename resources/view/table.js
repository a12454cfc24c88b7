// Tables. The server filters, sorts and pages; this asks it to, and draws the page that comes back.

import { h, icon } from "./dom.js";
import { count, dotted, splitId } from "./format.js";
import { iconButton, menu, message, searchBox } from "./parts.js";
import { chainOf, chartOf, quoteOf } from "./requests.js";

const PAGE_SIZES = [25, 100, 500];

/**
 * A filter box, the table and its pager.
 * A column is `{ title, cell(row), sort, kind }`, where `kind` holds class names from tables.css.
 * On a narrow page a `wide` column moves to a line below its row, as does any `below(row)`.
 */
export function listing(data, trail, { columns, filterLabel, empty, tools }) {
  const { filter } = trail.args;
  const isEmpty = !data.pagination.total && !filter;
  const setFilter = (text) => trail.update({ filter: text || undefined, from: undefined });
  return [
    (tools || !isEmpty) &&
      h("div.toolbar", !isEmpty && searchBox(filterLabel, filter, setFilter), tools),
    isEmpty
      ? empty
      : pagedTable(data, trail, columns, message("Nothing matches", "Try a shorter filter.")),
  ];
}

export function pagedTable(data, trail, columns, noMatches) {
  if (!data.pagination.total) return noMatches;
  const rows = data.data.length
    ? table(data.data, columns, data.sort, trail)
    : message("This page is past the end");
  return [rows, pager(data.pagination, trail)];
}

/** The instrument, which leads to its quote, and at the row's end its chain and its chart. */
export function withInstrument(trail, describe, ...columns) {
  const name = (row) => {
    const { exchange, symbol } = splitId(row.id);
    const link = quoteLink(trail, row.id, row.label ?? symbol);
    return [link, h("small", dotted(exchange, describe(row)))];
  };
  const links = {
    title: "More",
    kind: "action.wide",
    cell: (row) => [
      row.chain && iconLink(trail, "chain", "Option chain", row.id, chainOf(row)),
      iconLink(trail, "chart", "Chart", row.id, chartOf(row.id, trail.today)),
    ],
    below: () => null, // the quote has both
  };
  return [
    { title: "Instrument", sort: "symbol", kind: "text.name", cell: name },
    ...columns,
    ...(trail.offers("historical") ? [links] : []),
  ];
}

export function quoteLink(trail, id, text, label) {
  if (!trail.offers("quote")) return h("span.link", text);
  const onclick = () => trail.open(quoteOf(id));
  return h(
    "button.link",
    { onclick, tabindex: -1, title: id, "aria-label": label, "data-key": `quote ${id}` },
    text,
  );
}

function iconLink(trail, picture, title, id, request) {
  const naming = { "aria-label": `${title} of ${id}`, title, "data-key": `${picture} ${id}` };
  const onclick = () => trail.open(request);
  return h("button.link", { onclick, tabindex: -1, ...naming }, icon(picture));
}

function lineBelow(row, columns) {
  const parts = columns.flatMap(({ title, kind, cell, below }) => {
    if (below) return below(row) || [];
    return kind?.includes("wide") ? h("span", h("small", title), " ", cell(row)) : [];
  });
  const span = columns.filter(({ kind }) => !kind?.includes("wide")).length;
  return parts.length > 0 && h("tr.narrow.below", h("td", { colspan: span }, h("div", parts)));
}

export function table(rows, columns, sort, trail) {
  const cells = (row) => columns.map(({ kind = "number", cell }) => h(`td.${kind}`, cell(row)));
  return scroller(
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map((column) => heading(column, sort, trail)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) => [h("tr", cells(row)), lineBelow(row, columns)]),
      ),
    ),
  );
}

function heading({ title, sort: column, kind = "number" }, sort, trail) {
  // A view that can't be sorted has no `sort` at all; one that isn't sorted yet has null.
  if (!column || sort === undefined) {
    return h(
      `th.${kind}`,
      { scope: "col" },
      kind.startsWith("action") ? h("span.unseen", title) : title,
    );
  }
  const order = { [column]: "ascending", [`-${column}`]: "descending" }[sort];
  const descends = order ? order === "ascending" : !kind.startsWith("text");
  const onclick = () => trail.update({ sort: descends ? `-${column}` : column, from: undefined });
  return h(
    `th.${kind}`,
    { scope: "col", "aria-sort": order },
    h("button", { onclick, "data-key": `sort ${column}` }, title),
  );
}

/** All of a table's rows are one Tab stop, and the arrow keys move among them. */
export function scroller(tableElement, firstStop = tableElement.querySelector("tbody button")) {
  let stop = firstStop;
  const onfocusin = ({ target }) => {
    if (!target.closest("tbody")) return;
    stop.tabIndex = -1;
    (stop = target).tabIndex = 0;
  };
  if (stop) stop.tabIndex = 0;
  return h("div.scroller", { onfocusin, onkeydown: moveFocus, tabindex: !stop && 0 }, tableElement);
}

function moveFocus(event) {
  const cell = event.target.closest("td");
  if (!cell) return;
  const row = cell.parentElement;
  const across = [...row.querySelectorAll("button")];
  const buttons = (within) => [...(within?.querySelectorAll("button") ?? [])];
  const fromEnd = buttons(cell).indexOf(event.target) - buttons(cell).length;
  const inLine = (other) => buttons(other).at(fromEnd) ?? buttons(other)[0];
  const down = [...row.parentElement.rows].flatMap(
    (each) => inLine(each.cells[cell.cellIndex]) ?? [],
  );
  const beside = (line, step) => line[line.indexOf(event.target) + step];
  const next = {
    ArrowLeft: beside(across, -1),
    ArrowRight: beside(across, 1),
    ArrowUp: beside(down, -1),
    ArrowDown: beside(down, 1),
    Home: down[0],
    End: down.at(-1),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

export function pager({ from, limit, total, returned, has_more }, trail) {
  if (total === returned && total <= PAGE_SIZES[0]) return null;
  const sizes = [...new Set([...PAGE_SIZES, limit])].sort((a, b) => a - b);
  const turnTo = (start) => () => trail.update({ from: start });
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    h(
      "span",
      returned
        ? `${count(from + 1)}–${count(from + returned)} of ${count(total)}`
        : `${count(total)} in all`,
    ),
    menu(
      "Rows per page",
      sizes.map((size) => [size, `${size} rows`]),
      limit,
      (size) => trail.update({ limit: Number(size), from: undefined }),
    ),
    iconButton(
      "back",
      "Previous page",
      turnTo(Math.max(Math.min(from, total) - limit, 0)),
      from > 0,
    ),
    iconButton("forward", "Next page", turnTo(from + returned), has_more),
  );
}
