// Colours, as hue, chroma and shade. style.css fits them to the theme.
import { isDiff, page } from "./data.js";
import { make } from "./dom.js";
import { isGroup, isRemainder } from "./item.js";
import { pieces } from "./tables.js";
import { wholeTally } from "./tally.js";
import { FLAT_VIEW } from "./views.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {{hue: number, chroma: number, shade: number}} Color
 */

/** The built-in categories, in the order of Go's package view. An item's tint adds up to span degrees to the hue. */
const TONES = [
  { name: "Other", hue: 200, span: 0, chroma: 0.04 },
  { name: "Code", hue: 292, span: -125, chroma: 0.105 },
  { name: "Data", hue: 52, span: 30, chroma: 0.115 },
  { name: "Metadata", hue: 340, span: 45, chroma: 0.07 },
  { name: "Debug info", hue: 125, span: 25, chroma: 0.075 },
  { name: "Padding", hue: 260, span: 0, chroma: 0.012 },
];

const [CODE, DATA, PADDING] = [1, 2, 5];

/** @type {Color} */
const GREY = { hue: 260, chroma: 0.012, shade: 0.3 };

/**
 * A distinct colour for each index, or grey for -1. Successive hues differ by the golden angle.
 * @param {number} index @returns {Color}
 */
export const seriesColor = (index) => (index < 0 ? GREY : { hue: (255 + index * 137.5) % 360, chroma: 0.11, shade: 0.6 });

/** @param {number} growth from -1 to 1 @returns {Color} */
function growthColor(growth) {
  if (growth === 0) return GREY;
  const strength = Math.abs(growth) ** 0.4; // so that a change of a few percent is visible
  return { hue: growth > 0 ? 32 : 250, chroma: 0.02 + 0.135 * strength, shade: 0.3 + 0.7 * strength };
}

/** @param {{size: number, delta: number}} bytes */
export const changeColor = ({ size, delta }) => growthColor(delta / Math.max(size, size - delta, 1));

/** @type {WeakMap<Item, number>} */
const knownTones = new WeakMap();

/** @param {Item} item */
function toneOf(item) {
  const tone = knownTones.get(item) ?? largestTone(item);
  knownTones.set(item, tone);
  return tone;
}

/**
 * The category that has most of an item's bytes in the first measure. Of the built-in ones, code and data
 * come before others, because a small function's symbol and unwind entries are larger than its code.
 * @param {Item} item
 */
function largestTone(item) {
  if (!page.categories && item.name === "[padding]") return PADDING;
  const { size } = wholeTally(0);
  // A piece that is in no category has the tone -1, and one that has bytes only in other measures counts as one byte.
  const shares = new Float64Array((page.categories ?? TONES).length + 1);
  for (const piece of item.pieces) shares[pieces.tone[piece] + 1] += size[pieces.firstRow[piece + 1]] - size[pieces.firstRow[piece]] || 1;
  const [code, data] = [shares[CODE + 1], shares[DATA + 1]];
  if (!page.categories && !isRemainder(item) && code + data > 0) return code >= data ? CODE : DATA;
  return item.pieces.length === 0 ? 0 : shares.indexOf(Math.max(...shares)) - 1;
}

/** @type {Map<Item, {start: number, width: number}>} */
let tints = new Map();

const ALL_TINTS = { start: 0, width: 1 };

/**
 * Spreads the range of hues over the item that is zoomed to.
 * @param {Item} root
 */
export function spreadTints(root) {
  tints = new Map([[root, ALL_TINTS]]);
}

/**
 * The part of the interval from 0 to 1 that varies an item's hue. Each section, and the item
 * that is zoomed to, divide that interval among their descendants by size, down to files.
 * @param {Item} item @returns {{start: number, width: number}}
 */
function tintOf(item) {
  const { parent } = item;
  const known = tints.get(item);
  if (known || !parent) return known ?? ALL_TINTS;

  const outer = parent.kind === "section" ? ALL_TINTS : tintOf(parent);
  const divides = outer.width > 0.5 || (isGroup(parent) && parent.kind !== "file");
  if (!divides || item.size === 0 || parent.view === FLAT_VIEW) return outer;
  let { start } = outer;
  for (const child of parent.children.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size)) {
    const width = (outer.width * child.size) / parent.size;
    tints.set(child, { start, width });
    start += width;
  }
  return tints.get(item) ?? ALL_TINTS;
}

/** @param {Item} item @returns {Color} */
export function colorOf(item) {
  if (isDiff) return changeColor(item);
  if (page.categories) return seriesColor(toneOf(item));
  const { hue, span, chroma } = TONES[toneOf(item)];
  const { start, width } = tintOf(item);
  return { hue: hue + span * (start + width / 2), chroma: isRemainder(item) ? chroma * 0.6 : chroma, shade: 0.6 };
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {Color} color
 */
export function paint(element, { hue, chroma, shade }) {
  element.style.setProperty("--h", hue.toFixed(1));
  element.style.setProperty("--c", chroma.toFixed(3));
  element.style.setProperty("--s", shade.toFixed(2));
  return element;
}

/** @param {Color} color */
export const swatch = (color) => paint(make("i", "swatch"), color);

/** @param {string} name @param {Color} color */
export const legendEntry = (name, color) => make("li", "", swatch(color), name);

/** The entries of the treemap's legend. */
export function legend() {
  if (isDiff) {
    const steps = { Removed: -1, Shrank: -0.2, Same: 0, Grew: 0.2, Added: 1 };
    return Object.entries(steps).map(([name, growth]) => legendEntry(name, growthColor(growth)));
  }
  if (page.categories) {
    return [...page.categories.map((name, i) => legendEntry(name, seriesColor(i))), legendEntry("[other]", GREY)];
  }
  const used = new Set(pieces.tone);
  return TONES.flatMap(({ name, hue, span, chroma }, i) =>
    used.has(i) ? [legendEntry(name, { hue: hue + span / 3, chroma, shade: 0.6 })] : [],
  );
}
