import "./words.js";
import { signIn } from "./account.js";
import { showCourses } from "./courses.js";
import { byId, setText } from "./elements.js";
import { interruptedLecture } from "./journal.js";
import { takeKeyFromLink } from "./key.js";
import { showLectures, showPastLecture } from "./library.js";
import { giveLecture } from "./live.js";
import { Material } from "./material.js";
import { describeLecture } from "./setup.js";
import { Sound } from "./sound.js";
import { chooseWords } from "./wording.js";

/** A load of the page serves one key and at most one lecture, so nothing of one can linger into the next. */
async function begin() {
  await signIn();
  const query = new URLSearchParams(location.search);
  const interrupted = interruptedLecture();
  if (!interrupted) {
    if (query.has("lectures")) return showLectures();
    if (query.has("lecture")) return showPastLecture(query.get("lecture"));
    if (query.has("courses")) return showCourses();
  }
  const [sound, material] = [new Sound(), new Material()];
  await giveLecture(interrupted ?? (await describeLecture(sound, material)), sound, material);
}

chooseWords();
takeKeyFromLink();
if (isSecureContext) {
  begin();
} else {
  setText(byId("loopback"), `http://127.0.0.1${location.port && `:${location.port}`}${location.pathname}`);
  byId("insecure").hidden = false;
}
