// Numbers the Indian way and times in IST. What is missing shows as a dash, never as 0.

export const MISSING = "—";

function numbers(options, suffix = "") {
  const { format } = new Intl.NumberFormat("en-IN", options);
  return (value) => (Number.isFinite(value) ? format(value).replace("-", "−") + suffix : MISSING);
}

const digits = (least, most = least) => ({
  minimumFractionDigits: least,
  maximumFractionDigits: most,
});
const INR = { style: "currency", currency: "INR" };
const SIGNED = { signDisplay: "exceptZero" };

export const count = numbers(digits(0, 4));
export const signedCount = numbers({ ...digits(0, 4), ...SIGNED });
export const price = numbers(digits(2, 4));
export const amount = numbers(digits(2));
export const signedAmount = numbers({ ...digits(2), ...SIGNED });
export const signedPrice = numbers({ ...digits(2, 4), ...SIGNED });
export const rupees = numbers(INR);
export const signedRupees = numbers({ ...INR, ...SIGNED });
export const percent = numbers(digits(1), "%");
export const finePercent = numbers(digits(2), "%");
export const signedPercent = numbers({ ...digits(2), ...SIGNED }, "%");

/** In lakhs and crores: 12.35L. */
export function brief(value) {
  if (value >= 1e7) return `${amount(value / 1e7)}Cr`;
  return value >= 1e5 ? `${amount(value / 1e5)}L` : count(value);
}

function moments(options) {
  const { format } = new Intl.DateTimeFormat("en-IN", { timeZone: "Asia/Kolkata", ...options });
  return (text) => {
    const moment = instant(text);
    // Kite writes the year 1 or 1970 for a time that it doesn't have.
    return moment > 0 ? format(moment) : MISSING;
  };
}

/** Kite's times mostly come with no zone, and the browser's must not be assumed. */
function instant(text) {
  const [date, time = "00:00:00"] = String(text).split(/[ T]/);
  return Date.parse(`${date}T${time}${/[Z+-]/.test(time) ? "" : "+05:30"}`);
}

const DAY_AND_MONTH = { day: "numeric", month: "short" };
const TO_THE_MINUTE = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };

export const day = moments({ ...DAY_AND_MONTH, year: "numeric" });
export const shortDay = moments(DAY_AND_MONTH);
export const month = moments({ month: "short", year: "numeric" });
export const minute = moments(TO_THE_MINUTE);
export const second = moments({ ...TO_THE_MINUTE, second: "2-digit" });

export function dayAndTime(text) {
  return day(text) === MISSING ? MISSING : `${day(text)}, ${second(text)} IST`;
}

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const capitalised = (text) =>
  text ? text[0].toUpperCase() + text.slice(1).toLowerCase() : MISSING;

/** "NSE:INFY" as its exchange and its symbol. */
export function splitId(id) {
  const colon = id.indexOf(":");
  return { exchange: id.slice(0, colon), symbol: id.slice(colon + 1) };
}
