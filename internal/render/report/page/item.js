// The boxes of a view. An item has some pieces, and divides them among its children when those are first needed.
import { fileOfName, nameOf } from "./names.js";
import { allPieces, calls, firstRowFrom, isFoldedCall, outlines, pieces } from "./tables.js";
import { counting, wholeTally } from "./tally.js";
import { briefName } from "./text.js";
import { hasOneModule } from "./views.js";

/**
 * @typedef {import("./views.js").View} View
 * @typedef {import("./tally.js").Tally} Tally
 */

/** The key of a child is its node times this, plus the index of its layer. */
const MAX_LAYERS = 8;
const NO_CHILD = -1;
const FOLDED_CHILD = -2;

export class Item {
  /** @type {Item[] | undefined} */
  #children;
  /** @type {Tally | undefined} What #bytes and #churn were counted with. */
  #tally;
  #bytes = { size: 0, old: 0 };
  /** @type {number | undefined} */
  #churn;

  /**
   * @param {View} view @param {Item | undefined} parent @param {number[]} pieces in order
   * @param {number} stage an index into the view's layers; -1 for the top, and for folded bytes
   * @param {number} node of the layer's outline, or a call
   */
  constructor(view, parent, pieces, stage = -1, node = 0) {
    this.view = view;
    this.parent = parent;
    this.pieces = pieces;
    this.stage = stage;
    this.node = node;
    this.layer = stage < 0 ? undefined : view.layers[stage];
    if (this.layer === "call") {
      this.nameID = calls.name[node];
      this.kind = calls.parent[node] < 0 ? "function" : "inlined";
    } else if (this.layer) {
      this.nameID = outlines[this.layer].name[node];
      this.kind = outlines[this.layer].kind[node];
    } else {
      this.nameID = parent ? -1 : outlines.module.name[Number(hasOneModule)];
      this.kind = outlines.module.kind[Number(hasOneModule)];
    }
    if (this.nameID < 0) this.kind = "folded";
  }

  get name() {
    return this.nameID < 0 ? "[other]" : nameOf(this.nameID);
  }

  /** The file of a function, or "". */
  get file() {
    return fileOfName(this.nameID);
  }

  /** The children, in no particular order. Some may have no bytes that count at the moment. */
  get children() {
    this.#children ??= this.#findChildren();
    return this.#children;
  }

  get hasChildren() {
    return this.children.length > 0;
  }

  #findChildren() {
    const isPlainFile = this.kind === "module" && outlines.section.nodeOfPiece[this.pieces[0]] === 0;
    if (this.kind === "folded" || isPlainFile) return [];
    if (this.layer === "call") return this.#inlinedCalls();
    /** @type {Map<number, number[]>} */
    const groups = new Map();
    for (const piece of this.pieces) {
      const key = this.#childKey(piece);
      const group = groups.get(key);
      if (group) group.push(piece);
      else if (key !== NO_CHILD) groups.set(key, [piece]);
    }
    return Array.from(groups, ([key, group]) =>
      key === FOLDED_CHILD ? new Item(this.view, this, group) : new Item(this.view, this, group, key % MAX_LAYERS, Math.floor(key / MAX_LAYERS)),
    );
  }

  /** @param {number} piece */
  #childKey(piece) {
    if (this.kind === "section" && pieces.bare.has(piece)) return NO_CHILD;
    const { layers } = this.view;
    for (let stage = Math.max(0, this.stage); stage < layers.length; stage++) {
      const layer = layers[stage];
      if (layer === "call") {
        const call = pieces.call[piece];
        if (call < 0) continue;
        return isFoldedCall(call) ? FOLDED_CHILD : call * MAX_LAYERS + stage;
      }
      const { parent, name, kind, nodeOfPiece } = outlines[layer];
      const above = stage === this.stage ? this.node : 0;
      let node = nodeOfPiece[piece];
      if (node === above) continue;
      while (parent[node] !== above) node = parent[node];
      // Several layers have a node such as "[padding]", which need not hold itself.
      if (name[node] === this.nameID && kind[node] === "unnamed") continue;
      return kind[node] === "folded" ? FOLDED_CHILD : node * MAX_LAYERS + stage;
    }
    return NO_CHILD;
  }

  #inlinedCalls() {
    const found = [];
    for (let call = this.node + 1; call < calls.end[this.node]; call = calls.end[call]) {
      const some = this.pieces.filter((piece) => firstRowFrom(piece, call) < firstRowFrom(piece, calls.end[call]));
      if (some.length > 0) found.push(new Item(this.view, this, some, this.stage, call));
    }
    return found;
  }

  /** The call that has all of the item's bytes, if its pieces have others too, and otherwise -1. */
  get innerCall() {
    return this.layer === "call" && this.kind !== "function" ? this.node : -1;
  }

  /** @param {Tally} tally */
  sum(tally) {
    return tally.sum(this.pieces, this.innerCall);
  }

  #count() {
    if (this.#tally !== counting.shown) {
      this.#tally = counting.shown;
      this.#bytes = this.sum(counting.shown);
      this.#churn = undefined;
    }
    return this.#bytes;
  }

  get size() {
    return this.#count().size;
  }

  get old() {
    return this.#count().old;
  }

  get delta() {
    return this.size - this.old;
  }

  get churn() {
    const { delta } = this;
    this.#churn ??= this.layer === "call" ? Math.abs(delta) : counting.shown.churn(this.pieces);
    return this.#churn;
  }

  /** The part of size that is in no child. */
  get self() {
    return this.children.reduce((rest, child) => rest - child.size, this.size);
  }

  /** The bytes without regard to any search or focus. */
  get whole() {
    const tally = wholeTally(counting.measure);
    return tally === counting.shown ? this.#count() : this.sum(tally);
  }

  /** Whether all of the item's bytes count. */
  get isWhole() {
    const { size, old } = this.whole;
    return size === this.size && old === this.old;
  }

  /** The item's area in the treemap. */
  get weight() {
    return counting.byChange ? this.churn : this.size;
  }
}

/** @type {Map<View, Item>} */
const tops = new Map();

/**
 * The item that holds everything.
 * @param {View} view
 */
export function topOf(view) {
  const top = tops.get(view) ?? new Item(view, undefined, allPieces);
  tops.set(view, top);
  return top;
}

/**
 * Whether an item is bytes without an owner, or folded bytes.
 * @param {Item} item
 */
export const isRemainder = (item) => item.kind === "unnamed" || item.kind === "folded";

/** @param {Item} item */
export const isFunction = (item) => item.kind === "function" || item.kind === "inlined";

/** @param {Item} item */
export const isGroup = (item) => !isFunction(item) && !isRemainder(item);

/** @param {Item} item */
export const labelOf = (item) => (isFunction(item) ? briefName(item.name) : item.name);

/**
 * The items from the top down to the given one.
 * @param {Item} item @returns {Item[]}
 */
export const pathTo = (item) => (item.parent ? [...pathTo(item.parent), item] : [item]);

/**
 * The ancestors of an item, as text.
 * @param {Item} item
 */
export const placeOf = (item) => pathTo(item).slice(1, -1).map(labelOf).join(" › ");
