// The line below the map that gives the exact number, and the notice above it that qualifies the number.
import { isDiff, page } from "./data.js";
import { byId, make } from "./dom.js";
import { topOf } from "./item.js";
import { escapeRegExp } from "./names.js";
import { counting } from "./tally.js";
import { changeText, countText, shareText } from "./text.js";

/** @typedef {import("./scene.js").Scene} Scene */

/** @param {...(Node | string)} parts nothing, to hide the notice */
export function showNotice(...parts) {
  byId("notice").replaceChildren(...parts);
  byId("notice").hidden = parts.length === 0;
}

/**
 * The command that gives the exact result of a search, even for what this report has folded.
 * @param {string} query
 */
export function exactCommand(query) {
  const expression = `(?i)${escapeRegExp(query)}`.replaceAll("'", "'\\''");
  const { domain } = page.measures[counting.measure];
  return `binsize-query ${isDiff ? "diff OLD NEW" : "top PROFILE"} --include '${expression}'${domain === "file" ? "" : ` --domain ${domain}`}`;
}

/** @param {Scene} scene */
function statusText({ root, hits, isLowerBound }) {
  const parts = [];
  const atLeast = isLowerBound ? "at least " : "";
  const count = hits && hits !== root ? hits.children.filter(({ kind }) => kind === "function").length : 0;
  if (count > 0) parts.push(`${atLeast}${countText(count)} ${count === 1 ? "symbol" : "symbols"}`);
  parts.push(`${atLeast}${countText(root.size)} bytes`);
  if (isDiff) parts.push(changeText(root.delta) + (isLowerBound ? " in those" : ""));
  else if (hits || root.parent) parts.push(`${shareText(root.size, topOf(root.view).whole.size)} of all`);
  return parts.join(" · ");
}

/** @param {Scene} scene */
export function drawStatus(scene) {
  byId("status").textContent = statusText(scene);
  if (scene.isLowerBound) {
    showNotice("These sizes are lower bounds, because parts that are folded into [other] cannot be searched. For the exact total, run ",
      make("code", "", exactCommand(scene.query)), " with the selection of this report.");
  } else if (scene.byPlace) {
    showNotice("No function or source file matches, so this shows the modules, sections, dependencies and groups that do.");
  } else {
    showNotice();
  }
}
