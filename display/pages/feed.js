import { Connection } from "./connection.js";

const GRACE_SECONDS = 1.5; // A drop that mends sooner is not worth a sign.
const FULL_BATCH = 500; // As in channel.py. More of the past follows such a one, and is best shown with it.
const GATHER_SECONDS = 0.3;

/** A lecture's events in one language, each once, across lost connections and past the end. */
export class Feed {
  language = null;
  lost = false;
  #cursor = 0;
  #code;
  #connection;
  #handlers;
  #graceTimer = null;
  #gathered = [];
  #gatherTimer;

  /** `handlers` has `onEvents(events)`, and may have `onRefusal(cause)` and `onLostChange()`. */
  constructor(handlers, wishes = {}) {
    this.#handlers = handlers;
    const always = { type: "watch", batches: true, stay: true, ...wishes };
    this.#connection = new Connection("../ws/viewer", {
      greeting: () => ({ ...always, code: this.#code, lang: this.language, after: this.#cursor }),
      onOpen: () => this.#setLost(false),
      onLost: () => (this.#graceTimer ??= setTimeout(() => this.#setLost(true), GRACE_SECONDS * 1000)),
      onMessage: (message) => this.#receive(message),
    });
    // A phone that wakes often holds a socket that looks open and never delivers again.
    document.addEventListener("visibilitychange", () => document.hidden || this.#connection.refresh());
  }

  /** From the lecture's start. With no language, no text comes. */
  watch(code, language) {
    this.#code = code;
    this.language = language;
    this.#cursor = 0;
    this.#takeGathered();
    this.#connection.open();
  }

  close() {
    this.language = null;
    this.#takeGathered();
    this.#connection.close();
    this.#setLost(false);
  }

  #receive(message) {
    if (Array.isArray(message)) {
      if (!message.length) return; // A sign of life.
      this.#cursor = message.at(-1).cursor;
      this.#gathered.push(...message.map(({ event }) => event));
      const deliver = () => this.#handlers.onEvents(this.#takeGathered());
      if (message.length < FULL_BATCH) deliver();
      else this.#gatherTimer ??= setTimeout(deliver, GATHER_SECONDS * 1000);
    } else if (message.type === "error") {
      this.#connection.close();
      this.#handlers.onRefusal?.(message.cause);
    }
  }

  #takeGathered() {
    clearTimeout(this.#gatherTimer);
    this.#gatherTimer = null;
    return this.#gathered.splice(0);
  }

  #setLost(lost) {
    clearTimeout(this.#graceTimer);
    this.#graceTimer = null;
    if (lost === this.lost) return;
    this.lost = lost;
    this.#handlers.onLostChange?.();
  }
}
