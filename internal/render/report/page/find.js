// Finds the box that a link, or an item of another view, stands for.
import { pathTo, topOf } from "./item.js";
import { fileOfName, nameOf, namesContaining } from "./names.js";
import { calls, firstAtLeast, firstRowFrom, outlines, piecesOfCall, piecesOfNode } from "./tables.js";
import { counting, wholeTally } from "./tally.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {import("./views.js").View} View
 * @typedef {import("./data.js").Level} Level
 */

/**
 * The piece with the most bytes in either build.
 * @param {number[]} some
 */
function largestPiece(some) {
  let best = { piece: some[0], bytes: 0 };
  for (const piece of some) {
    const { size, old } = wholeTally(counting.measure).sum([piece]);
    if (Math.max(size, old) > best.bytes) best = { piece, bytes: Math.max(size, old) };
  }
  return best.piece;
}

/**
 * Follows a piece down from an item, until it comes to an item that passes a test or can go no further.
 * @param {Item} from @param {number} piece @param {(item: Item) => boolean} isGoal
 * @param {number} call which way to go within a function
 */
function descend(from, piece, isGoal, call = -1) {
  /** @param {Item} child */
  const leadsOn = ({ pieces: some, innerCall }) =>
    some[firstAtLeast(some, piece)] === piece && (innerCall < 0 || (innerCall <= call && call < calls.end[innerCall]));
  let item = from;
  while (!isGoal(item)) {
    const child = item.children.find(leadsOn);
    if (!child) break;
    item = child;
  }
  return item;
}

/**
 * The box of a function or of an inlined call, below an item.
 * @param {Item} from @param {number} call @param {number[]} [some] the pieces of its function to choose from
 */
export function findCall(from, call, some = piecesOfCall(functionOf(call))) {
  const holders = some.filter((piece) => firstRowFrom(piece, call) < firstRowFrom(piece, calls.end[call]));
  return descend(from, largestPiece(holders), (item) => item.layer === "call" && item.node === call, call);
}

/**
 * The call of the function that a call is inlined into, or the call itself if it is a function.
 * @param {number} call @returns {number}
 */
export const functionOf = (call) => (calls.parent[call] < 0 ? call : functionOf(calls.parent[call]));

/**
 * The box below an item that best stands for an item of another view, which has some of its bytes.
 * @param {Item} from @param {Item} other
 */
export function findCounterpart(from, other) {
  if (other.layer === "call") return findCall(from, other.node, other.pieces);
  return descend(from, largestPiece(other.pieces), (item) => item.layer === other.layer && item.node === other.node);
}

/**
 * Where to start in another view: at the same module, if that view begins with modules.
 * @param {View} view @param {Item} item
 */
export function findModule(view, item) {
  const module = pathTo(item).findLast(({ layer }) => layer === "module");
  return module && view.layers[0] === "module" ? findCounterpart(topOf(view), module) : topOf(view);
}

/**
 * The largest function that has a name.
 * @param {Item} from @param {string} name @param {string} [file]
 */
export function findFunction(from, name, file) {
  const candidates = namesContaining(name);
  const some = calls.roots
    .filter((call) => candidates[calls.name[call]] && nameOf(calls.name[call]) === name && (!file || fileOfName(calls.name[call]) === file))
    .flatMap(piecesOfCall);
  if (some.length === 0) return undefined;
  return descend(from, largestPiece(some), (item) => item.layer === "call");
}

/**
 * The box of a node that has a path in an outline.
 * @param {Item} from @param {Level} level @param {string[]} path
 */
export function findNode(from, level, path) {
  const { name, end } = outlines[level];
  let node = 0;
  for (const step of path) {
    let child = node + 1;
    while (child < end[node] && nameOf(name[child]) !== step) child = end[child];
    if (child >= end[node]) return undefined;
    node = child;
  }
  return descend(from, largestPiece(piecesOfNode(level, node)), (item) => item.layer === level && item.node === node);
}

/** @param {string} path */
export const partsOfPath = (path) => path.split("/").filter(Boolean);
