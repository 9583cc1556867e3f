// A running lecture's record. The tab has it for a reload, and the browser for a tab that was closed or crashed.
import { currentKey, remembered } from "./key.js";
import { tabMemory } from "./memory.js";

export const AWAY_SECONDS = 30 * 60; // The server ends a lecture whose lecturer is away for longer.

const BLANK = {
  speaker: "",
  course: "",
  keepAudio: false,
  rate: 16000, // Null for a lecture that is only typed.
  code: null,
  joinUrl: null,
  acknowledged: 0,
  origin: 0, // See Backlog.
  typed: 0, // The number of the first of `texts`, which the server has not yet stored.
  texts: [],
  draft: "",
  page: 0,
  sharing: false,
  paused: false,
  ending: false,
};

export function newLecture(details) {
  const token = [...crypto.getRandomValues(new Uint32Array(6))].map((part) => part.toString(16).padStart(8, "0"));
  return { ...BLANK, ...details, token: token.join("") };
}

/** The lecture that this tab was giving before it was reloaded, if any. */
export function interruptedLecture() {
  const lecture = tabMemory.get("lecture");
  return lecture && { ...BLANK, ...lecture };
}

/** One that another tab has not ended, and that the server may still be holding open. */
export function unfinishedLecture() {
  const lecture = remembered.get("unfinished");
  if (lecture && Date.now() - lecture.noted < AWAY_SECONDS * 1000) return lecture;
  remembered.set("unfinished", null);
  return null;
}

export function note(lecture, changes = {}) {
  Object.assign(lecture, changes, { noted: Date.now() });
  tabMemory.set("lecture", { ...lecture, key: currentKey() });
  remembered.set("unfinished", { ...lecture, key: undefined });
}

export function forgetLecture({ goesOnElsewhere }) {
  tabMemory.set("lecture", null);
  if (!goesOnElsewhere) remembered.set("unfinished", null);
}
