import { ApiError } from "./api.js";
import { byId, create, setText } from "./elements.js";
import { say } from "./wording.js";

const TOAST_SECONDS = 6;
const OFFER_SECONDS = 30;
let toastTimer;

export function button(words, onclick, className = "small") {
  return create("button", { type: "button", className, onclick }, words);
}

/** A line at the foot of the page. A fault stays until it is closed. */
export function tell(text, { fault = false, buttons = [] } = {}) {
  const close = () => byId("toast").replaceChildren();
  const parts = [create("div", { className: "wrap grow" }, text, ...buttons), button(say("close"), close, "plain")];
  byId("toast").replaceChildren(create("div", { className: fault ? "row fault" : "row" }, ...parts));
  clearTimeout(toastTimer);
  if (!fault) toastTimer = setTimeout(close, (buttons.length ? OFFER_SECONDS : TOAST_SECONDS) * 1000);
}

/** Runs an action, and tells the lecturer if the server did not go along. */
export async function attempt(action, complain = (text) => tell(text, { fault: true })) {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    complain(error.message);
  }
}

/** Resolves to whether the lecturer agrees. `name` begins the names of three rows of words. */
export function agrees(name, ...values) {
  const dialog = byId("confirmation");
  setText(byId("question"), say(`${name}Question`, ...values));
  setText(byId("consequence"), say(`${name}Consequence`, ...values));
  setText(byId("confirm"), say(`${name}Answer`));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/**
 * Opens a dialog with a form. It stays open, with what was typed, if `save` fails or resolves to false.
 * Returns a function that runs another action in the same way.
 */
export function edit(dialog, save) {
  const fault = dialog.querySelector(".fault");
  let busy = false;
  const run = async (action) => {
    if (busy) return;
    busy = true;
    setText(fault, "");
    await attempt(
      async () => (await action()) === false || dialog.close(),
      (text) => (dialog.open ? setText(fault, text) : tell(text, { fault: true })),
    );
    busy = false;
  };
  dialog.querySelector(".cancel").onclick = () => dialog.close();
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    run(save);
  };
  setText(fault, "");
  dialog.showModal();
  return run;
}

/** Opens a dialog on the whole screen, or on the whole window where the browser refuses that. */
export function fillScreen(dialog) {
  const content = dialog.firstElementChild; // A dialog itself cannot be given the screen.
  content.onfullscreenchange = () => document.fullscreenElement || dialog.close();
  dialog.onclose = () => document.fullscreenElement && document.exitFullscreen();
  dialog.showModal();
  content.requestFullscreen?.().catch(() => {});
}

/** Enter sends a text area's form, and Shift-Enter begins a line. */
export function submitOnEnter(area) {
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    area.form.requestSubmit();
  });
}
