import { create } from "./elements.js";

// As in search.py: accents, and the vowel signs that Hebrew and Arabic mostly leave out.
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;

/** What is compared in a search: text without its case and accents. */
export function fold(text) {
  return text.normalize("NFKD").replace(OPTIONAL_MARKS, "").toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ");
}

export const phraseOf = (typed) => fold(typed).trim().replace(/\s+/g, " ");

/** The text as strings and `mark` elements, which hold what folds to the phrase. */
export function highlighted(text, phrase) {
  const places = []; // For each folded unit, where its character begins in the text.
  let [folded, place] = ["", 0];
  for (const character of text) {
    folded += fold(character);
    while (places.length < folded.length) places.push(place);
    place += character.length;
  }
  const pieces = [];
  let done = 0;
  for (let at = phrase ? folded.indexOf(phrase) : -1; at >= 0; at = folded.indexOf(phrase, at + phrase.length)) {
    let after = at + phrase.length;
    while (places[after] === places[after - 1]) after++; // A character may fold to several.
    const [start, end] = [Math.max(places[at], done), places[after] ?? text.length];
    if (end > start) pieces.push(text.slice(done, start), create("mark", {}, text.slice(start, end)));
    done = end;
  }
  return [...pieces, text.slice(done)];
}
