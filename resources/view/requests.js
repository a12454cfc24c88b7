// The arguments that lead from one view to another.

const DAY_MS = 86_400_000;

/** A chart's usual spans: calendar days back, and the candle that suits them. */
export const SPANS = {
  "1D": { days: 0, interval: "5minute" },
  "1W": { days: 7, interval: "15minute" },
  "1M": { days: 30, interval: "60minute" },
  "6M": { days: 182, interval: "day" },
  "1Y": { days: 365, interval: "day" },
  "5Y": { days: 1826, interval: "day" },
};

export const quoteOf = (id) => ({ view: "quote", instruments: [id] });
export const chainOf = ({ chain }) => ({ view: "option_chain", ...chain });
export const positionsIn = (filter) => ({ view: "positions", filter });
export const chartOf = (id, today) => ({ view: "historical", id, ...spanEnding(today, "6M") });

export function spanEnding(lastDay, name) {
  const { days, interval } = SPANS[name];
  const firstDay = new Date(Date.parse(lastDay) - days * DAY_MS).toISOString().slice(0, 10);
  return { interval, from_date: firstDay, to_date: lastDay };
}
