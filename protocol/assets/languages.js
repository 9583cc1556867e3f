// As in protocol/languages.py.
const UNSPACED = new Set(["bo", "ja", "km", "lo", "my", "th", "yue", "zh"]);
const SAME = new Map([["nb", "no"], ["cmn", "zh"]]);

export const wordGap = (code) => (UNSPACED.has(code) ? "" : " ");

/** `DE`, `de-DE`, `de_AT` and `deu` all give `de`. */
export function bareCode(tag) {
  let code = tag.trim().toLowerCase().split(/[-_]/)[0];
  try {
    code = new Intl.Locale(code).language ?? code;
  } catch {
    // What is no tag matches no served language.
  }
  return SAME.get(code) ?? code;
}

export const sortedByName = (languages) => [...languages].sort((one, other) => one.name.localeCompare(other.name));

export function languageOption({ code, name }) {
  return Object.assign(new Option(name, code), { lang: code });
}
