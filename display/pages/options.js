import { byId } from "./elements.js";
import { browserMemory } from "./memory.js";

/** A switch that is remembered. It is on at first if the page has it checked. */
export function offerSwitch(name, apply) {
  const input = byId(name);
  input.checked = browserMemory.get(name) ?? input.checked;
  input.addEventListener("change", () => {
    browserMemory.set(name, input.checked);
    apply(input.checked);
  });
  apply(input.checked);
}

/** `prepare` runs each time before the options are shown. */
export function offerOptions(prepare) {
  const dialog = byId("options");
  for (const button of document.querySelectorAll("[data-opens]")) {
    button.addEventListener("click", () => {
      prepare();
      dialog.showModal();
      byId(button.dataset.opens).scrollIntoView({ block: "nearest" });
    });
  }
  // A tap beside the sheet lands on the dialog itself.
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  byId("done").addEventListener("click", () => dialog.close());
}

export function linkOptions(code, lang) {
  for (const link of document.querySelectorAll("[data-format]")) {
    link.href = `${code}/export.${link.dataset.format}?${new URLSearchParams({ lang })}`;
  }
  for (const link of document.querySelectorAll("[data-view]")) {
    link.href = `${code}?${new URLSearchParams({ view: link.dataset.view, lang })}`;
  }
}
