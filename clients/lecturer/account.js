import { request } from "./api.js";
import { byId, setText } from "./elements.js";
import { interruptedLecture } from "./journal.js";
import { currentKey, rememberKey, remembered, storedKey, takeKeyFromLink, useKey } from "./key.js";
import { showView } from "./views.js";
import { say } from "./wording.js";

/** Resolves once there is a key that the server has not refused. */
export async function signIn() {
  reloadForAnotherKey();
  byId("forget").addEventListener("click", () => {
    remembered.set("unfinished", null);
    rememberKey(null);
    location.assign("./");
  });
  if (interruptedLecture()) {
    await useKey(storedKey());
    showOwner(); // A lecture does not wait for the answer.
    return;
  }
  for (;;) {
    await useKey(storedKey() ?? (await askForKey()));
    if (await showOwner()) return rememberKey(currentKey());
    rememberKey(null);
    setText(byId("key-fault"), say("wrong-key"));
  }
}

/** A page that outlived its key, in another tab or in the browser's history, would serve the next person. */
function reloadForAnotherKey() {
  addEventListener("hashchange", () => {
    takeKeyFromLink();
    if (storedKey() !== currentKey()) location.reload();
  });
  addEventListener("storage", ({ key }) => key === "simulect.key" && !interruptedLecture() && location.reload());
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

async function showOwner() {
  try {
    setText(byId("owner"), (await request("me")).name);
    return true;
  } catch (error) {
    return error.status !== 401;
  }
}

function askForKey() {
  const field = byId("key");
  showView("door", say("giveLecture"));
  field.focus();
  return new Promise((resolve) => {
    byId("key-form").onsubmit = (event) => {
      event.preventDefault();
      resolve(field.value.trim());
      field.value = "";
    };
  });
}
