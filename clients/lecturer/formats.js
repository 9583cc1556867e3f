import { nameOf, pageLocale, say } from "./wording.js";

export const number = (value, digits = 0) =>
  value.toLocaleString(pageLocale(), { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** Words about a count, which `say` alone would write without separators. */
export const counted = (name, count) => say(name, count === 1 ? count : number(count));

export const moment = (unixSeconds) =>
  new Date(unixSeconds * 1000).toLocaleString(pageLocale(), { dateStyle: "medium", timeStyle: "short" });

export const joined = (parts) => parts.filter(Boolean).join(" · ");

export const byName = (codes) => [...new Set(codes)].sort((one, other) => nameOf(one).localeCompare(nameOf(other)));

export const languageOptions = (codes) => byName(codes).map((code) => new Option(nameOf(code), code));
