import { keepAwake } from "./awake.js";
import { byId, setText } from "./elements.js";
import { Follower } from "./follower.js";
import { forgetKey, showKey, takeKeyFromLink } from "./key.js";
import { showProgress } from "./progress.js";
import { Recorder, interruptedLecture, newLecture } from "./recorder.js";
import { Setup } from "./setup.js";
import { Sound } from "./sound.js";
import { Transcript } from "./transcript.js";

const SETUP_TITLE = document.title;
const transcript = new Transcript(byId("transcript"));
const follower = new Follower(byId("scroller"), byId("transcript"), byId("return"));
let setup;
let sound;
let recorder = null;

function showView(name) {
  byId("setup").hidden = name !== "setup";
  byId("lecture").hidden = name !== "lecture";
  byId(`${name}-microphone`).append(byId("microphone-field"));
}

function showSetup(fault = "") {
  recorder = null;
  document.title = SETUP_TITLE;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  showView("setup");
  showKey();
  setText(byId("fault"), fault);
  if (/key is wrong/.test(fault)) forgetKey();
  setup.loadLanguages();
}

function give(lecture) {
  transcript.clear();
  showView("lecture");
  follower.returnToEnd();
  const onSegment = (segment) => transcript.show(segment, { rightToLeft: lecture.rightToLeft });
  recorder = new Recorder(lecture, sound.rate, { onChange, onSegment });
  onChange();
}

function onChange() {
  if (!recorder) return;
  keepAwake(!recorder.isOver);
  if (recorder.state !== "failed") return showProgress(recorder, sound.isFaulty);
  showSetup(recorder.fault);
  sound.close();
}

async function end() {
  const ending = recorder;
  await sound.close();
  ending.end();
}

function begin() {
  setup = new Setup(async (details) => {
    if (await sound.open()) give(newLecture(details));
  });
  sound = new Sound({ onSamples: (samples) => recorder?.hear(samples, sound.rate), onChange });

  byId("stop").addEventListener("click", () => byId("confirmation").showModal());
  byId("confirm").addEventListener("click", end);
  byId("leave").addEventListener("click", () => recorder.leave());
  byId("again").addEventListener("click", () => showSetup());
  addEventListener("hashchange", takeKeyFromLink);
  addEventListener("beforeunload", (event) => {
    if (recorder && !recorder.isOver) event.preventDefault();
  });

  const lecture = interruptedLecture();
  if (!lecture) return showSetup();
  give(lecture);
  if (!lecture.ending) sound.open();
}

takeKeyFromLink();
if (isSecureContext) {
  begin();
} else {
  setText(byId("loopback"), `http://127.0.0.1${location.port && `:${location.port}`}${location.pathname}`);
  byId("insecure").hidden = false;
}
