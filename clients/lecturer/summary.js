import { clock } from "./clock.js";
import { agrees, attempt } from "./dialogs.js";
import { byId, create } from "./elements.js";
import { counted, languageOptions, moment, number } from "./formats.js";
import { say } from "./wording.js";

const FORMATS = ["txt", "html", "srt", "vtt", "jsonl"];

export const outOfFive = (mean) => mean !== null && say("outOfFive", number(mean, 1));

export function keptUntil({ removed, ended, expires }) {
  if (removed) return say("textRemoved");
  if (!ended) return say("stillRunning");
  return expires ? say("keptUntil", moment(expires)) : "";
}

/** What there is to know about a lecture afterwards, with its downloads and the way to delete it. */
export function showSummary(summary, api) {
  const { ratings } = summary;
  const facts = [
    ["given", moment(summary.started)],
    ["duration", summary.seconds > 0 && clock(summary.seconds)],
    ["lecturer", summary.speaker],
    ["course", summary.course],
    ["text", keptUntil(summary)],
    ["audio", summary.keeps_audio && !summary.removed && say("kept")],
    ["ratings", ratings.count ? counted("answers", ratings.count) : say("noRatings")],
    ["quality", outOfFive(ratings.quality)],
    ["understood", outOfFive(ratings.understood)],
  ].filter(([, value]) => value);
  const row = ([name, value]) => [create("dt", {}, say(name)), create("dd", {}, value)];
  byId("facts").replaceChildren(...facts.flatMap(row));

  const menu = byId("download-language");
  menu.replaceChildren(...languageOptions([summary.source, ...summary.languages]));
  menu.value = summary.source;
  menu.onchange = () => showDownloads(summary.url, menu.value);
  menu.onchange();
  byId("download-field").hidden = summary.removed;
  byId("delete").onclick = () => attempt(() => deleteLecture(summary, api));
  byId("summary").hidden = false;
}

function showDownloads(url, lang) {
  const link = (format) => {
    const href = `${url}/export.${format}?${new URLSearchParams({ lang })}`;
    const name = say(`${format}Format`);
    return create("a", { className: "button small", href, target: "_blank", rel: "noreferrer" }, name);
  };
  byId("downloads").replaceChildren(...FORMATS.map(link));
}

async function deleteLecture({ title }, api) {
  if (!(await agrees("deleteLecture", title || say("lecture")))) return;
  await api("", { method: "DELETE" });
  location.replace("?lectures");
}
