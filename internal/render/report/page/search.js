// The search. It takes the bytes that have a matching function or file in their
// stack, as the command line's --include does.
import { page } from "./data.js";
import { namesContaining } from "./names.js";
import { allPieces, calls, outlines, pieces, rows } from "./tables.js";

/**
 * @typedef {object} Found
 * @property {Uint8Array} marks 1 for each row that matches
 * @property {boolean} byPlace whether no function or file matches, so that the names of sections and the like were tried
 */

/** @param {string} query @returns {Found} */
export function search(query) {
  const matching = namesContaining(query);
  const { file } = page.tables.names;
  const marks = markStacks(matching.map((matches, name) => (file[name] < 0 ? matches : matches | matching[file[name]])));
  if (marks.includes(1)) return { marks, byPlace: false };
  const places = markPlaces(matching);
  return { marks: places, byPlace: places.includes(1) };
}

// These are the bits of what is known about a list of terms.
const MATCHES = 1;
const IS_COMPLETE = 2; // so the names of the row's calls don't count

/**
 * Marks the rows that have a matching name among their calls or their terms.
 * @param {Uint8Array} matching 1 for each name that matches, or whose file does
 */
function markStacks(matching) {
  const inCall = new Uint8Array(calls.name.length);
  for (let call = 0; call < inCall.length; ) {
    const name = calls.name[call];
    const next = name >= 0 && matching[name] ? calls.end[call] : call;
    if (next > call) inCall.fill(MATCHES, call, next);
    call = Math.max(next, call + 1);
  }

  const termNames = page.tables.terms.name ?? [];
  const nextTerms = page.tables.terms.next ?? [];
  const lists = new Uint8Array(termNames.length);
  for (let term = 0; term < lists.length; term++) {
    const own = termNames[term] < 0 ? IS_COMPLETE : matching[termNames[term]];
    lists[term] = nextTerms[term] < 0 ? own : own | lists[nextTerms[term]];
  }

  const marks = new Uint8Array(rows.call.length);
  for (let row = 0; row < marks.length; row++) {
    const list = rows.terms[row] < 0 ? 0 : lists[rows.terms[row]];
    marks[row] = list === 0 && rows.call[row] >= 0 ? inCall[rows.call[row]] : list & MATCHES;
  }
  return marks;
}

/**
 * Marks the rows of the modules, sections, dependencies and groups such as "[padding]" that match.
 * @param {Uint8Array} matching
 */
function markPlaces(matching) {
  const marks = new Uint8Array(rows.call.length);
  for (const { name, kind, end, nodeOfPiece } of Object.values(outlines)) {
    const inNode = new Uint8Array(name.length);
    for (let node = 1; node < name.length; node++) {
      if (matching[name[node]] && kind[node] !== "function") inNode.fill(1, node, end[node]);
    }
    markPieces(marks, (piece) => inNode[nodeOfPiece[piece]] === 1);
  }
  return marks;
}

/**
 * Sets the marks of the rows of the pieces that pass a test.
 * @param {Uint8Array} marks @param {(piece: number) => boolean} test
 */
export function markPieces(marks, test) {
  for (const piece of allPieces) {
    if (test(piece)) marks.fill(1, pieces.firstRow[piece], pieces.firstRow[piece + 1]);
  }
  return marks;
}
