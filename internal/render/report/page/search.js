// The search. It takes the bytes that have a matching function or file in their
// stack, as the command line's --include does.
import { isDiff, page } from "./data.js";
import { addUp, ends, kindOf, nameOf, nodeCount, parents } from "./tree.js";

/**
 * @typedef {object} Found
 * @property {import("./tree.js").Totals} totals the bytes that match
 * @property {Uint8Array} whole 1 for each node that matches, or has an ancestor that does
 * @property {Uint8Array} partly 1 for each other node of whose own bytes some match
 */

/** @param {string} text */
const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** @param {string} query */
export const patternOf = (query) => new RegExp(escapeRegExp(query), "i");

/**
 * The command that gives the exact result of a search, even for what this report has folded.
 * @param {string} query
 */
export function exactCommand(query) {
  const expression = `(?i)${escapeRegExp(query)}`.replaceAll("'", "'\\''");
  return `binsize-query ${isDiff ? "diff" : "top"} --include '${expression}'`;
}

/**
 * The path of a folder or file below its section.
 * @param {number} node @returns {string}
 */
function branchOf(node) {
  const name = nameOf(node) + (kindOf(node) === "folder" ? "/" : "");
  return kindOf(parents[node]) === "folder" ? branchOf(parents[node]) + name : name;
}

/**
 * @param {number} node @param {RegExp} pattern
 * @param {Uint8Array} names 1 for each of the page's names that matches
 */
function nodeMatches(node, pattern, names) {
  switch (kindOf(node)) {
    case "function":
    case "inlined":
    case "scope":
      return names[page.nodes.name[node]] === 1 || names[page.nodes.file[node]] === 1;
    case "folder":
    case "file":
      return pattern.test(branchOf(node));
    default:
      // A search for "data" is not meant to take all of ".rodata".
      return nameOf(node).search(pattern) === 0;
  }
}

/**
 * Searches the nodes below top.
 * @param {string} query @param {number} top @returns {Found}
 */
export function search(query, top) {
  const pattern = patternOf(query);
  const names = Uint8Array.from(page.names, (name) => Number(pattern.test(name)));
  const whole = new Uint8Array(nodeCount);
  for (let node = top + 1; node < nodeCount; node++) {
    if (whole[node] === 0 && nodeMatches(node, pattern, names)) whole.fill(1, node, ends[node]);
  }

  const { size, old, partly } = searchParts(names, whole);
  const churn = new Float64Array(nodeCount);
  const { nodes } = page;
  for (let node = 0; node < nodeCount; node++) {
    if (whole[node]) {
      size[node] = nodes.self[node];
      old[node] = nodes.old?.[node] ?? 0;
      churn[node] = nodes.churn?.[node] ?? 0;
    } else if (isDiff) {
      churn[node] = Math.abs(size[node] - old[node]);
    }
  }
  addUp(size);
  const totals = isDiff ? { size, old: addUp(old), churn: addUp(churn) } : { size, old: size, churn };
  return { totals, whole, partly };
}

/**
 * Finds the own bytes of each node that match by a name that is not in the tree, such as an alias.
 * @param {Uint8Array} names @param {Uint8Array} whole
 */
function searchParts(names, whole) {
  const { terms, parts } = page;
  const lists = new Uint8Array(terms.name.length);
  for (let i = 0; i < lists.length; i++) {
    lists[i] = names[terms.name[i]] || (terms.next[i] >= 0 ? lists[terms.next[i]] : 0);
  }
  const size = new Float64Array(nodeCount);
  const old = new Float64Array(nodeCount);
  const partly = new Uint8Array(nodeCount);
  let node = 0;
  for (let i = 0; i < parts.skip.length; i++) {
    node += parts.skip[i];
    if (whole[node] || !lists[parts.terms[i]]) continue;
    size[node] += parts.size[i];
    old[node] += parts.old?.[i] ?? 0;
    partly[node] = 1;
  }
  return { size, old, partly };
}
