import { create } from "./elements.js";
import { fold, highlighted } from "./matching.js";
import { Rows } from "./rows.js";
import { createParagraph, fillParagraph } from "./transcript.js";
import { say } from "./wording.js";

/** A lecture's text as the student reads it: each sentence, its original, and the slides that appeared with it. */
export class Script {
  rows;
  segments = new Map();
  #originals = new Map();
  #reading;
  #slides;
  #phrase = "";
  #matches = new Set();
  #current = null;

  constructor(scroller, element, follower, reading, slides) {
    this.rows = new Rows(scroller, element, follower, (row, number) => this.#fill(row, number));
    this.#reading = reading;
    this.#slides = slides;
  }

  show(segments) {
    this.#store(this.segments, segments);
  }

  showOriginals(segments) {
    this.#store(this.#originals, segments);
  }

  clearOriginals() {
    const numbers = [...this.#originals.keys()];
    this.#originals.clear();
    this.#match(numbers);
    this.rows.redraw(numbers);
  }

  clear() {
    for (const held of [this.segments, this.#originals, this.#matches, this.rows]) held.clear();
    this.#current = null;
  }

  /** Mark a phrase, also in the text that is still to come. */
  search(phrase) {
    const before = [...this.#matches];
    this.#phrase = phrase;
    this.#match(new Set([...this.segments.keys(), ...this.#originals.keys()]));
    this.rows.redraw([...before, ...this.#matches]);
  }

  get matches() {
    return [...this.#matches].sort((one, other) => one - other);
  }

  /** The one sentence that stands out: the one found, linked to or being played. */
  get current() {
    return this.#current;
  }

  set current(number) {
    this.rows.redraw([this.#current, number].filter((one) => one !== null));
    this.#current = number;
  }

  reveal(number) {
    this.current = number;
    this.rows.reveal(number);
  }

  #store(held, segments) {
    const numbers = segments.map(({ segment }) => segment);
    for (const segment of segments) held.set(segment.segment, segment);
    this.#match(numbers);
    this.rows.redraw(numbers);
  }

  #match(numbers) {
    const has = (segment) => segment && (segment.folded ??= fold(segment.committed)).includes(this.#phrase);
    for (const number of numbers) {
      if (this.#phrase && [this.segments.get(number), this.#originals.get(number)].some(has)) this.#matches.add(number);
      else this.#matches.delete(number);
    }
  }

  #fill(row, number) {
    const segment = this.segments.get(number);
    const translated = segment?.lang === this.#reading.language;
    const mark = !translated ? say("untranslated") : segment.corrected ? say("corrected") : "";
    const original = !segment || translated ? this.#originals.get(number) : undefined;
    this.#fillParagraph(row, "own", segment, mark);
    this.#fillParagraph(row, "original", original, "");
    this.#fillSlides(row, this.#slides.appearingIn(number));
    row.classList.toggle("current", number === this.#current);
    row.hidden = [...row.children].every((child) => child.hidden);
  }

  #fillParagraph(row, kind, segment, mark) {
    let paragraph = row.querySelector(`.${kind}`);
    if (!segment) return paragraph?.remove();
    if (!paragraph) {
      paragraph = Object.assign(createParagraph(), { className: kind });
      row.insertBefore(paragraph, row.querySelector(".original"));
    }
    fillParagraph(paragraph, segment, { rightToLeft: this.#reading.isRightToLeft(segment.lang), mark });
    const committed = paragraph.firstElementChild;
    if (this.#matches.has(segment.segment)) committed.replaceChildren(...highlighted(segment.committed, this.#phrase));
    else if (committed.firstElementChild) committed.replaceChildren(segment.committed);
  }

  #fillSlides(row, slides) {
    const [before, pictures] = [row.querySelector(".slides"), slides.map(({ picture }) => picture).join()];
    if (pictures === (before?.dataset.pictures ?? "")) return;
    before?.remove();
    if (!slides.length) return;
    row.prepend(create("div", { className: "slides" }, ...slides.map((slide) => this.#slides.createMark(slide))));
    row.firstElementChild.dataset.pictures = pictures;
  }
}
