// What the report knows about the function, file or group that an item is a box of.
import { page } from "./data.js";
import { functionOf, partsOfPath } from "./find.js";
import { nameOf } from "./names.js";
import { calls, firstAtLeast, outlines, pieces, piecesOfCall, piecesOfNode, sizesIn } from "./tables.js";
import { counting, wholeTally } from "./tally.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {import("./tally.js").Bytes} Bytes
 *
 * @typedef {object} Subject
 * @property {number[]} pieces
 * @property {number} call its function or inlined call, or -1
 */

/**
 * A box may have only a part of a function or file, such as the part in one section. Its subject is the whole.
 * @param {Item} item @returns {Subject}
 */
export function subjectOf(item) {
  const { layer, node, kind } = item;
  if (kind === "folded") return { pieces: item.pieces, call: item.innerCall };
  if (layer === "call") return { pieces: piecesOfCall(functionOf(node)), call: node };
  if (layer === "keeper" && kind === "function") {
    const own = item.pieces.find((piece) => calls.name[pieces.call[piece]] === item.nameID);
    if (own !== undefined) return { pieces: piecesOfCall(pieces.call[own]), call: pieces.call[own] };
  }
  if (layer === "path" && kind !== "unnamed") {
    const inModule = piecesOfNode("module", outlines.module.nodeOfPiece[item.pieces[0]]);
    return { pieces: piecesOfNode(layer, node, inModule), call: -1 };
  }
  return { pieces: item.pieces, call: -1 };
}

/** @param {Subject} subject @param {number} measure */
export const bytesOf = (subject, measure = counting.measure) => wholeTally(measure).sum(subject.pieces, subject.call);

/**
 * Leaves out what has no bytes, and puts the largest first.
 * @template {Bytes} T @param {T[]} list
 */
const largestFirst = (list) => list.filter(({ size, old }) => size + old > 0).sort((a, b) => b.size - a.size || b.old - a.old);

/** @param {Subject} subject */
export function sectionsOf({ pieces: some, call }) {
  const { name, nodeOfPiece } = outlines.section;
  const groups = Map.groupBy(some, (piece) => nodeOfPiece[piece]);
  groups.delete(0); // the plain files of a package
  return largestFirst(Array.from(groups, ([node, group]) => ({ name: nameOf(name[node]), ...bytesOf({ pieces: group, call }) })));
}

/**
 * The functions that have inlined copies of a name. Each comes with its largest copy.
 * @param {number} name
 */
export function inlinersOf(name) {
  /** @type {number[]} */
  const copies = [];
  for (let call = calls.name.indexOf(name); call >= 0; ) {
    const isCopy = calls.parent[call] >= 0;
    if (isCopy) copies.push(call);
    call = calls.name.indexOf(name, isCopy ? calls.end[call] : call + 1); // a copy within a copy counts once
  }
  const inliners = Array.from(Map.groupBy(copies, functionOf), ([root, group]) => {
    const some = piecesOfCall(root);
    const sized = largestFirst(group.map((call) => ({ call, ...bytesOf({ pieces: some, call }) })));
    return { name: nameOf(calls.name[root]), call: sized[0]?.call, ...sumOfBytes(sized) };
  });
  return largestFirst(inliners);
}

/** @param {Bytes[]} list @returns {Bytes} */
export const sumOfBytes = (list) => list.reduce((sum, { size, old }) => ({ size: sum.size + size, old: sum.old + old }), { size: 0, old: 0 });

/**
 * The index of a function in the columns that have a value for each.
 * @param {number} root
 */
const functionIndex = (root) => firstAtLeast(calls.roots, root);

/**
 * The file that a function had in the base if that is another, or else "".
 * @param {number} call
 */
export function movedFrom(call) {
  const file = calls.parent[call] < 0 ? page.tables.calls.movedFrom?.[functionIndex(call)] : undefined;
  return nameOf(file ?? -1);
}

/**
 * The functions that moved into a file or folder, and those that moved out of it, each with its old size.
 * @param {Subject} subject @param {string[]} path of the file or folder
 */
export function movesOf(subject, path) {
  const moduleOf = outlines.module.nodeOfPiece;
  const here = new Set(subject.pieces.map((piece) => pieces.call[piece]));
  const moved = calls.roots.filter(movedFrom).flatMap((call) => {
    const from = partsOfPath(movedFrom(call));
    const wasHere = path.every((step, i) => step === from[i]);
    const some = piecesOfCall(call);
    if (wasHere === here.has(call) || moduleOf[some[0]] !== moduleOf[subject.pieces[0]]) return [];
    const { old } = bytesOf({ pieces: some, call });
    return [{ name: nameOf(calls.name[call]), call, wasHere, size: old, old }];
  });
  return { arrived: largestFirst(moved.filter(({ wasHere }) => !wasHere)), left: largestFirst(moved.filter(({ wasHere }) => wasHere)) };
}

/**
 * A shortest path from a root to a function. It is empty if there is no graph.
 * @param {number} root the function's call
 */
export function routeTo(root) {
  const { name, from, kind } = page.tables.steps;
  const route = [];
  for (let step = page.tables.calls.step?.[functionIndex(root)] ?? -1; name && from && kind && step >= 0; step = from[step]) {
    route.push({ name: name[step], kind: kind[step] });
  }
  return route.reverse();
}

/**
 * The retained size of a function, file or dependency, or 0 if it is not known.
 * @param {Item} item @param {Subject} subject
 */
export function retainedBy({ layer, node }, subject) {
  if (subject.call >= 0) {
    const { retained } = page.tables.calls;
    return retained && calls.parent[subject.call] < 0 ? sizesIn(retained, counting.measure)[functionIndex(subject.call)] : 0;
  }
  if (layer !== "path" && layer !== "dependency") return 0;
  const { retained } = outlines[layer];
  // The column counts a file in all modules, but the subject is the file in one.
  return retained && piecesOfNode(layer, node).length === subject.pieces.length ? sizesIn(retained, counting.measure)[node] : 0;
}
