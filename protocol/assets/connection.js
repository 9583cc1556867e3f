const FIRST_DELAY_SECONDS = 0.4;
const LONGEST_DELAY_SECONDS = 5;
const STEADY_SECONDS = 10; // A connection that lasted this long starts the back-off afresh.
const OPENING_SECONDS = 8;
// Pages cannot see pings, so a dead line looks like a quiet one. Connecting again costs little, and loses nothing.
const QUIET_SECONDS = 45;

// So that a hall full of phones does not come back in the same instant.
export const jittered = (seconds) => seconds * (0.5 + Math.random() / 2);

/** A websocket that connects again until it is closed. Each connection begins with what `greeting` returns. */
export class Connection {
  #url;
  #handlers;
  #socket = null;
  #timer;
  #openedAt = Infinity;
  #delaySeconds = FIRST_DELAY_SECONDS;

  /** `handlers` has `greeting()`, `onOpen()`, `onMessage(message)` and `onLost()`. */
  constructor(path, handlers) {
    this.#url = new URL(path, location.href).href.replace(/^http/, "ws");
    this.#handlers = handlers;
    addEventListener("online", () => this.refresh());
    addEventListener("offline", () => this.#socket && this.#lose());
  }

  get unsentBytes() {
    return this.#socket?.bufferedAmount ?? 0;
  }

  /** Connect now, in place of any connection that there is. */
  open() {
    this.close();
    const socket = (this.#socket = new WebSocket(this.#url));
    this.#after(OPENING_SECONDS, () => this.#lose());
    socket.onclose = () => this.#lose();
    socket.onopen = () => {
      this.#openedAt = performance.now();
      this.#expectMessage();
      this.send(this.#handlers.greeting());
      this.#handlers.onOpen();
    };
    socket.onmessage = ({ data }) => {
      this.#expectMessage();
      this.#handlers.onMessage(JSON.parse(data));
    };
  }

  /** Replace a connection that may have died unnoticed. One that was closed stays so. */
  refresh() {
    if (this.#timer) this.open();
  }

  close() {
    clearTimeout(this.#timer);
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#socket = this.#timer = null;
    this.#openedAt = Infinity;
  }

  /** Samples go as they are, and anything else as JSON. Returns whether there was a connection to take it. */
  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(ArrayBuffer.isView(message) ? message : JSON.stringify(message));
    return true;
  }

  #expectMessage() {
    this.#after(jittered(QUIET_SECONDS), () => this.open());
  }

  #lose() {
    if (performance.now() - this.#openedAt > STEADY_SECONDS * 1000) this.#delaySeconds = FIRST_DELAY_SECONDS;
    this.close();
    this.#after(jittered(this.#delaySeconds), () => this.open());
    this.#delaySeconds = Math.min(2 * this.#delaySeconds, LONGEST_DELAY_SECONDS);
    this.#handlers.onLost();
  }

  #after(seconds, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, seconds * 1000);
  }
}
