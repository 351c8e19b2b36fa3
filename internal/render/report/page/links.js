// Follows the links of the overview.
import { page } from "./data.js";
import { findFunction, findNode, partsOfPath } from "./find.js";
import { isFunction, topOf } from "./item.js";
import { viewById } from "./views.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {import("./scene.js").State} State
 */

/** @type {Record<string, string>} The view that has a box for each row of a dimension. */
const VIEW_OF_DIMENSION = { file: "folders", module: "sections", section: "sections", dependency: "dependencies" };

/** @param {Item} top @param {import("./data.js").Link} link */
function findRow(top, { by, name = "", file }) {
  switch (by) {
    case "symbol":
      return findFunction(top, name, file);
    case "file":
      return findNode(top, "path", partsOfPath(name));
    case "module":
      return findNode(top, "module", partsOfPath(name));
    case "section":
    case "dependency":
      return findNode(top, by, [name]);
    default:
      return undefined;
  }
}

/**
 * What shows an item among its siblings if it is a function, and otherwise its contents.
 * @param {Item} item
 */
export const reveal = (item) => ({ root: isFunction(item) || !item.hasChildren ? (item.parent ?? item) : item, selected: item });

/**
 * The state that a link leads to. A row that has no box of its own, such as a string literal, is searched for.
 * @param {import("./data.js").Link} link @returns {Partial<State>}
 */
export function follow(link) {
  const top = topOf(viewById(link.view ?? VIEW_OF_DIMENSION[link.by ?? ""] ?? (page.hasFiles ? "folders" : "scopes")));
  const measure = Math.max(0, page.measures.findIndex(({ domain }) => domain === link.domain));
  const state = { root: top, selected: undefined, measure, query: link.search ?? "", focus: link.focus ?? "" };
  const item = findRow(top, link);
  if (item) return { ...state, ...reveal(item) };
  return link.name && !/^\[.*\]$/.test(link.name) ? { ...state, query: link.name } : state;
}
