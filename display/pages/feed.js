import { Connection } from "./connection.js";

const GRACE_SECONDS = 1.5; // A drop that mends sooner is not worth a sign.

/** A lecture's events in one language, each once, across lost connections. */
export class Feed {
  language = null;
  lost = false;
  #cursor = 0;
  #connection;
  #handlers;
  #graceTimer = null;

  /** `handlers` has `onStatus(status)`, `onSegment(segment)`, `onRefusal()` and `onLostChange()`. */
  constructor(code, handlers) {
    this.#handlers = handlers;
    this.#connection = new Connection("../ws/viewer", {
      greeting: () => ({ type: "watch", code, lang: this.language, after: this.#cursor }),
      onOpen: () => this.#setLost(false),
      onLost: () => (this.#graceTimer ??= setTimeout(() => this.#setLost(true), GRACE_SECONDS * 1000)),
      onMessage: (message) => this.#receive(message),
    });
    // A phone that wakes often holds a socket that looks open and never delivers again.
    document.addEventListener("visibilitychange", () => document.hidden || this.#connection.refresh());
  }

  /** From the lecture's start. With no language, only the status comes. */
  watch(language) {
    this.language = language;
    this.#cursor = 0;
    this.#connection.open();
  }

  #receive(message) {
    if (message.type === "error") {
      this.#connection.close();
      this.#handlers.onRefusal();
    } else if (message.type === "entry") {
      const { event, cursor } = message;
      this.#cursor = cursor;
      if (event.state === "ended") this.#connection.close();
      if (event.type === "status") this.#handlers.onStatus(event);
      else if (event.type === "segment") this.#handlers.onSegment(event);
    }
  }

  #setLost(lost) {
    clearTimeout(this.#graceTimer);
    this.#graceTimer = null;
    this.lost = lost;
    this.#handlers.onLostChange();
  }
}
