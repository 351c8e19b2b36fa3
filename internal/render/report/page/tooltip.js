// The box that follows the pointer or the keyboard's choice.
import { byId, make } from "./dom.js";
import { isDiff, placeOf, whole } from "./model.js";
import { changeClass, changeText, countText, growthText, shareText, sizeText } from "./text.js";

const tooltip = byId("tooltip");

/** @param {HTMLElement[]} lines @param {number} x @param {number} y */
export function showTooltip(lines, x, y) {
  tooltip.replaceChildren(...lines);
  tooltip.hidden = false;
  const { offsetWidth: w, offsetHeight: h } = tooltip;
  tooltip.style.left = `${Math.max(4, x + 16 + w < innerWidth - 16 ? x + 16 : x - 12 - w)}px`;
  tooltip.style.top = `${Math.max(4, y + 16 + h < innerHeight ? y + 16 : y - 12 - h)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

/** @param {import("./model.js").Item} item */
export function describe(item) {
  const share = shareText(item.size, whole.size);
  const exact = item.size < 1000 ? "" : ` · ${countText(item.size)} bytes`;
  const lines = [
    make("b", "", item.name),
    make("p", "", make("strong", "", sizeText(item.size)), `${exact} · ${share} of all`),
  ];
  if (isDiff) {
    const delta = item.size - item.old;
    const change = `${changeText(delta)} (${growthText(item.old, item.size)}), from ${sizeText(item.old)}`;
    lines.push(make("p", changeClass(delta), delta ? change : "The same size as before"));
  }
  if (item.kind === "inlined") lines.push(make("p", "muted", `Inlined${item.file && ` from ${item.file}`}`));
  else if (item.file) lines.push(make("p", "muted", item.file));
  if (item.kind === "folded") lines.push(make("p", "muted", "Parts too small for this report"));
  return [...lines, make("p", "muted", placeOf(item))];
}
