const MOST_SECONDS = 30 * 60; // The server ends a lecture whose lecturer is away for longer.
const MESSAGE_SAMPLES = 1 << 15;

/** The audio that the mediator has not acknowledged. Places are counted in samples from the lecture's start. */
export class Backlog {
  #rate;
  #sent = [];
  #unsent = [];
  #first = 0; // Where the oldest kept sample belongs.
  #next = 0; // Where the first unsent one does.
  #size = 0;
  #placed = false;

  constructor(rate) {
    this.#rate = rate;
  }

  get allSent() {
    return this.#unsent.length === 0;
  }

  /** Returns whether there was room. */
  add(samples) {
    if (this.#size + samples.length > MOST_SECONDS * this.#rate) return false;
    if (samples.length) this.#unsent.push(samples);
    this.#size += samples.length;
    return true;
  }

  /** Forget what was sent of the audio before this time. */
  acknowledge(seconds) {
    const count = Math.max(0, Math.min(this.#place(seconds), this.#next) - this.#first);
    splitOff(this.#sent, count);
    this.#first += count;
    this.#size -= count;
  }

  /** Send from this time on. After a reload the audio before it is gone, and what there is now is put there. */
  resumeAt(seconds) {
    const place = this.#place(seconds);
    if (!this.#placed || place < this.#first) this.#first = place;
    this.#placed = true;
    const kept = Math.min(place - this.#first, this.#size);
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
