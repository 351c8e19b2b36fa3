// The tree, and which of its bytes are in view.
import { briefName } from "./text.js";

/**
 * @typedef {{name: string, bytes: number[]}} Series
 * @typedef {{releases: string[], shown: number, stacks: {by: string, series: Series[]}[]}} Releases
 * @typedef {Record<"parent" | "name" | "file" | "kind" | "tone" | "size", number[]>} Columns
 *
 * @typedef {object} Page What report.go writes.
 * @property {string} title
 * @property {string[]} facts
 * @property {string} measure
 * @property {string} note
 * @property {string} base
 * @property {string[]} [categories]
 * @property {string[]} names
 * @property {Columns & {old?: number[], churn?: number[]}} nodes
 * @property {Releases} [history]
 *
 * @typedef {object} Item A node of the tree.
 * @property {number} id
 * @property {Item | undefined} parent
 * @property {Item[]} children
 * @property {string} name
 * @property {string} file
 * @property {string} kind
 * @property {number} tone
 * @property {number} size
 * @property {number} self the part of size that is in no child
 * @property {number} old
 * @property {number} churn
 * @property {number} tint from 0 to 1, and near that of its siblings
 * @property {number} weight its area in the view
 * @property {boolean} taken whether the search takes all of it
 *
 * @typedef {object} View
 * @property {Item} root what is zoomed to
 * @property {string} query in lower case
 * @property {boolean} byChange whether area shows churn
 * @property {Item[] | undefined} hits the outermost matches below root, if only those are shown
 */

/** @type {Page} */
export const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const isDiff = page.nodes.old !== undefined;

/** @type {Item[]} Parents come before their children. */
export const items = [];
page.nodes.parent.forEach((parentId, id) => {
  const { name, file, kind, tone, size, old, churn } = page.nodes;
  const parent = items[parentId];
  items.push({
    id, parent, children: [], name: page.names[name[id]], file: page.names[file[id]] ?? "", kind: page.names[kind[id]],
    tone: tone[id], size: size[id], self: size[id], old: (old ?? size)[id], churn: churn?.[id] ?? 0,
    tint: 0.5, weight: 0, taken: true,
  });
  if (parent) {
    parent.children.push(items[id]);
    parent.self -= size[id];
  }
});

/** The whole: the module, if there is just one. */
export const whole = items[0].children.length === 1 ? items[0].children[0] : items[0];

/** @param {Item} item */
export const isGroup = (item) => ["root", "module", "section", "folder", "file", "scope"].includes(item.kind);

/** @param {Item} item */
export const isRest = (item) => item.kind === "unnamed" || item.kind === "folded";

/** @param {Item} item */
export const labelOf = (item) => (isGroup(item) || isRest(item) ? item.name : briefName(item.name));

/**
 * The items from the whole down to one.
 * @param {Item} item @returns {Item[]}
 */
export const pathTo = (item) => (item === whole || !item.parent ? [item] : [...pathTo(item.parent), item]);

/**
 * Where an item is, as text.
 * @param {Item} item
 */
export const placeOf = (item) => pathTo(item).slice(1, -1).map(labelOf).join(" › ");

/**
 * Divides a span of tints among an item's children, by their sizes.
 * @param {Item} item @param {number} from @param {number} span @param {boolean} [divide] or give each the same
 */
function spreadTints(item, from, span, divide = isGroup(item) && item.kind !== "file") {
  item.tint = from + span / 2;
  if (item.kind === "section") [from, span] = [0, 1];
  for (const child of item.children.sort((a, b) => b.size - a.size)) {
    const share = divide && item.size ? (span * child.size) / item.size : span;
    spreadTints(child, from, share);
    if (divide) from += share;
  }
}

/**
 * Sets each item's weight for a view, and returns that.
 * @param {Item} root @param {string} query @param {boolean} byChange @returns {View}
 */
export function makeView(root, query, byChange) {
  query = query.trim().toLowerCase();
  /** @type {Item[]} */
  const hits = [];
  /** @param {Item} item @param {boolean} inside whether it is below root */
  const weigh = (item, inside) => {
    const inherited = item === whole ? query === "" : (item.parent?.taken ?? false);
    item.taken = inherited || (item !== whole && item.name.toLowerCase().includes(query));
    if (item.taken && !inherited && inside) hits.push(item);
    item.weight = 0;
    for (const child of item.children) item.weight += weigh(child, inside || item === root);
    if (item.taken) item.weight = byChange ? item.churn : item.size;
    return item.weight;
  };
  weigh(whole, false);
  spreadTints(root, 0, 1, true);
  return { root, query, byChange, hits: root.taken ? undefined : hits };
}
