// The box that describes what the pointer or the keyboard is on.
import { isDiff } from "./data.js";
import { byId, make } from "./dom.js";
import { placeOf, topOf } from "./item.js";
import { changeClass, changeText, countText, growthText, shareText, sizeText } from "./text.js";

const tooltip = byId("tooltip");

/**
 * Where the tooltip starts along one axis: after the pointer if it fits there, and otherwise before.
 * @param {number} pointer @param {number} length of the tooltip @param {number} room in the window
 */
function tooltipStart(pointer, length, room) {
  const gap = 16;
  const start = pointer + gap + length < room - gap ? pointer + gap : pointer - gap - length;
  return Math.max(4, Math.min(start, room - length - 4));
}

/** @param {HTMLElement[]} lines @param {number} x @param {number} y */
export function showTooltip(lines, x, y) {
  tooltip.replaceChildren(...lines);
  tooltip.hidden = false;
  tooltip.style.left = `${tooltipStart(x, tooltip.offsetWidth, innerWidth)}px`;
  tooltip.style.top = `${tooltipStart(y, tooltip.offsetHeight, innerHeight)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

/**
 * The lines of an item's tooltip.
 * @param {import("./item.js").Item} item
 */
export function describe(item) {
  const details = item.size < 1000 ? [] : [`${countText(item.size)} bytes`];
  details.push(`${shareText(item.size, topOf(item.view).whole.size)} of all`);
  const lines = [
    make("b", "", item.name),
    make("p", "", make("strong", "", sizeText(item.size)), ` · ${details.join(" · ")}`),
  ];
  if (isDiff) {
    const change = `${changeText(item.delta)} (${growthText(item.old, item.size)}), from ${sizeText(item.old)}`;
    lines.push(make("p", changeClass(item.delta), item.delta ? change : "The same size as before"));
  }
  if (!item.isWhole) lines.push(make("p", "muted", `Only what matches, of ${sizeText(item.whole.size)}`));
  if (item.kind === "inlined") lines.push(make("p", "muted", item.file ? `Inlined from ${item.file}` : "Inlined"));
  else if (item.file) lines.push(make("p", "muted", item.file));
  if (item.kind === "folded") lines.push(make("p", "muted", "Parts too small for this report"));
  return [...lines, make("p", "muted", placeOf(item))];
}
