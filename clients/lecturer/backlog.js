import { AWAY_SECONDS } from "./journal.js";

const MESSAGE_SAMPLES = 1 << 15;

/** The audio that the mediator has not acknowledged. Places are counted in samples from the lecture's start. */
export class Backlog {
  #rate;
  #sent = [];
  #unsent = [];
  #first = 0; // Where the oldest kept sample belongs.
  #next = 0; // Where the first unsent one does.
  #size = 0;
  #forgotten;

  /** After a reload, `pieces` are what the page had kept. Any of them may have reached the server. */
  constructor(rate, { pieces = [], forgotten = 0, origin = 0 } = {}) {
    this.#rate = rate;
    this.#sent = pieces;
    this.#size = pieces.reduce((sum, piece) => sum + piece.length, 0);
    this.#forgotten = forgotten;
    this.#first = origin + forgotten;
    this.#next = this.#first + this.#size;
  }

  /** How many of the samples that were ever added are no longer kept. */
  get forgotten() {
    return this.#forgotten;
  }

  /** The place of the first sample that was ever added, counted back from those that are kept. */
  get origin() {
    return this.#first - this.#forgotten;
  }

  get allSent() {
    return this.#unsent.length === 0;
  }

  /** Returns whether there was room. */
  add(samples) {
    if (this.#size + samples.length > AWAY_SECONDS * this.#rate) return false;
    if (samples.length) this.#unsent.push(samples);
    this.#size += samples.length;
    return true;
  }

  /** Forget what was sent of the audio before this time. */
  acknowledge(seconds) {
    const count = Math.max(0, Math.min(this.#place(seconds), this.#next) - this.#first);
    splitOff(this.#sent, count);
    this.#first += count;
    this.#forgotten += count;
    this.#size -= count;
  }

  /** Send from this time on. If what was sent does not reach back or up to it, the rest is put there. */
  resumeAt(seconds) {
    const place = this.#place(seconds);
    const kept = Math.max(0, Math.min(place, this.#next) - this.#first);
    this.#unsent = this.#sent.concat(this.#unsent);
    this.#sent = splitOff(this.#unsent, kept);
    this.#first = place - kept;
    this.#next = place;
  }

  /** The next message, which ends no later than this time. It is empty if there is none. */
  take(untilSeconds) {
    const pieces = splitOff(this.#unsent, Math.min(MESSAGE_SAMPLES, this.#place(untilSeconds) - this.#next));
    const message = new Int16Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
    let filled = 0;
    for (const piece of pieces) {
      message.set(piece, filled);
      filled += piece.length;
      this.#sent.push(piece);
    }
    this.#next += filled;
    return message;
  }

  #place(seconds) {
    return Math.round(seconds * this.#rate);
  }
}

/** Removes up to `count` samples from the front of `pieces`, and returns them as pieces. */
function splitOff(pieces, count) {
  let whole = 0;
  while (whole < pieces.length && pieces[whole].length <= count) count -= pieces[whole++].length;
  const front = pieces.splice(0, whole);
  if (count > 0 && pieces.length) {
    front.push(pieces[0].subarray(0, count));
    pieces[0] = pieces[0].subarray(count);
  }
  return front;
}
