// The report's tables, unpacked. There may be millions of rows, so they stay columns of numbers.
import { page } from "./data.js";

/**
 * @typedef {import("./data.js").Column} Column
 * @typedef {import("./data.js").Level} Level
 */

/**
 * The shape of a tree or forest that is in preorder. The descendants of node n are those from n + 1 up to end[n].
 * @param {Column} column the depth of each node
 */
function linkNodes(column) {
  const depths = column ?? [];
  const parent = new Int32Array(depths.length);
  const end = new Int32Array(depths.length);
  const ancestors = [-1];
  for (let node = 0; node < depths.length; node++) {
    parent[node] = ancestors[depths[node]];
    ancestors[depths[node] + 1] = node;
    end[node] = node + 1;
  }
  for (let node = depths.length - 1; node >= 0; node--) {
    if (parent[node] >= 0) end[parent[node]] = Math.max(end[parent[node]], end[node]);
  }
  return { parent, end };
}

/**
 * The running sums of a column of differences.
 * @param {Column} differences
 */
function runningSums(differences) {
  const sums = new Int32Array(differences ?? []);
  for (let i = 1; i < sums.length; i++) sums[i] += sums[i - 1];
  return sums;
}

/** @param {Level} level */
function unpackOutline(level) {
  const table = page.tables.outlines[level];
  return { ...table, ...linkNodes(table.depth), nodeOfPiece: runningSums(page.tables.pieces.nodes[level]) };
}

export const outlines = {
  module: unpackOutline("module"),
  section: unpackOutline("section"),
  path: unpackOutline("path"),
  scope: unpackOutline("scope"),
  dependency: unpackOutline("dependency"),
  keeper: unpackOutline("keeper"),
};

function unpackCalls() {
  const { parent, end } = linkNodes(page.tables.calls.depth);
  const roots = [];
  for (let call = 0; call < end.length; call = end[call]) roots.push(call);
  return { parent, end, roots, name: page.tables.calls.name ?? [] };
}

/** The functions, which are the roots, and the calls that they inline. */
export const calls = unpackCalls();

/** @param {number} call a call, or -1 for none */
export const isFoldedCall = (call) => call >= 0 && calls.name[call] < 0;

/** The pieces, ordered by call. The rows of piece p are those from firstRow[p] up to firstRow[p + 1]. */
export const pieces = {
  call: runningSums(page.tables.pieces.call),
  tone: page.tables.pieces.tone ?? [],
  focuses: page.tables.pieces.focuses ?? [],
  bare: new Set(page.tables.pieces.bare),
  firstRow: runningSums([0].concat(page.tables.pieces.rows ?? [])),
};

export const allPieces = Array.from(pieces.call, (_, piece) => piece);

function unpackRowCalls() {
  const column = new Int32Array(page.tables.rows.call ?? []);
  for (const piece of allPieces) {
    let call = pieces.call[piece];
    for (let row = pieces.firstRow[piece]; row < pieces.firstRow[piece + 1]; row++) {
      call += column[row];
      column[row] = call;
    }
  }
  return column;
}

/** The rows. Those of a piece are ordered by call. */
export const rows = { call: unpackRowCalls(), terms: page.tables.rows.terms ?? [] };

/**
 * The column of one measure.
 * @param {import("./data.js").Measured} measured @param {number} measure
 */
export function sizesIn(measured, measure) {
  const column = new Float64Array(measured[0].sizes ?? []);
  const { skip = [], sizes } = measured[measure];
  let at = -1;
  for (let i = 0; sizes && i < skip.length; i++) {
    at += skip[i] + 1;
    column[at] = sizes[i];
  }
  return column;
}

/**
 * The first index from lo up to hi at which a sorted column has at least a value, or else hi.
 * @param {ArrayLike<number>} column @param {number} value
 */
export function firstAtLeast(column, value, lo = 0, hi = column.length) {
  while (lo < hi) {
    const middle = (lo + hi) >>> 1;
    if (column[middle] < value) lo = middle + 1;
    else hi = middle;
  }
  return lo;
}

/**
 * The first row of a piece that is in a call or in a later one.
 * @param {number} piece @param {number} call
 */
export const firstRowFrom = (piece, call) => firstAtLeast(rows.call, call, pieces.firstRow[piece], pieces.firstRow[piece + 1]);

/**
 * The pieces of a function.
 * @param {number} root its call
 */
export const piecesOfCall = (root) => allPieces.slice(firstAtLeast(pieces.call, root), firstAtLeast(pieces.call, root + 1));

/**
 * The pieces that are in a node of an outline, or below it.
 * @param {Level} level @param {number} node @param {number[]} among
 */
export function piecesOfNode(level, node, among = allPieces) {
  const { nodeOfPiece, end } = outlines[level];
  return among.filter((piece) => nodeOfPiece[piece] >= node && nodeOfPiece[piece] < end[node]);
}
