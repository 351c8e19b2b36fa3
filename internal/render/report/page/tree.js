// The tree as columns. A report may have a million nodes, so they are plain numbers here.
import { isDiff, page } from "./data.js";

/**
 * @typedef {object} Totals The bytes of each node, including its descendants.
 * @property {Float64Array} size
 * @property {Float64Array} old the same as size, unless the report is a diff
 * @property {Float64Array} churn the bytes that were added or removed
 */

export const nodeCount = page.nodes.depth.length;

/** The parent of each node, or -1 for the root. */
export const parents = new Int32Array(nodeCount);

/** Nodes are in preorder, so the descendants of node n are those from n + 1 up to ends[n]. */
export const ends = new Int32Array(nodeCount);

function linkNodes() {
  const ancestors = [-1];
  for (let node = 0; node < nodeCount; node++) {
    const depth = page.nodes.depth[node];
    parents[node] = ancestors[depth];
    ancestors[depth + 1] = node;
    ends[node] = node + 1;
  }
  for (let node = nodeCount - 1; node > 0; node--) {
    ends[parents[node]] = Math.max(ends[parents[node]], ends[node]);
  }
}
linkNodes();

/**
 * Adds the own bytes of each node to its ancestors, in place.
 * @param {Float64Array} bytes
 */
export function addUp(bytes) {
  for (let node = nodeCount - 1; node > 0; node--) bytes[parents[node]] += bytes[node];
  return bytes;
}

/** @returns {Totals} */
function totalsOfAllBytes() {
  const size = addUp(new Float64Array(page.nodes.self));
  if (!isDiff) return { size, old: size, churn: new Float64Array(nodeCount) };
  return { size, old: addUp(new Float64Array(page.nodes.old ?? [])), churn: addUp(new Float64Array(page.nodes.churn ?? [])) };
}

export const allBytes = totalsOfAllBytes();

/** @param {number} node */
export const nameOf = (node) => page.names[page.nodes.name[node]];

/** @param {number} node */
export const kindOf = (node) => page.names[page.nodes.kind[node]];
