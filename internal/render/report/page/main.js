// Connects the parts of the page. Every action changes the state, from which all is drawn.
import { readAddress, writeAddress } from "./address.js";
import { Chart } from "./chart.js";
import { spreadTints } from "./colors.js";
import { drawCrumbs } from "./crumbs.js";
import { isDiff, page } from "./data.js";
import { subjectOf } from "./details.js";
import { byId, fillSwitch, onResize } from "./dom.js";
import { findCall, findCounterpart, findModule } from "./find.js";
import { drawFigures, drawFrame } from "./header.js";
import { isFunction, labelOf, topOf } from "./item.js";
import { follow, reveal } from "./links.js";
import { drawOverview, drawRelease } from "./overview.js";
import { drawPanel } from "./panel.js";
import { setScene } from "./scene.js";
import { drawStatus, showNotice } from "./status.js";
import { TreeTable } from "./table.js";
import { setUpTheme } from "./theme.js";
import { Treemap } from "./treemap.js";
import { VIEWS } from "./views.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {import("./scene.js").State} State
 *
 * @typedef {object} Actions
 * @property {(root: Item, selected?: Item) => void} zoom
 * @property {(item: Item | undefined) => void} select
 * @property {(item: Item | undefined) => void} show goes to an item anywhere, without any search or focus
 */

/** How long the search waits for the next key, in milliseconds. */
const TYPING_PAUSE = 100;

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

let { state } = readAddress();

/**
 * The item of the map that an item of the table stands for. They differ during a search.
 * @param {Item} item
 */
const inMap = (item) => (item.view === state.root.view ? item : findCounterpart(state.root, item));

/** @type {Actions} */
const actions = {
  zoom(item, selected) {
    const target = inMap(item);
    const root = target.hasChildren ? target : (target.parent ?? target); // a leaf opens among its siblings
    update({ root, selected: selected && inMap(selected) }, root !== state.root);
  },
  select: (item) => update({ selected: item && inMap(item) }, false),
  show(item) {
    if (item) update({ ...reveal(item), query: "", focus: "" }, true);
    else showNotice("That symbol has no box in this report: it is folded, or is not selected.");
  },
};

const treemap = new Treemap(actions);
const treeTable = new TreeTable(actions);
const chart = page.history && new Chart(page.history, (release) => update({ release }, false));
const pressView = fillSwitch(byId("views"), VIEWS.map(({ label }) => label), (i) => switchView(VIEWS[i]));
const pressMeasure = fillSwitch(byId("measures"), page.measures.map(({ label }) => label), (measure) => update({ measure }, false));
const pressArea = fillSwitch(byId("areas"), isDiff ? ["What changed", "Everything"] : [], (i) => update({ byChange: i === 0 }, false));

/**
 * Shows the selected function in another view, or else the top of that view.
 * @param {import("./views.js").View} view
 */
function switchView(view) {
  const { root, selected } = state;
  if (page.missing[view.id]) return showNotice(`This report has no such view: ${page.missing[view.id]}.`);
  const call = selected && isFunction(selected) && view !== root.view ? subjectOf(selected).call : -1;
  update(call >= 0 ? reveal(findCall(topOf(view), call)) : { root: findModule(view, root), selected: undefined }, true);
}

/** @param {import("./data.js").Link} link */
function followLink(link) {
  update(follow(link), true);
  byId("map").scrollIntoView({ block: "nearest" });
}

/** @param {string} query */
function searchFor(query) {
  // Back undoes the start or the end of a search, but not each key in between.
  const startsOrEnds = (query === "") !== (state.query === "");
  if (query !== state.query) update({ query }, startsOrEnds);
}

/** @param {Partial<State>} change @param {boolean} isNewEntry whether Back undoes it */
function update(change, isNewEntry) {
  const before = state;
  state = { ...state, ...change };
  writeAddress(state, isNewEntry);
  draw(before);
}

function followAddress() {
  const address = readAddress();
  state = address.state;
  draw(undefined);
  if (address.missing !== undefined) {
    showNotice(`The link leads to “${address.missing}”, which is not in this report. This is ${labelOf(state.root)}, the nearest that is.`);
  }
}

/** @param {State | undefined} before what is on screen, if that is known */
function draw(before) {
  /** @param {...(keyof State)} keys */
  const changed = (...keys) => keys.some((key) => !before || before[key] !== state[key]);
  if (changed("query")) searchBox.value = state.query;
  if (changed("measure")) drawFigures(state.measure);
  if (changed("root", "measure", "query", "focus", "byChange")) drawScene();
  if (changed("selected", "measure")) {
    treemap.mark(state.selected);
    drawPanel(state.selected, actions);
  }
  if (page.history && changed("release")) {
    chart?.mark(state.release);
    drawRelease(page.history, state.release, followLink);
  }
}

function drawScene() {
  const scene = setScene(state);
  pressView(VIEWS.indexOf(state.root.view));
  pressMeasure(state.measure);
  pressArea(state.byChange ? 0 : 1);
  Object.assign(byId("focus"), { hidden: !state.focus, textContent: state.focus, title: `${state.focus}\nClick to show everything` });
  drawCrumbs(state.root, actions.zoom);
  drawStatus(scene);
  spreadTints(state.root);
  treemap.draw(scene);
  treeTable.draw(scene);
}

/**
 * Acts on a key that works anywhere on the page, and returns whether it is one.
 * @param {string} key @param {boolean} inSearchBox
 */
function handleKey(key, inSearchBox) {
  const outer = state.root.parent;
  if (key === "Escape" && searchBox.value) {
    searchBox.value = "";
    searchFor("");
  } else if (inSearchBox) {
    if (key !== "Enter" && key !== "ArrowDown") return false;
    searchFor(searchBox.value);
    treeTable.focus(0);
  } else if (key === "/") {
    searchBox.select();
  } else if (key === "Escape" && state.selected) {
    actions.select(undefined);
  } else if (key === "Escape" && state.focus) {
    update({ focus: "" }, true);
  } else if (outer && (key === "Backspace" || key === "Escape")) {
    actions.zoom(outer);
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
byId("focus").addEventListener("click", () => update({ focus: "" }, true));
VIEWS.forEach(({ id, hint }, i) => Object.assign(byId("views").children[i], { title: hint, ariaDisabled: page.missing[id] ? "true" : null }));

setUpTheme();
drawFrame();
drawOverview(followLink);
followAddress();
onResize(byId("map"), () => drawCrumbs(state.root, actions.zoom));
