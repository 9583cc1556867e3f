import { browserMemory } from "./memory.js";

const SIZES_IN_REM = [1, 1.125, 1.3125, 1.5, 1.75, 2.125, 2.625, 3.25];
const USUAL_SIZE = matchMedia("(min-width: 48rem) and (min-height: 32rem)").matches ? 3 : 2;
const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme() {
  root.dataset.theme = browserMemory.get("theme") ?? "system";
}

export function offerTheme(button) {
  const isDark = () => (root.dataset.theme === "system" ? systemIsDark.matches : root.dataset.theme === "dark");
  const show = () => {
    applyTheme();
    button.setAttribute("aria-pressed", isDark());
  };
  button.addEventListener("click", () => {
    // Choosing what the phone shows anyway goes back to following the phone.
    const dark = !isDark();
    browserMemory.set("theme", dark === systemIsDark.matches ? null : dark ? "dark" : "light");
    show();
  });
  systemIsDark.addEventListener("change", show);
  show();
}

export function offerTextSize(text, smaller, larger) {
  let size = browserMemory.get("size") in SIZES_IN_REM ? browserMemory.get("size") : USUAL_SIZE;
  const show = () => {
    text.style.fontSize = `${SIZES_IN_REM[size]}rem`;
    smaller.disabled = size === 0;
    larger.disabled = size === SIZES_IN_REM.length - 1;
  };
  for (const [button, step] of [[smaller, -1], [larger, 1]]) {
    button.addEventListener("click", () => {
      size += step;
      browserMemory.set("size", size);
      show();
    });
  }
  show();
}
