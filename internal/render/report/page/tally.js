// Adds up rows. Every size in the map, the table and the panel comes from here.
import { page } from "./data.js";
import { calls, firstRowFrom, isFoldedCall, outlines, pieces, sizesIn } from "./tables.js";

/** @typedef {{size: number, old: number}} Bytes Unless the report is a diff, old is the same as size. */

/** The sizes of some rows in one measure. */
export class Tally {
  /** Each array has, for each row, the sum of the rows before it. @param {Float64Array} size @param {Float64Array} old */
  constructor(size, old) {
    this.size = size;
    this.old = old;
  }

  /**
   * A tally in which only some rows count.
   * @param {Uint8Array} marks
   */
  narrowed(marks) {
    const size = markedSums(this.size, marks);
    return new Tally(size, this.old === this.size ? size : markedSums(this.old, marks));
  }

  /**
   * @param {number[]} some pieces
   * @param {number} call if given, only the bytes of this call count, with those that it inlines
   * @returns {Bytes}
   */
  sum(some, call = -1) {
    let size = 0;
    let old = 0;
    for (let i = 0; i < some.length; i++) {
      const piece = some[i];
      const lo = call < 0 ? pieces.firstRow[piece] : firstRowFrom(piece, call);
      const hi = call < 0 ? pieces.firstRow[piece + 1] : firstRowFrom(piece, calls.end[call]);
      size += this.size[hi] - this.size[lo];
      old += this.old[hi] - this.old[lo];
    }
    return { size, old };
  }

  /** @param {number} lo @param {number} hi @returns {boolean} whether the rows from lo up to hi have bytes in either build */
  hasBytes(lo, hi) {
    return this.size[hi] > this.size[lo] || this.old[hi] > this.old[lo];
  }

  /**
   * How much the functions of some pieces grew, plus how much they shrank.
   * @param {number[]} some
   */
  churn(some) {
    let churn = 0;
    let delta = 0;
    some.forEach((piece, i) => {
      const lo = pieces.firstRow[piece];
      const hi = pieces.firstRow[piece + 1];
      delta += this.size[hi] - this.size[lo] - (this.old[hi] - this.old[lo]);
      if (i + 1 < some.length && haveOneOwner(piece, some[i + 1])) return;
      churn += Math.abs(delta);
      delta = 0;
    });
    return churn;
  }
}

/** @param {Float64Array} values */
function sumsBefore(values) {
  const sums = new Float64Array(values.length + 1);
  for (let i = 0; i < values.length; i++) sums[i + 1] = sums[i] + values[i];
  return sums;
}

/** @param {Float64Array} all the result of sumsBefore @param {Uint8Array} marks */
function markedSums(all, marks) {
  const sums = new Float64Array(all.length);
  for (let i = 0; i < marks.length; i++) sums[i + 1] = sums[i] + marks[i] * (all[i + 1] - all[i]);
  return sums;
}

const PLACES = [outlines.module, outlines.section, outlines.path];

/**
 * Whether two pieces have the same function or, if they have none, the same place.
 * @param {number} a @param {number} b
 */
function haveOneOwner(a, b) {
  const call = pieces.call[a];
  if (call !== pieces.call[b]) return false;
  return (call >= 0 && !isFoldedCall(call)) || PLACES.every(({ nodeOfPiece }) => nodeOfPiece[a] === nodeOfPiece[b]);
}

/** @type {Tally[]} */
const wholeTallies = [];

/**
 * The tally of all rows.
 * @param {number} measure
 */
export function wholeTally(measure) {
  if (!wholeTallies[measure]) {
    const { size, old } = page.tables.rows;
    const sums = sumsBefore(sizesIn(size, measure));
    wholeTallies[measure] = new Tally(sums, old ? sumsBefore(sizesIn(old, measure)) : sums);
  }
  return wholeTallies[measure];
}

/** What the sizes of items count. setScene chooses it. */
export const counting = {
  measure: 0,
  /** The rows that a search or a focus leaves. */
  shown: wholeTally(0),
  /** Whether area shows change instead of size. */
  byChange: false,
};
