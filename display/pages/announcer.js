import { create } from "./elements.js";

const GATHER_SECONDS = 0.4;
const MOST_AT_ONCE = 3;
const MOST_KEPT = 6;

/** Hands new final sentences to a screen reader's live region and to a voice. Of a flood it takes only the last. */
export class Announcer {
  #region;
  #voice;
  #newest = -1;
  #gathered = [];
  #timer;

  constructor(region, voice) {
    this.#region = region;
    this.#voice = voice;
  }

  hear(segment) {
    if (segment.corrected) this.#withdraw(segment.segment);
    if (!segment.final || !segment.committed || segment.segment <= this.#newest) return;
    this.#newest = segment.segment;
    this.#gathered.push(segment);
    this.#timer ??= setTimeout(() => this.#announce(), GATHER_SECONDS * 1000);
  }

  clear() {
    this.#newest = -1;
    this.#gathered = [];
    this.#region.replaceChildren();
    this.#voice.hush();
  }

  #withdraw(number) {
    if (this.#gathered.at(-1)?.segment === number) this.#newest = number - 1; // Its correction takes its turn.
    this.#gathered = this.#gathered.filter(({ segment }) => segment !== number);
    [...this.#region.children].find((paragraph) => paragraph.segment === number)?.remove();
    this.#voice.withdraw(number);
  }

  #announce() {
    const segments = this.#gathered.length > MOST_AT_ONCE ? this.#gathered.slice(-1) : this.#gathered;
    this.#gathered = [];
    this.#timer = null;
    this.#region.append(...segments.map(({ lang, segment, committed }) => create("p", { lang, segment }, committed)));
    while (this.#region.childElementCount > MOST_KEPT) this.#region.firstElementChild.remove();
    for (const segment of segments) this.#voice.hear(segment);
  }
}
