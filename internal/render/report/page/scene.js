// From what the user has chosen to what the map and the table show.
import { page } from "./data.js";
import { Item } from "./item.js";
import { markPieces, search } from "./search.js";
import { calls, firstRowFrom, isFoldedCall, pieces, rows } from "./tables.js";
import { counting, wholeTally } from "./tally.js";
import { FLAT_VIEW } from "./views.js";

/**
 * @typedef {object} State
 * @property {Item} root the item that is zoomed to, which also has the view
 * @property {Item | undefined} selected the item that the panel describes; it is root or below it
 * @property {number} measure an index into the page's measures
 * @property {string} query the text that is searched for, or ""
 * @property {string} focus the name of the set of bytes that a link of the overview has narrowed the map to, or ""
 * @property {boolean} byChange whether area shows change instead of size
 * @property {number} release the one whose changes are listed
 *
 * @typedef {object} Scene
 * @property {Item} root
 * @property {string} query
 * @property {boolean} byChange
 * @property {Item | undefined} hits during a search or a focus, an item whose children are the functions of root that have bytes left
 * @property {boolean} byPlace whether the search has matched sections or the like, for lack of functions
 * @property {boolean} isLowerBound whether root has folded bytes that could not be searched
 */

/** The latest filter, which is kept because zooming does not change it. */
let filter = { key: "", marks: /** @type {Uint8Array | undefined} */ (undefined), byPlace: false };

/** @param {string} query @param {string} focus */
function marksOf(query, focus) {
  const found = query ? search(query) : undefined;
  if (!focus) return { marks: found?.marks, byPlace: found?.byPlace ?? false };
  const bit = page.overview?.focuses?.indexOf(focus) ?? 0;
  const marks = markPieces(new Uint8Array(rows.call.length), (piece) => ((pieces.focuses[piece] >>> bit) & 1) === 1);
  return { marks: found ? marks.map((mark, row) => mark & found.marks[row]) : marks, byPlace: found?.byPlace ?? false };
}

/**
 * Chooses which bytes count, and returns the scene.
 * @param {State} state @returns {Scene}
 */
export function setScene({ root, measure, query: text, focus, byChange }) {
  const query = text.trim();
  const key = JSON.stringify([measure, query, focus]);
  if (key !== filter.key) {
    filter = { key, ...marksOf(query, focus) };
    counting.measure = measure;
    counting.shown = filter.marks ? wholeTally(measure).narrowed(filter.marks) : wholeTally(measure);
  }
  counting.byChange = byChange;

  const { marks, byPlace } = filter;
  if (!marks) return { root, query, byChange, hits: undefined, byPlace, isLowerBound: false };
  const left = root.pieces.filter((piece) => counting.shown.hasBytes(pieces.firstRow[piece], pieces.firstRow[piece + 1]));
  const hits = root.layer === "call" ? root : new Item(FLAT_VIEW, undefined, left);
  return { root, query, byChange, hits, byPlace, isLowerBound: query !== "" && !byPlace && hasUnsearchedBytes(root, marks) };
}

/** @param {Item} item @param {Uint8Array} marks */
function hasUnsearchedBytes({ pieces: some, innerCall }, marks) {
  if (page.note === "") return false;
  const whole = wholeTally(counting.measure);
  return some.some((piece) => {
    const end = innerCall < 0 ? pieces.firstRow[piece + 1] : firstRowFrom(piece, calls.end[innerCall]);
    for (let row = firstRowFrom(piece, innerCall); row < end; row++) {
      if (!marks[row] && isFoldedCall(rows.call[row]) && whole.hasBytes(row, row + 1)) return true;
    }
    return false;
  });
}
