// Wires the parts together. The address holds the view, so Back and links work.
import { Chart } from "./chart.js";
import { legend } from "./colors.js";
import { button, byId, fillSwitch, make } from "./dom.js";
import { isDiff, items, labelOf, makeView, page, pathTo, whole } from "./model.js";
import { TreeTable } from "./table.js";
import { changeClass, changeText, countText, growthText, shareText, sizeText } from "./text.js";
import { Treemap } from "./treemap.js";

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const state = { root: whole, query: "", byChange: false };

/** @param {import("./model.js").Item} root */
const zoomTo = (root) => root !== state.root && go({ root }, true);

const treemap = new Treemap(zoomTo);
const treeTable = new TreeTable(zoomTo);
const pressArea = fillSwitch(byId("areas"), isDiff ? ["What changed", "Everything"] : [], (i) => go({ byChange: i === 0 }, false));

/** @param {Partial<typeof state>} change @param {boolean} isStep whether Back undoes it */
function go(change, isStep) {
  Object.assign(state, change);
  const address = new URLSearchParams({ node: String(state.root.id) });
  if (state.query) address.set("search", state.query);
  if (isDiff) address.set("area", state.byChange ? "change" : "size");
  try {
    history[isStep ? "pushState" : "replaceState"](null, "", `#${address}`);
  } catch {
    // A sandboxed frame, in which CI systems show files, has no history.
  }
  render();
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  state.root = items[Number(address.get("node")) || -1] ?? whole;
  state.query = searchBox.value = address.get("search") ?? "";
  state.byChange = isDiff && (address.get("area") ?? (whole.churn > 0 ? "change" : "size")) === "change";
  render();
}

function render() {
  const view = makeView(state.root, state.query, state.byChange);
  pressArea(state.byChange ? 0 : 1);
  renderCrumbs();
  byId("status").textContent = statusText(view);
  treemap.draw(view);
  treeTable.draw(view);
}

function renderCrumbs() {
  const nav = byId("crumbs");
  const hadFocus = nav.contains(document.activeElement);
  const crumbs = pathTo(state.root).map((item) => Object.assign(button(labelOf(item), () => zoomTo(item)), { title: item.name }));
  const last = crumbs[crumbs.length - 1];
  last.ariaCurrent = "location";
  nav.replaceChildren(...crumbs.flatMap((crumb, i) => (i ? [make("span", "muted", "›"), crumb] : [crumb])));
  if (hadFocus) last.focus();
}

/** @param {import("./model.js").View} view */
function statusText({ root, hits }) {
  const shown = hits ?? [root];
  const size = shown.reduce((sum, item) => sum + item.size, 0);
  const old = shown.reduce((sum, item) => sum + item.old, 0);
  const parts = [`${countText(size)} bytes`];
  if (hits) parts.unshift(`${countText(hits.length)} ${hits.length === 1 ? "match" : "matches"}`);
  if (isDiff) parts.push(changeText(size - old));
  else if (hits || root !== whole) parts.push(`${shareText(size, whole.size)} of all`);
  if (hits && page.note) parts.push("not counting what is in [other]");
  return parts.join(" · ");
}

function renderHeader() {
  /** @param {string} label @param {string} value @param {string} [style] */
  const figure = (label, value, style) => make("div", "", make("dt", "", label), make("dd", style, value));
  const delta = whole.size - whole.old;
  const figures = [figure((isDiff ? "after, " : "") + page.measure, sizeText(whole.size))];
  if (isDiff) {
    figures.unshift(figure(page.base, sizeText(whole.old), "muted"));
    figures.push(
      figure(`${sizeText((whole.churn + delta) / 2)} added, ${sizeText((whole.churn - delta) / 2)} removed`,
        changeText(delta) + (delta ? ` (${growthText(whole.old, whole.size)})` : ""), changeClass(delta)),
    );
  }
  byId("figures").append(...figures);
  byId("facts").textContent = page.facts.join("  ·  ");
  byId("note").textContent = page.note;
  byId("legend").append(...legend());
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target === searchBox;
  const outer = pathTo(state.root).at(-2);
  if (event.key === "Escape" && searchBox.value) go({ query: (searchBox.value = "") }, false);
  else if (typing && (event.key === "Enter" || event.key === "ArrowDown")) treeTable.focus(0);
  else if (!typing && event.key === "/") searchBox.select();
  else if (!typing && outer && (event.key === "Backspace" || event.key === "Escape")) zoomTo(outer);
  else return;
  event.preventDefault();
}

let typingPause = 0;
searchBox.addEventListener("input", () => {
  clearTimeout(typingPause);
  typingPause = setTimeout(() => go({ root: whole, query: searchBox.value }, false), 120);
});
byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
});
addEventListener("keydown", onKey);
addEventListener("popstate", readAddress);

renderHeader();
if (page.history) new Chart(page.history);
readAddress();
