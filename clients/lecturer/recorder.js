import { Backlog } from "./backlog.js";
import { Connection } from "./connection.js";
import { forgetLecture, note } from "./journal.js";
import { currentKey } from "./key.js";
import { PULSE_SECONDS, onPulse } from "./pulse.js";
import { Spool } from "./spool.js";
import { Texts } from "./texts.js";

// The answers to the server's pings queue behind audio, so a backlog is handed to the socket a little at a time.
const MOST_UNSENT_BYTES = 1 << 17;
const RETRY_SECONDS = 0.02;
const DEAD_SECONDS = 8; // Reports come every two.

/** Gives one lecture: sends its audio and typed text, and keeps them until they are acknowledged. */
export class Recorder {
  /** One of connecting, live, lost, ended and failed. */
  state = "connecting";
  /** Each is null, or has a `cause`, a `message` or both. */
  notices = { waiting: null, microphone: null, fault: null };
  #handlers;
  #connection;
  #spool;
  #backlog;
  #texts;
  #aheadSeconds = 0;
  #sending = false; // From `started` on this connection, until `end`.
  #pauseIsSent = false;
  #silentSeconds = 0;
  #retryTimer;
  #tabs = new BroadcastChannel("simulect.lectures");

  /** `handlers` has `onChange()`, `onStarted()`, `onSegment(segment)` and `onReport(report)`. */
  constructor(lecture, handlers) {
    this.lecture = lecture;
    this.#handlers = handlers;
    this.#spool = new Spool(lecture.token);
    this.#texts = new Texts(lecture);
    this.#connection = new Connection("../ws/lecturer", {
      greeting: () => this.#greeting(),
      onOpen: () => ([this.#sending, this.#silentSeconds] = [false, 0]),
      onMessage: (message) => this.#receive(message),
      onLost: () => this.#enter("lost"),
    });
  }

  /** Nothing else may be called until this has resolved. */
  async open() {
    const { token, rate, origin, noted } = this.lecture;
    // A tab that is offline would not hear it from the server. It would take the lecture back, and send audio twice.
    this.#tabs.postMessage(token);
    // A new lecture's microphone is running already, so it must not wait for the disk.
    this.#backlog = new Backlog(rate ?? 0, noted && { ...(await this.#spool.recover()), origin });
    note(this.lecture);
    this.#connection.open();
    this.#tabs.onmessage = ({ data }) => data === token && this.#finish("failed", { cause: "resumed-elsewhere" });
    onPulse(() => this.#checkLine());
  }

  get isOver() {
    return this.state === "ended" || this.state === "failed";
  }

  hear(samples) {
    if (this.isOver || this.lecture.ending || this.lecture.paused) return;
    const fits = this.#backlog.add(samples);
    if (fits) this.#spool.add(samples);
    if (fits === Boolean(this.notices.fault)) this.#notify("fault", fits ? null : { cause: "overflow" });
    this.#send();
  }

  /** Returns whether there was room. */
  type(text) {
    const fits = this.#texts.add(text);
    this.#change({});
    return fits;
  }

  /** What was heard before a pause is still sent. */
  pause(paused) {
    this.#pauseIsSent = false;
    this.#change({ paused });
  }

  /** Nothing more will come. The state is `ended` once the last words are stored. */
  end() {
    this.#change({ ending: true });
  }

  /** Hang up for good. The server ends the lecture by itself in time. */
  leave() {
    this.#finish("failed", { cause: "left" });
  }

  #greeting() {
    const { token, source, targets, title, speaker, course, keepAudio, rate, acknowledged } = this.lecture;
    const audio = rate ? { rate, channels: 1, encoding: "s16le" } : undefined;
    const details = { source, targets, title, speaker, course, audio, keep_audio: keepAudio };
    return { type: "start", key: currentKey(), token, ...details, acknowledged, reports: true };
  }

  #receive(message) {
    this.#silentSeconds = 0;
    switch (message.type) {
      case "started":
        return this.#onStarted(message);
      case "acknowledge":
        this.#texts.acknowledge(message.typed);
        return this.#acknowledge(message.until);
      case "segment":
        return this.#handlers.onSegment(message);
      case "report":
        note(this.lecture); // So that a paused lecture, too, can be taken up in another tab.
        return this.#handlers.onReport(message);
      case "notice":
        return this.#notify(message.topic, message.message ? message : null);
      case "ended":
        return this.lecture.ending ? this.#finish("ended") : this.#finish("failed", { cause: "abandoned" });
      case "error":
        return this.#finish("failed", message);
    }
  }

  #onStarted(started) {
    this.#backlog.resumeAt(started.resume_at);
    this.#texts.resumeAt(started.typed);
    note(this.lecture, { code: started.code, joinUrl: started.join_url, origin: this.#backlog.origin });
    this.#aheadSeconds = started.ahead_seconds;
    [this.state, this.#sending, this.#pauseIsSent] = ["live", true, false];
    this.notices.waiting = this.notices.microphone = null; // The server repeats those that still hold.
    this.#handlers.onStarted();
    this.#acknowledge(started.acknowledged);
  }

  #acknowledge(seconds) {
    this.#backlog.acknowledge(seconds);
    this.#spool.forget(this.#backlog.forgotten);
    this.#change({ acknowledged: Math.max(seconds, this.lecture.acknowledged) });
  }

  #change(changes) {
    if (this.isOver) return;
    note(this.lecture, changes);
    this.#send();
    this.#handlers.onChange();
  }

  #send() {
    clearTimeout(this.#retryTimer);
    while (this.#sending) {
      if (this.#connection.unsentBytes > MOST_UNSENT_BYTES) {
        this.#retryTimer = setTimeout(() => this.#send(), RETRY_SECONDS * 1000);
        return;
      }
      const message = this.#nextMessage();
      if (!message) return;
      this.#sending = this.#connection.send(message) && message.type !== "end";
    }
  }

  #nextMessage() {
    const samples = this.#backlog.take(this.lecture.acknowledged + this.#aheadSeconds);
    const message = samples.length ? samples : this.#texts.take();
    if (message || !this.#backlog.allSent) return message;
    if (this.lecture.ending) return this.#texts.allSent ? { type: "end" } : null;
    if (!this.lecture.paused || this.#pauseIsSent) return null;
    this.#pauseIsSent = true;
    return { type: "pause" };
  }

  /** A line that has died, as one does while a laptop sleeps, still looks open. */
  #checkLine() {
    if (this.state !== "live" || (this.#silentSeconds += PULSE_SECONDS) < DEAD_SECONDS) return;
    this.#connection.open();
    this.#enter("lost");
  }

  #notify(topic, notice) {
    this.notices[topic] = notice;
    this.#handlers.onChange();
  }

  #finish(state, fault = null) {
    const goesOnElsewhere = fault?.cause === "resumed-elsewhere";
    this.#connection.close();
    this.#tabs.close();
    this.#spool.close({ keep: goesOnElsewhere });
    forgetLecture({ goesOnElsewhere });
    this.notices = { waiting: null, microphone: null, fault };
    this.#enter(state);
  }

  #enter(state) {
    [this.state, this.#sending] = [state, false];
    this.#handlers.onChange();
  }
}
