// The view as the fragment of the page's address, so that Back and links work.
// An item is named by its path, which stays valid when the report is made from a later build.
import { isDiff } from "./data.js";
import { pathTo, topItem } from "./model.js";
import { allBytes } from "./tree.js";

/**
 * @typedef {import("./model.js").Item} Item
 * @typedef {{root: Item, query: string, byChange: boolean}} State
 */

const MAX_STEP = 80;

/**
 * A name that is short enough for an address. A long one is truncated, and gets an FNV-1a hash of the whole.
 * @param {string} name
 */
function shortStep(name) {
  if (name.length <= MAX_STEP) return name;
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return `${[...name].slice(0, MAX_STEP / 2).join("")}~${(hash >>> 0).toString(16)}`;
}

/**
 * The step of a path that leads to each child. Children with the same name are numbered.
 * @param {Item} parent
 */
function stepsBelow(parent) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return parent.children.map((child) => {
    const step = shortStep(child.name);
    const count = (counts.get(step) ?? 0) + 1;
    counts.set(step, count);
    return count === 1 ? step : `${step}#${count}`;
  });
}

/** @param {State} state @param {boolean} isNewEntry whether Back returns to the previous view */
export function writeAddress({ root, query, byChange }, isNewEntry) {
  const address = new URLSearchParams();
  const path = pathTo(root);
  for (let depth = 1; depth < path.length; depth++) {
    const parent = path[depth - 1];
    address.append("in", stepsBelow(parent)[parent.children.indexOf(path[depth])]);
  }
  if (query) address.set("search", query);
  if (isDiff) address.set("area", byChange ? "change" : "size");
  try {
    if (isNewEntry) history.pushState(null, "", `#${address}`);
    else history.replaceState(null, "", `#${address}`);
  } catch {
    // CI systems show files in a sandboxed frame, which has no history.
  }
}

/**
 * Returns the state that the address names. If the report lacks a step of its
 * path, that step is returned as missing, and the state is zoomed to the step before.
 * @returns {{state: State, missing: string | undefined}}
 */
export function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const area = address.get("area") ?? (allBytes.churn[0] > 0 ? "change" : "size");
  const state = { root: topItem, query: address.get("search") ?? "", byChange: isDiff && area === "change" };
  for (const step of address.getAll("in")) {
    const index = stepsBelow(state.root).indexOf(step);
    if (index < 0) return { state, missing: step };
    state.root = state.root.children[index];
  }
  return { state, missing: undefined };
}
