import { byId } from "./elements.js";
import { browserMemory } from "./memory.js";

const READING_SCALE = {
  name: "size",
  sizes: [1, 1.125, 1.3125, 1.5, 1.75, 2.125, 2.625, 3.25].map((size) => `${size}rem`),
  usual: matchMedia("(min-width: 48rem) and (min-height: 32rem)").matches ? 3 : 2,
};
const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme() {
  root.dataset.theme = browserMemory.get("theme") ?? "system";
}

export function offerTheme(input) {
  const show = () => {
    applyTheme();
    input.checked = root.dataset.theme === "system" ? systemIsDark.matches : root.dataset.theme === "dark";
  };
  input.addEventListener("change", () => {
    // Choosing what the phone shows anyway goes back to following the phone.
    browserMemory.set("theme", input.checked === systemIsDark.matches ? null : input.checked ? "dark" : "light");
    show();
  });
  systemIsDark.addEventListener("change", show);
  show();
}

/** The buttons `smaller` and `larger` step through a scale's sizes. `apply` gets the size, now and at each step. */
export function offerTextSize(apply, { name, sizes, usual } = READING_SCALE) {
  const [smaller, larger] = [byId("smaller"), byId("larger")];
  let size = browserMemory.get(name) in sizes ? browserMemory.get(name) : usual;
  const show = () => {
    apply(sizes[size]);
    smaller.disabled = size === 0;
    larger.disabled = size === sizes.length - 1;
  };
  for (const [button, step] of [[smaller, -1], [larger, 1]]) {
    button.addEventListener("click", () => {
      size += step;
      browserMemory.set(name, size);
      show();
    });
  }
  show();
}
