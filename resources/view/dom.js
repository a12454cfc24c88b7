// Building elements. A string only ever becomes a text node or an attribute's value.

// Control and bidi characters could hide or reorder the text around them.
const INVISIBLE = /[\p{Cc}\p{Cf}]/gu;

const ICON_PATHS = {
  back: "M10 3 5 8l5 5",
  forward: "m6 3 5 5-5 5",
  refresh: "M13.5 8a5.5 5.5 0 1 1-1.7-4M13 1.5v3h-3",
  chart: "M2 2v12h12M5 10l3-3.5 2.5 2L14 4",
  chain: "M8 2v12M2 4.5h3.5M2 8h3.5M2 11.5h3.5M10.5 4.5H14M10.5 8H14M10.5 11.5H14",
  plus: "M3 8h10M8 3v10",
  minus: "M3 8h10",
};

/**
 * `h("td.number", { title, onclick, style }, ...children)`. The attributes may be left out.
 * Children and attributes that are null, undefined or false are skipped.
 */
export function h(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return fill(element, contents);
}

export function svg(tag, ...contents) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), contents);
}

export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICON_PATHS[name] }));
}

function fill(element, contents) {
  const attributes = contents[0]?.constructor === Object ? contents.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, visible(value));
  }
  for (const child of contents.flat(Infinity).filter(isPresent)) {
    element.append(child instanceof Node ? child : visible(child));
  }
  return element;
}

const isPresent = (value) => value != null && value !== false;
const visible = (value) => String(value).replace(/\s+/g, " ").replace(INVISIBLE, "");
