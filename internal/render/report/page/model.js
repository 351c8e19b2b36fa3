// The nodes that are on screen, as objects, and the view that decides which of their bytes count.
import { page } from "./data.js";
import { search } from "./search.js";
import { briefName } from "./text.js";
import { allBytes, ends, kindOf, nameOf, parents } from "./tree.js";

/**
 * @typedef {object} View
 * @property {Item} root the item that is zoomed to
 * @property {string} query the text that is searched for, or ""
 * @property {boolean} byChange whether area shows churn instead of size
 * @property {Item[] | undefined} hits the outermost matches below root; undefined if all of root counts
 * @property {boolean} isLowerBound whether root has folded bytes that could not be searched
 */

/** What setView last chose. The sizes of every item follow it. */
const current = {
  query: "",
  byChange: false,
  /** @type {import("./search.js").Found | undefined} */
  found: undefined,
  /** @type {Map<Item, {start: number, width: number}>} */
  tints: new Map(),
};

/** @type {Map<number, Item>} */
const itemCache = new Map();

/** @param {number} id */
function itemOf(id) {
  const item = itemCache.get(id) ?? new Item(id);
  itemCache.set(id, item);
  return item;
}

/** A node of the tree. During a search, its sizes count only the bytes that match. */
export class Item {
  /** @type {Item[] | undefined} */
  #children;

  /** @param {number} id */
  constructor(id) {
    this.id = id;
    this.name = nameOf(id);
    this.kind = kindOf(id);
    this.file = page.names[page.nodes.file[id]];
    this.tone = page.nodes.tone[id];
    this.hasChildren = ends[id] > id + 1;
  }

  /** @returns {Item | undefined} */
  get parent() {
    return this.id === 0 ? undefined : itemOf(parents[this.id]);
  }

  /** The children, largest first. */
  get children() {
    if (!this.#children) {
      this.#children = [];
      for (let child = this.id + 1; child < ends[this.id]; child = ends[child]) this.#children.push(itemOf(child));
    }
    return this.#children;
  }

  get size() {
    return (current.found?.totals ?? allBytes).size[this.id];
  }

  get old() {
    return (current.found?.totals ?? allBytes).old[this.id];
  }

  get churn() {
    return (current.found?.totals ?? allBytes).churn[this.id];
  }

  get delta() {
    return this.size - this.old;
  }

  /** The part of size that is in no child. */
  get self() {
    if (this.isWhole) return page.nodes.self[this.id];
    return this.children.reduce((rest, child) => rest - child.size, this.size);
  }

  /** The size without regard to any search. */
  get fullSize() {
    return allBytes.size[this.id];
  }

  /** The item's area in the treemap. */
  get weight() {
    return current.byChange ? this.churn : this.size;
  }

  /** Whether all of the item's bytes count. */
  get isWhole() {
    return !current.found || current.found.whole[this.id] === 1;
  }
}

/** The top of the page's tree. It is the module, if there is only one. */
export const topItem = itemOf(0).children.length === 1 ? itemOf(0).children[0] : itemOf(0);

/** @param {Item} item */
export const isGroup = (item) => ["root", "module", "section", "folder", "file", "scope", "group"].includes(item.kind);

/**
 * Whether an item is bytes without an owner, or folded bytes.
 * @param {Item} item
 */
export const isRemainder = (item) => item.kind === "unnamed" || item.kind === "folded";

/** @param {Item} item */
export const labelOf = (item) => (isGroup(item) || isRemainder(item) ? item.name : briefName(item.name));

/**
 * The items from the top down to the given one.
 * @param {Item} item @returns {Item[]}
 */
export const pathTo = (item) => (item === topItem || !item.parent ? [item] : [...pathTo(item.parent), item]);

/**
 * The ancestors of an item, as text.
 * @param {Item} item
 */
export const placeOf = (item) => pathTo(item).slice(1, -1).map(labelOf).join(" › ");

/**
 * A number from 0 to 1 that varies an item's hue. Each section, and the item that
 * is zoomed to, divide that interval among their descendants by size, down to files.
 * @param {Item} item
 */
export function tintOf(item) {
  const { start, width } = tintInterval(item);
  return start + width / 2;
}

/** @param {Item} item @returns {{start: number, width: number}} */
function tintInterval(item) {
  const all = { start: 0, width: 1 };
  const { parent } = item;
  const known = current.tints.get(item);
  if (known || !parent) return known ?? all;

  const outer = parent.kind === "section" ? all : tintInterval(parent);
  const divides = outer.width === 1 || (isGroup(parent) && parent.kind !== "file");
  if (!divides || parent.fullSize === 0) return outer;
  let { start } = outer;
  for (const child of parent.children) {
    const width = (outer.width * child.fullSize) / parent.fullSize;
    current.tints.set(child, { start, width });
    start += width;
  }
  return current.tints.get(item) ?? all;
}

/**
 * Chooses which bytes count, and returns the view.
 * @param {Item} root @param {string} text what is in the search box @param {boolean} byChange @returns {View}
 */
export function setView(root, text, byChange) {
  const query = text.trim();
  if (query !== current.query) current.found = query ? search(query, topItem.id) : undefined;
  current.query = query;
  current.byChange = byChange;
  current.tints = new Map([[root, { start: 0, width: 1 }]]);

  const { found } = current;
  if (!found || root.isWhole) return { root, query, byChange, hits: undefined, isLowerBound: false };
  const hits = [];
  for (let node = root.id + 1; node < ends[root.id]; ) {
    const isHit = found.whole[node] || found.partly[node];
    if (isHit) hits.push(itemOf(node));
    node = isHit ? ends[node] : node + 1;
  }
  let isLowerBound = false;
  for (let node = root.id; node < ends[root.id] && !isLowerBound; node++) {
    isLowerBound = !found.whole[node] && kindOf(node) === "folded";
  }
  return { root, query, byChange, hits, isLowerBound };
}
