import { byId, setText } from "./elements.js";
import { showInvitation } from "./invitation.js";

// For each state: its name, and a sign where the name is not enough.
const STATES = {
  connecting: ["Connecting", ""],
  live: ["Live", ""],
  waiting: ["Waiting", ""],
  deaf: ["No microphone", ""],
  lost: ["Offline", "Connection lost. Keep talking: your audio is kept, and is sent when the connection is back."],
  ending: ["Finishing", "Your last words are being written down. Keep this page open."],
  stranded: ["Offline", "Connection lost. Keep this page open: your last words are sent when the connection is back."],
  ended: ["Ended", "The lecture has ended. Students can still read it at its link."],
};
const LOOKS = { deaf: "lost", stranded: "lost" };

function stateOf({ state, lecture, notices }, microphoneIsFaulty) {
  if (state === "ended") return state;
  if (lecture.ending) return state === "lost" ? "stranded" : "ending";
  if (microphoneIsFaulty) return "deaf";
  return notices.waiting && (state === "live" || !lecture.code) ? "waiting" : state;
}

/** How a lecture stands. The tab's title has it too, since the page is usually behind the slides. */
export function showProgress(recorder, microphoneIsFaulty) {
  const { lecture, notices, isOver } = recorder;
  const state = stateOf(recorder, microphoneIsFaulty);
  const [name, sign] = STATES[state];
  const title = lecture.title || "Lecture";
  document.title = `${notices.microphone && state === "live" ? "Check the microphone" : name} · ${title}`;
  byId("state").dataset.state = byId("sign").dataset.state = LOOKS[state] ?? state;
  setText(byId("heading"), title);
  setText(byId("state"), name);
  setText(byId("sign"), sign);
  for (const topic of ["waiting", "microphone", "overflow"]) setText(byId(`${topic}-notice`), notices[topic]);
  byId("stop").hidden = byId("lecture-microphone").hidden = byId("placeholder").hidden = lecture.ending;
  byId("leave").hidden = isOver || !(state === "stranded" || (lecture.ending && notices.waiting));
  byId("again").hidden = !isOver;
  showInvitation(lecture);
}
