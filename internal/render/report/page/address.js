// The state as the fragment of the page's address, so that Back and links work.
// An item is named by its path, which stays valid when the report is made from a later build.
import { isDiff, page } from "./data.js";
import { pathTo, topOf } from "./item.js";
import { allPieces } from "./tables.js";
import { wholeTally } from "./tally.js";
import { viewById } from "./views.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {import("./scene.js").State} State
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
 * The step of a path that leads from its parent to an item. Siblings with one name also get their file, or else their kind.
 * @param {Item} item
 */
function stepTo(item) {
  const isAmbiguous = item.parent?.children.some((other) => other !== item && other.name === item.name);
  return shortStep(isAmbiguous ? qualifiedName(item) : item.name);
}

/** @param {Item} item */
const qualifiedName = (item) => `${item.name} in ${item.file || item.kind}`;

/** @param {Item} parent @param {string} step */
function childAt({ children }, step) {
  const candidates = children.filter((child) => step.startsWith(child.name.slice(0, MAX_STEP / 2))); // which saves hashing
  const named = candidates.filter((child) => shortStep(child.name) === step);
  return named.length === 1 ? named[0] : candidates.find((child) => shortStep(qualifiedName(child)) === step);
}

/** @param {State} state @param {boolean} isNewEntry whether Back returns to the previous state */
export function writeAddress({ root, selected, measure, query, focus, byChange, release }, isNewEntry) {
  const address = new URLSearchParams({ view: root.view.id, measure: page.measures[measure].domain });
  const zoom = pathTo(root);
  for (const item of zoom.slice(1)) address.append("in", stepTo(item));
  if (selected) address.set("panel", "open");
  for (const item of selected ? pathTo(selected).slice(zoom.length) : []) address.append("at", stepTo(item));
  if (query) address.set("search", query);
  if (focus) address.set("only", shortStep(focus));
  if (isDiff) address.set("area", byChange ? "change" : "size");
  if (page.history) address.set("release", page.history.releases[release]);
  try {
    if (isNewEntry) history.pushState(null, "", `#${address}`);
    else history.replaceState(null, "", `#${address}`);
  } catch {
    // CI systems show files in a sandboxed frame, which has no history.
  }
}

/**
 * Returns the state that the address names, as far as the report has it, and the first thing that it lacks.
 * @returns {{state: State, missing: string | undefined}}
 */
export function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  /** @type {string[]} */
  const missing = [];
  /** The index of a parameter's value among some choices, or -1. @param {string} key @param {string[]} choices */
  const indexOf = (key, choices) => {
    const value = address.get(key);
    if (value !== null && !choices.includes(value)) missing.push(value);
    return value === null ? -1 : choices.indexOf(value);
  };
  /** @param {Item} from @param {string} key */
  const walk = (from, key) => {
    let item = from;
    for (const step of address.getAll(key)) {
      const child = missing.length === 0 ? childAt(item, step) : undefined;
      if (child) item = child;
      else missing.push(step);
    }
    return item;
  };

  const view = viewById(address.get("view"));
  indexOf("view", [view.id]);
  const root = walk(topOf(view), "in");
  const item = walk(root, "at");
  const selected = address.has("panel") && missing.length === 0 ? item : undefined;
  const measure = Math.max(0, indexOf("measure", page.measures.map(({ domain }) => domain)));
  const focuses = page.overview?.focuses ?? [];
  const focus = focuses[indexOf("only", focuses.map(shortStep))] ?? "";
  const release = indexOf("release", page.history?.releases ?? []);
  const byChange = isDiff && (address.has("area") ? address.get("area") === "change" : wholeTally(measure).churn(allPieces) > 0);
  return {
    state: { root, selected, measure, query: address.get("search") ?? "", focus, byChange, release: release < 0 ? (page.history?.shown ?? 0) : release },
    missing: missing[0],
  };
}
