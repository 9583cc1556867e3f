import { applyTheme } from "./appearance.js";
import { byId } from "./elements.js";
import { linkPrivacyNotice } from "./site.js";
import { chooseWords, say } from "./wording.js";
import "./words.js";

const CODE_LENGTH = 12;
const field = byId("code");

/** A whole link may have been pasted. The server sees to letters that look like digits. */
function symbols(typed) {
  return typed.replace(/^.*\/join\/|[?#].*$/g, "").toUpperCase().replace(/[^0-9A-Z]/g, "");
}

const grouped = (code) => code.replace(/(.{4})(?=.)/g, "$1-");

field.addEventListener("input", (event) => {
  byId("fault").textContent = "";
  // Rewriting the field would move a caret that is in the middle, and upset a keyboard that is composing.
  if (event.isComposing || field.selectionStart < field.value.length) return;
  field.value = grouped(symbols(field.value));
});

byId("join").addEventListener("submit", (event) => {
  event.preventDefault();
  const code = symbols(field.value);
  if (code.length === CODE_LENGTH) location.assign(`join/${grouped(code)}`);
  else byId("fault").textContent = say("badCode");
});

applyTheme();
chooseWords();
linkPrivacyNotice();
