import { create } from "./elements.js";

const GATHER_SECONDS = 0.4;
const MOST_AT_ONCE = 3;
const MOST_KEPT = 6;

/** Hands new final sentences to a screen reader's live region. Of a flood of earlier ones it reads only the last. */
export class Announcer {
  #region;
  #newest = -1;
  #gathered = [];
  #timer;

  constructor(region) {
    this.#region = region;
  }

  hear(segment) {
    if (!segment.final || !segment.committed || segment.segment <= this.#newest) return;
    this.#newest = segment.segment;
    this.#gathered.push(segment);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#announce(), GATHER_SECONDS * 1000);
  }

  clear() {
    this.#newest = -1;
    this.#gathered = [];
    this.#region.replaceChildren();
  }

  #announce() {
    const segments = this.#gathered.length > MOST_AT_ONCE ? this.#gathered.slice(-1) : this.#gathered;
    this.#gathered = [];
    this.#region.append(...segments.map(({ lang, committed }) => create("p", { lang }, committed)));
    while (this.#region.childElementCount > MOST_KEPT) this.#region.firstElementChild.remove();
  }
}
