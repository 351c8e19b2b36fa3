// The lists that lead into the map: why a build is large, or what changed in it.
import { isDiff, page } from "./data.js";
import { byId, line, make } from "./dom.js";
import { briefName, changeClass, changeText, countText, sizeText } from "./text.js";

/**
 * @typedef {import("./data.js").Entry} Entry
 * @typedef {(link: import("./data.js").Link) => void} Follow
 */

/** @param {Entry} entry */
function entryFigures({ bytes, old, note }) {
  const figures = note ? [make("span", "note", note)] : [];
  if (bytes === undefined) return figures;
  const figure = old === undefined ? make("span", "figure", sizeText(bytes)) : make("span", `figure ${changeClass(bytes - old)}`, changeText(bytes - old));
  figure.title = `${old === undefined ? "" : `${countText(old)} → `}${countText(bytes)} bytes`;
  return [...figures, figure];
}

/** @param {Entry} entry */
function entryName({ name, isSymbol, link }) {
  if (isSymbol) return make("span", "name code", briefName(name));
  if (link?.by === "file" || link?.by === "module") return make("span", "name path", make("bdi", "", name));
  return make("span", "name", name);
}

/** @param {Entry} entry @param {Follow} onFollow */
function entryLine(entry, onFollow) {
  const { link } = entry;
  return line(entryName(entry), entryFigures(entry), { title: entry.name, onClick: link && (() => onFollow(link)) });
}

/** @param {Entry} entry */
const adviceOf = ({ advice, caveat = "" }) => (advice ? [make("p", "advice", make("code", "", advice), ` ${caveat}`)] : []);

/** @param {import("./data.js").List} list @param {Follow} onFollow */
function listSection(list, onFollow) {
  const rows = (list.rows ?? []).flatMap((row) => [entryLine(row, onFollow), ...adviceOf(row)]);
  return make("section", "", make("h3", "", entryLine(list, onFollow)), ...rows, ...adviceOf(list));
}

/** @param {string} title */
const listsHeading = (title) => make("div", "bar", make("h2", "", title), make("span", "muted", page.measures[0].phrase));

/** @param {Follow} onFollow */
export function drawOverview(onFollow) {
  if (!page.overview) return;
  const { lists, note, warnings = [] } = page.overview;
  byId("overview").hidden = false;
  byId("overview").replaceChildren(
    listsHeading(isDiff ? "Largest changes" : "Why it is this large"),
    ...(note ? [make("p", "muted remark", note)] : []),
    ...warnings.map((warning) => make("p", "warning", warning)),
    ...lists.map((list) => listSection(list, onFollow)),
    ...(lists.length === 0 ? [make("p", "muted", isDiff ? "Nothing changed in size." : "There are no findings.")] : []),
  );
}

/** @param {import("./data.js").Releases} history @param {number} release @param {Follow} onFollow */
export function drawRelease({ releases, changes }, release, onFollow) {
  const lists = changes[release];
  const whyNone = release === 0 ? "This is the first release. Choose a later one to see what changed in it." : "Nothing changed in size.";
  byId("release").replaceChildren(
    listsHeading(release === 0 ? releases[0] : `${releases[release - 1]} → ${releases[release]}`),
    ...lists.map((list) => listSection(list, onFollow)),
    ...(lists.length === 0 ? [make("p", "muted", whyNone)] : []),
  );
}
