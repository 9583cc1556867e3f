import { Backlog } from "./backlog.js";
import { Connection } from "./connection.js";
import { tabMemory } from "./memory.js";

// The answers to the server's pings queue behind audio, so a backlog is handed to the socket a little at a time.
const MOST_UNSENT_BYTES = 1 << 17;
const RETRY_SECONDS = 0.02;
const IDLE_RATE = 16000; // Stated while there is no microphone, and so no audio.

const OVERFLOW = "Too much audio is waiting for the server, so what you say now is lost. Check the connection.";
const ABANDONED = "The lecture was ended after 30 minutes without its lecturer. Start a new one.";

/** The lecture that this tab was giving before it was reloaded, if any. */
export const interruptedLecture = () => tabMemory.get("lecture");

export function newLecture(details) {
  const token = [...crypto.getRandomValues(new Uint32Array(6))].map((part) => part.toString(16).padStart(8, "0"));
  return { ...details, token: token.join(""), acknowledged: 0, code: null, joinUrl: null, ending: false };
}

/** Gives one lecture: sends its audio, and keeps it until it is acknowledged. */
export class Recorder {
  /** One of connecting, live, lost, ended and failed. */
  state = "connecting";
  fault = "";
  notices = { waiting: "", microphone: "", overflow: "" };
  #handlers;
  #connection;
  #rate;
  #backlog;
  #aheadSeconds = 0;
  #sending = false; // From `started` on this connection, until `end`.
  #retryTimer;

  /** `rate` is the microphone's, if it is open yet. `handlers` has `onChange()` and `onSegment(segment)`. */
  constructor(lecture, rate, handlers) {
    this.lecture = lecture;
    this.#rate = rate ?? IDLE_RATE;
    this.#backlog = new Backlog(this.#rate);
    this.#handlers = handlers;
    this.#connection = new Connection("../ws/lecturer", {
      greeting: () => this.#greeting(),
      onOpen: () => (this.#sending = false),
      onMessage: (message) => this.#receive(message),
      onLost: () => this.#enter("lost"),
    });
    this.#remember({});
    this.#connection.open();
  }

  get isOver() {
    return this.state === "ended" || this.state === "failed";
  }

  /** The first samples may have another rate than was stated, if the microphone was opened late. */
  hear(samples, rate) {
    if (this.isOver || this.lecture.ending) return;
    if (rate !== this.#rate) {
      this.#rate = rate;
      this.#backlog = new Backlog(rate);
      this.#sending = false;
      this.#connection.open();
    }
    this.#notify("overflow", this.#backlog.add(samples) ? "" : OVERFLOW);
    this.#send();
  }

  /** No more audio will come. The state is `ended` once the last words are stored. */
  end() {
    if (this.isOver) return;
    this.#remember({ ending: true });
    this.#send();
    this.#handlers.onChange();
  }

  /** Hang up for good. The server ends the lecture by itself in time. */
  leave() {
    this.#finish("failed");
  }

  #greeting() {
    const { key, token, source, targets, title, acknowledged } = this.lecture;
    const audio = { rate: Math.round(this.#rate), channels: 1, encoding: "s16le" };
    return { type: "start", key, token, source, targets, title, audio, acknowledged };
  }

  #receive(message) {
    switch (message.type) {
      case "started":
        return this.#onStarted(message);
      case "acknowledge":
        return this.#acknowledge(message.until);
      case "segment":
        return this.#handlers.onSegment(message);
      case "notice":
        return this.#notify(message.topic, message.message);
      case "ended":
        return this.lecture.ending ? this.#finish("ended") : this.#finish("failed", ABANDONED);
      case "error":
        return this.#finish("failed", message.message);
    }
  }

  #onStarted(started) {
    this.#remember({ code: started.code, joinUrl: started.join_url });
    this.#backlog.resumeAt(started.resume_at);
    this.#aheadSeconds = started.ahead_seconds;
    this.#sending = true;
    this.#acknowledge(started.acknowledged);
    this.notices.waiting = this.notices.microphone = ""; // The server repeats those that still hold.
    this.#enter("live");
  }

  #acknowledge(seconds) {
    this.#remember({ acknowledged: Math.max(seconds, this.lecture.acknowledged) });
    this.#backlog.acknowledge(seconds);
    this.#send();
  }

  #send() {
    clearTimeout(this.#retryTimer);
    while (this.#sending) {
      if (this.#connection.unsentBytes > MOST_UNSENT_BYTES) {
        this.#retryTimer = setTimeout(() => this.#send(), RETRY_SECONDS * 1000);
        return;
      }
      const samples = this.#backlog.take(this.lecture.acknowledged + this.#aheadSeconds);
      if (samples.length) {
        this.#sending = this.#connection.send(samples);
      } else if (this.lecture.ending && this.#backlog.allSent) {
        this.#connection.send({ type: "end" });
        this.#sending = false;
      } else {
        return;
      }
    }
  }

  #notify(topic, message) {
    if (this.notices[topic] === message) return;
    this.notices[topic] = message;
    this.#handlers.onChange();
  }

  #remember(changes) {
    tabMemory.set("lecture", Object.assign(this.lecture, changes));
  }

  #finish(state, fault = "") {
    this.#connection.close();
    this.#sending = false;
    this.#backlog = null; // The connection's listeners outlive the lecture, and would hold its audio.
    this.notices = { waiting: "", microphone: "", overflow: "" };
    this.fault = fault;
    tabMemory.set("lecture", null);
    this.#enter(state);
  }

  #enter(state) {
    this.state = state;
    this.#handlers.onChange();
  }
}
