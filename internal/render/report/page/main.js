// Connects the parts of the page, and draws its header and status line.
import { readAddress, writeAddress } from "./address.js";
import { Chart } from "./chart.js";
import { legend } from "./colors.js";
import { drawCrumbs } from "./crumbs.js";
import { isDiff, page } from "./data.js";
import { byId, fillSwitch, make, onResize } from "./dom.js";
import { labelOf, pathTo, setView, topItem } from "./model.js";
import { exactCommand } from "./search.js";
import { TreeTable } from "./table.js";
import { changeClass, changeText, countText, growthText, shareText, sizeText } from "./text.js";
import { setUpTheme } from "./theme.js";
import { Treemap } from "./treemap.js";

/** How long the search waits for the next key, in milliseconds. */
const TYPING_PAUSE = 120;

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

/** @type {import("./address.js").State} */
const state = { root: topItem, query: "", byChange: false };

const treemap = new Treemap(zoomTo);
const treeTable = new TreeTable(zoomTo);
const pressArea = fillSwitch(byId("areas"), isDiff ? ["What changed", "Everything"] : [], (i) => update({ byChange: i === 0 }, false));

/** @param {import("./model.js").Item} root */
function zoomTo(root) {
  if (root !== state.root) update({ root }, true);
}

/** @param {string} query */
function searchFor(query) {
  // Back undoes the start or the end of a search, but not each key in between.
  const startsOrEnds = (query === "") !== (state.query === "");
  if (query !== state.query) update({ query }, startsOrEnds);
}

/** @param {Partial<typeof state>} change @param {boolean} isNewEntry whether Back undoes it */
function update(change, isNewEntry) {
  Object.assign(state, change);
  writeAddress(state, isNewEntry);
  drawView();
}

function followAddress() {
  const address = readAddress();
  Object.assign(state, address.state);
  searchBox.value = state.query;
  drawView();
  if (address.missing !== undefined) {
    showNotice(`The link leads to “${address.missing}”, which is not in this report. This is ${labelOf(state.root)}, which held it.`);
  }
}

function drawView() {
  const view = setView(state.root, state.query, state.byChange);
  pressArea(state.byChange ? 0 : 1);
  drawCrumbs(state.root, zoomTo);
  byId("status").textContent = statusText(view);
  if (view.isLowerBound && page.byDominator) {
    showNotice("Parts that are folded into [other] cannot be searched, so there may be more.");
  } else if (view.isLowerBound) {
    showNotice("Parts that are folded into [other] cannot be searched, so there may be more. For the exact number, run ",
      make("code", "", exactCommand(view.query)), " with the profile and selection of this report.");
  } else {
    showNotice();
  }
  treemap.draw(view);
  treeTable.draw(view);
}

/** @param {...(Node | string)} parts nothing, to hide the notice */
function showNotice(...parts) {
  byId("notice").replaceChildren(...parts);
  byId("notice").hidden = parts.length === 0;
}

/** @param {import("./model.js").View} view */
function statusText({ root, hits, isLowerBound }) {
  const parts = [];
  if (hits) parts.push(`${countText(hits.length)} ${hits.length === 1 ? "match" : "matches"}`);
  parts.push(`${isLowerBound ? "at least " : ""}${countText(root.size)} bytes`);
  if (isDiff) parts.push(changeText(root.delta));
  else if (hits || root !== topItem) parts.push(`${shareText(root.size, topItem.fullSize)} of all`);
  return parts.join(" · ");
}

/** Draws what never changes. It runs before any search, so the sizes are those of everything. */
function drawHeader() {
  /** @param {string} label @param {string} value @param {string} [style] */
  const addFigure = (label, value, style) => byId("figures").append(make("div", "", make("dt", "", label), make("dd", style, value)));
  const { size, old, delta } = topItem;
  if (isDiff) {
    addFigure(page.base, sizeText(old), "muted");
    addFigure(`after, ${page.measure}`, sizeText(size));
    addFigure("change", changeText(delta) + (delta ? ` (${growthText(old, size)})` : ""), changeClass(delta));
  } else {
    addFigure(page.measure, sizeText(size));
  }
  byId("facts").textContent = page.facts.join("  ·  ");
  byId("note").textContent = page.note;
  byId("legend").append(...legend());
}

/**
 * Acts on a key that works anywhere on the page, and returns whether it is one.
 * @param {string} key @param {boolean} inSearchBox
 */
function handleKey(key, inSearchBox) {
  const outer = pathTo(state.root).at(-2);
  if (key === "Escape" && searchBox.value) {
    searchBox.value = "";
    searchFor("");
  } else if (inSearchBox && (key === "Enter" || key === "ArrowDown")) {
    treeTable.focus(0);
  } else if (!inSearchBox && key === "/") {
    searchBox.select();
  } else if (!inSearchBox && outer && (key === "Backspace" || key === "Escape")) {
    zoomTo(outer);
  } else {
    return false;
  }
  return true;
}

let typingTimer = 0;
searchBox.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => searchFor(searchBox.value), TYPING_PAUSE);
});
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (handleKey(event.key, event.target === searchBox)) event.preventDefault();
});
addEventListener("popstate", followAddress);

setUpTheme();
drawHeader();
if (page.history) new Chart(page.history);
followAddress();
onResize(byId("map"), () => drawCrumbs(state.root, zoomTo));
