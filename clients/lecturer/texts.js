import { note } from "./journal.js";

// As in protocol/messages.py.
const MOST_CHARACTERS = 10_000;
const AHEAD_TEXTS = 8;
export const MOST_WAITING_CHARACTERS = 200_000;

/** Typed text that the mediator has not stored. It is part of the lecture's record, and so survives a reload. */
export class Texts {
  #lecture;
  #next = 0; // The number of the first unsent one.

  constructor(lecture) {
    this.#lecture = lecture;
  }

  get allSent() {
    return this.#next >= this.#lecture.typed + this.#lecture.texts.length;
  }

  /** Returns whether there was room. */
  add(text) {
    const { texts } = this.#lecture;
    if (texts.join("").length + text.length > MOST_WAITING_CHARACTERS) return false;
    note(this.#lecture, { texts: [...texts, ...split(text.replace(/\p{Surrogate}/gu, "\ufffd"))] });
    return true;
  }

  resumeAt(number) {
    this.#next = number;
    if (number < this.#lecture.typed) note(this.#lecture, { typed: number });
    this.acknowledge(number);
  }

  acknowledge(count) {
    const { typed, texts } = this.#lecture;
    if (count > typed) note(this.#lecture, { typed: count, texts: texts.slice(count - typed) });
    this.#next = Math.max(this.#next, count);
  }

  /** The next message, if one may be sent. */
  take() {
    const index = this.#next - this.#lecture.typed;
    if (this.allSent || index >= AHEAD_TEXTS) return null;
    return { type: "text", number: this.#next++, text: this.#lecture.texts[index] };
  }
}

/** Pieces that fit a message, cut at the end of a line if there is one, else of a sentence, else of a word. */
function* split(text) {
  while (text.length > MOST_CHARACTERS) {
    const head = text.slice(0, MOST_CHARACTERS);
    const cuts = [/^.*\n/s, /^.*(?:[.!?]\s|。)/s, /^.*\s/s, /^.*[^\ud800-\udbff]/s];
    const piece = cuts.map((cut) => cut.exec(head)).find(Boolean)[0];
    yield piece;
    text = text.slice(piece.length);
  }
  yield text;
}
