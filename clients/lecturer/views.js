import { byId } from "./elements.js";

/** Shows one of the page's screens. `place` is the link in the navigation that it belongs to, if it has one. */
export function showView(name, title, place = null) {
  for (const view of ["door", "setup", "lectures", "courses", "desk"]) byId(view).hidden = view !== name;
  for (const link of byId("places").children) link.ariaCurrent = link.id === `to-${place}` ? "page" : null;
  byId("navigation").hidden = !place;
  document.title = `${title} · Simulect`;
}
