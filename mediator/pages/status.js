import { byId, create, setText } from "./elements.js";
import { tabMemory } from "./memory.js";

const REFRESH_SECONDS = 2;

function show(state) {
  for (const name of ["lectures", "waiting", "viewers"]) setText(byId(name), state[name].toLocaleString("en"));
  setText(byId("lag"), `${state.longest_lag.toFixed(1)} s`);
  byId("waiting").classList.toggle("warning", state.waiting > 0);
  const row = (...cells) => create("tr", {}, ...cells.map((cell) => create("td", {}, cell)));
  byId("workers").replaceChildren(...state.workers.map((one) => row(one.kind, one.name, `${one.busy} of ${one.slots}`)));
  byId("none").hidden = state.workers.length > 0;
}

async function refresh() {
  const key = tabMemory.get("worker-key");
  let state = null;
  let fault = "";
  if (key) {
    try {
      const response = await fetch("../api/status", { headers: { Authorization: `Bearer ${encodeURIComponent(key)}` } });
      if (response.status === 401) {
        tabMemory.set("worker-key", null);
        fault = "This is not the worker key.";
      } else show((state = await response.json()));
    } catch {
      fault = "The mediator does not answer.";
    }
  }
  setText(byId("fault"), fault);
  byId("fault").hidden = !fault;
  byId("state").hidden = !state;
  byId("sign-in").hidden = Boolean(tabMemory.get("worker-key"));
  if (byId("sign-in").hidden) setTimeout(refresh, REFRESH_SECONDS * 1000);
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  tabMemory.set("worker-key", byId("key").value.trim());
  byId("sign-in").reset();
  refresh();
});
refresh();
