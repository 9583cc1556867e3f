import { create } from "./elements.js";
import { Numbered } from "./transcript.js";

const BLOCK_ROWS = 20; // A change lays out only its own block.
const ROWS_A_FRAME = 8; // New words wait for at most one such frame.
const ROWS_A_SCREEN = 24;

/** One row for each segment's number. A long lecture is drawn over many frames, beginning where the reader is. */
export class Rows {
  #scroller;
  #element;
  #follower;
  #fill;
  #blocks;
  #rows = new Map(); // For each block, its rows.
  #stale = new Set();
  #fresh = 0; // Rows that went stale since the last frame. They get the next one to themselves.
  #frame = null;

  /** `fill(row, number)` draws a row, anew or again. */
  constructor(scroller, element, follower, fill) {
    this.#scroller = scroller;
    this.#element = element;
    this.#follower = follower;
    this.#fill = fill;
    this.#blocks = new Numbered(element, () => create("div", { className: "block" }));
  }

  redraw(numbers) {
    for (const number of numbers) this.#stale.add(number);
    this.#fresh += numbers.length;
    if (this.#stale.size) this.#frame ??= requestAnimationFrame(() => this.#drawSome());
  }

  clear() {
    this.#stale.clear();
    this.#rows.clear();
    this.#blocks.clear();
  }

  /** Scroll to a row, which is drawn now if it was still to come. */
  reveal(number) {
    this.#drawNear(number, 3 * ROWS_A_SCREEN);
    this.#follower.reveal(this.#row(number));
  }

  isInView(number) {
    const [box, view] = [this.#row(number), this.#scroller].map((element) => element.getBoundingClientRect());
    return box.bottom > view.top && box.top < view.bottom;
  }

  isWhollyInView(number) {
    const [box, view] = [this.#row(number), this.#scroller].map((element) => element.getBoundingClientRect());
    return box.top >= view.top && box.bottom <= view.bottom;
  }

  /** The row at this share of the view's height, or the last one above it. */
  at(share) {
    const view = this.#scroller.getBoundingClientRect();
    const level = view.top + share * view.height;
    const reaching = (parent) =>
      [...parent.children].findLast((child) => !child.hidden && child.getBoundingClientRect().top <= level) ??
      parent.firstElementChild;
    const block = reaching(this.#element);
    return block && reaching(block);
  }

  /** Make a change to the text or its style, and keep what the reader is looking at in its place. */
  steadily(change) {
    this.#follower.steadily(this.at(this.#follower.following ? 1 : 0.2), change);
  }

  #drawSome() {
    this.#frame = null;
    const reading = this.#follower.following ? null : this.at(0.5);
    const most = this.#rows.size ? Math.min(this.#fresh || Infinity, ROWS_A_FRAME) : ROWS_A_SCREEN;
    this.#fresh = 0;
    this.steadily(() => this.#drawNear(reading ? Number(reading.dataset.segment) : 2 ** 31, most));
    this.redraw([]);
  }

  #drawNear(centre, most) {
    const nearest = [...this.#stale].sort((one, other) => Math.abs(one - centre) - Math.abs(other - centre));
    for (const number of nearest.slice(0, most)) {
      this.#stale.delete(number);
      this.#fill(this.#row(number), number);
    }
  }

  #row(number) {
    const place = Math.floor(number / BLOCK_ROWS);
    if (!this.#rows.has(place)) this.#rows.set(place, new Numbered(this.#blocks.at(place), createRow));
    return this.#rows.get(place).at(number);
  }
}

function createRow(number) {
  const row = create("div", { className: "row" });
  row.dataset.segment = number;
  return row;
}
