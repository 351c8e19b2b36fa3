// The ways to arrange the bytes.
import { page } from "./data.js";
import { outlines } from "./tables.js";

/**
 * @typedef {import("./data.js").Level | "call"} Layer
 * @typedef {object} View
 * @property {string} id
 * @property {string} label
 * @property {string} hint
 * @property {Layer[]} layers what it nests, outermost first. Those after "call" divide the bytes that have no function.
 */

/** Whether all bytes are in one module, which then takes the place of the top. */
export const hasOneModule = outlines.module.name.length === 2;

/** @param {string} id @param {string} label @param {string} hint @param {Layer[]} layers @returns {View} */
const defineView = (id, label, hint, layers) => ({ id, label, hint, layers: layers.filter((l) => l !== "module" || !hasOneModule) });

export const VIEWS = [
  defineView("folders", "Folders", "Each file with its bytes in all sections", ["module", "path", "call", "section"]),
  defineView("sections", "Sections", "Each section, by folder and file", ["module", "section", "path", "call"]),
  defineView("scopes", "Scopes", "Namespaces and types", ["module", "scope", "call", "section"]),
  defineView("dependencies", "Dependencies", "Crates, Go modules and libraries", ["dependency", "module", page.hasFiles ? "path" : "scope", "call", "section"]),
  defineView("keepers", "Kept alive", "Each symbol holds what only it keeps alive", ["module", "keeper"]),
];

/** How the table lists what a search finds. */
export const FLAT_VIEW = defineView("", "", "", ["call", "module", "section"]);

/**
 * The view that has an id, if the report offers it, and otherwise the report's first.
 * @param {string | null | undefined} id @returns {View}
 */
export const viewById = (id) => VIEWS.find((view) => view.id === id && !page.missing[id]) ?? viewById(id === page.view ? "sections" : page.view);
