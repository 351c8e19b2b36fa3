// The figures at the top of the page, and the notes below the map.
import { legend } from "./colors.js";
import { isDiff, page } from "./data.js";
import { byId, make } from "./dom.js";
import { allPieces } from "./tables.js";
import { wholeTally } from "./tally.js";
import { changeClass, changeText, countText, growthText, sizeText } from "./text.js";

/** Draws what never changes. */
export function drawFrame() {
  byId("facts").textContent = page.facts.join("  ·  ");
  byId("charted").textContent = page.measures[0].phrase;
  byId("legend").append(...legend());
  const notes = [page.note];
  if (page.hidesRoot) notes.push("A search does not see the folders above the project's own.");
  if (page.tables.calls.movedFrom) notes.push("In the map and the table, a function that moved counts under its new file in both builds.");
  byId("note").textContent = notes.join(" ").trim();
}

/** @param {string} label @param {number} bytes @param {string} text @param {string} [style] */
function headFigure(label, bytes, text, style) {
  return make("div", "", make("dt", "", label), Object.assign(make("dd", style, text), { title: `${countText(bytes)} bytes` }));
}

/**
 * Draws the size of everything.
 * @param {number} measure
 */
export function drawFigures(measure) {
  const { size, old } = wholeTally(measure).sum(allPieces);
  const { phrase } = page.measures[measure];
  if (!isDiff) return byId("figures").replaceChildren(headFigure(phrase, size, sizeText(size)));
  const delta = size - old;
  byId("figures").replaceChildren(
    headFigure(page.base, old, sizeText(old), "muted"),
    headFigure(`after, ${phrase}`, size, sizeText(size)),
    headFigure("change", delta, changeText(delta) + (delta ? ` (${growthText(old, size)})` : ""), changeClass(delta)),
  );
}
