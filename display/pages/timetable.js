import { jittered } from "./connection.js";
import { browserMemory } from "./memory.js";
import { ask } from "./site.js";

const ASKING_SECONDS = 4;
const MOST_REMEMBERED = 100;

/** Asks what a course is doing, again and again. `onAnswer` gets `{ name, running }`, or null for a dead link. */
export class Timetable {
  #code;
  #handlers;
  #seconds;
  #timer = null;
  #wanted = false;

  constructor(code, handlers, seconds = ASKING_SECONDS) {
    this.#seconds = seconds;
    this.#code = code;
    this.#handlers = handlers;
    document.addEventListener("visibilitychange", () => this.#wanted && !document.hidden && this.#ask());
  }

  /** `spread` is for a cause that reaches a whole hall in the same instant. */
  follow(wanted, { spread = false } = {}) {
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    if (!wanted) clearTimeout(this.#timer);
    else if (spread) this.#askIn(Math.random() * this.#seconds);
    else this.#ask();
  }

  #askIn(seconds) {
    this.#timer = setTimeout(() => document.hidden || this.#ask(), seconds * 1000);
  }

  async #ask() {
    const course = await ask(`${this.#code}/course`).catch(() => undefined);
    if (!this.#wanted) return;
    clearTimeout(this.#timer);
    if (course !== null) this.#askIn(jittered(this.#seconds));
    if (course === undefined) this.#handlers.onLost?.();
    else this.#handlers.onAnswer(course);
  }
}

// The server never tells a lecture's course, so only a browser that came by the course's link knows the way back.
const remembered = () => browserMemory.get("courses") ?? [];

export const courseOf = (lecture) => remembered().find(([one]) => one === lecture)?.[1];

export function rememberCourse(lecture, course) {
  const others = remembered().filter(([one]) => one !== lecture);
  browserMemory.set("courses", [[lecture, course], ...others].slice(0, MOST_REMEMBERED));
}
