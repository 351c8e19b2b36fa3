// The treemap: nested boxes, as deep as there is room for.
import { colorOf, paint } from "./colors.js";
import { byId, make, onResize } from "./dom.js";
import { isDiff, isGroup, isRest, labelOf } from "./model.js";
import { squarify } from "./squarify.js";
import { changeText, countText, sizeText } from "./text.js";
import { describe, hideTooltip, showTooltip } from "./tooltip.js";

/**
 * @typedef {import("./model.js").Item} Item
 * @typedef {import("./model.js").View} View
 * @typedef {import("./squarify.js").Box} Box
 * @typedef {{item: Item, box: Box, element: HTMLElement, crowd: number}} Cell
 * A cell with a crowd stands for that many children of its item, which are too small to draw.
 */

const HEADER = 18; // pixels above a group's children
const INSET = 2;
const LEAST_AREA = 90;
const LETTER = 6.6; // about how wide one is

export class Treemap {
  element = byId("map");
  /** @type {Map<EventTarget | null, Cell>} */
  cells = new Map();
  /** @type {Cell[]} What the arrows move among. */
  outermost = [];
  /** @type {Cell | undefined} */
  chosen;
  /** @type {View | undefined} */
  view;

  /** @param {(item: Item) => void} zoom */
  constructor(zoom) {
    /** @param {Cell | undefined} cell */
    this.open = (cell) => {
      // A leaf opens in its parent, among its siblings.
      const item = cell?.item.children.length === 0 ? cell.item.parent : cell?.item;
      if (item) zoom(item);
    };
    this.element.addEventListener("click", (event) => this.open(this.cells.get(event.target)));
    this.element.addEventListener("pointermove", (event) => this.tell(this.cells.get(event.target), event.x, event.y));
    this.element.addEventListener("pointerleave", hideTooltip);
    this.element.addEventListener("blur", hideTooltip);
    this.element.addEventListener("keydown", (event) => this.key(event));
    onResize(this.element, () => this.view && this.draw(this.view));
  }

  /** @param {View} view */
  draw(view) {
    const previous = this.view?.root;
    const from = [...this.cells.values()].find((cell) => cell.item === view.root && view.root !== previous)?.box;
    [this.view, this.outermost] = [view, []];
    this.cells.clear();
    hideTooltip();
    if (view.root.weight === 0) {
      const why = view.hits?.length === 0 ? "No name matches." : view.byChange ? "Nothing changed." : "There are no bytes here.";
      this.element.replaceChildren(make("p", "", why));
      this.choose(undefined);
      return;
    }
    const { clientWidth: w, clientHeight: h } = this.element;
    const box = { x: 0, y: 0, w: w + 1, h: h + 1 };
    this.place(view.root, box, 0, this.divide(view.root, box).length > 0 ? "children" : "item");
    const layer = make("div", "", ...[...this.cells.values()].map((cell) => cell.element));
    this.element.replaceChildren(layer);
    this.choose(this.outermost.find((cell) => cell.item === previous) ?? this.outermost[0]);
    if (from && !matchMedia("(prefers-reduced-motion)").matches) {
      const start = `translate(${from.x}px, ${from.y}px) scale(${from.w / w}, ${from.h / h})`;
      layer.animate({ transform: [start, "none"] }, { duration: 180, easing: "ease-out" });
    }
  }

  /**
   * Lays out the children that are large enough, then the others as one. What
   * is left over stands for the item's own bytes.
   * @param {Item} item @param {Box} box
   */
  divide(item, box) {
    const least = (item.weight * LEAST_AREA) / (box.w * box.h);
    const shown = item.children.filter((child) => child.weight >= least).sort((a, b) => b.weight - a.weight);
    if (shown.length === 0) return [];
    const small = item.children.filter((child) => child.weight > 0 && child.weight < least);
    const parts = shown.map((child) => ({ item: child, weight: child.weight, crowd: 0 }));
    parts.push({ item, weight: small.reduce((sum, child) => sum + child.weight, 0), crowd: small.length });
    const own = item.weight - parts.reduce((sum, part) => sum + part.weight, 0);
    const all = [...parts, { item, weight: own, crowd: 0 }].filter((part) => part.weight > 0);
    return squarify(all.map((part) => part.weight), box).map((box, i) => ({ ...all[i], box }));
  }

  /**
   * @param {Item} item @param {Box} box @param {number} depth
   * @param {"item" | "children"} what
   */
  place(item, box, depth, what = "item") {
    if (what === "children") {
      for (const part of this.divide(item, box)) {
        if (part.item !== item) this.place(part.item, part.box, depth);
        else if (part.crowd) this.addCrowd(item, part.box, part.crowd, part.weight);
        else if (depth === 0) this.addOwn(item, part.box, part.weight);
      }
      return;
    }
    let label = labelOf(item);
    for (let only; (only = onlyBranch(item)); item = only) label += (only.kind === "scope" ? "::" : "/") + only.name;
    const inner = { x: box.x + INSET, y: box.y + HEADER, w: box.w - 2 * INSET, h: box.h - HEADER - INSET };
    const [leastW, leastH] = isGroup(item) ? [56, 26] : [90, 44];
    const parts = inner.w >= leastW && inner.h >= leastH ? this.divide(item, inner) : [];
    // A box that would show little but a crowd says more with its own name.
    const nested = parts.length > 0 && !parts.some((part) => part.crowd && part.weight > 0.6 * item.weight);

    const color = colorOf(item);
    // Groups are paler than what is in them.
    const shade = nested ? Math.min(0.04 + depth * 0.08, 0.4) : color.shade;
    const chroma = nested ? color.chroma * Math.min(0.3 + depth * 0.08, 0.6) : color.chroma;
    const cell = this.add(item, box, nested ? "group" : isRest(item) ? "rest" : "", label, this.figure(item));
    paint(cell.element, { ...color, shade, chroma });
    if (depth === 0) this.outermost.push(cell);
    if (nested) this.place(item, inner, depth + 1, "children");
  }

  /** @param {Item} item */
  figure(item) {
    if (!item.taken) return sizeText(item.weight);
    const delta = item.size - item.old;
    if (this.view?.byChange) return changeText(delta);
    return sizeText(item.size) + (isDiff && delta ? ` · ${changeText(delta)}` : "");
  }

  /** @param {Item} item @param {Box} box @param {number} crowd @param {number} weight */
  addCrowd(item, box, crowd, weight) {
    const color = colorOf(item);
    const cell = this.add(item, box, "rest", box.w > 90 ? `${countText(crowd)} smaller` : "", sizeText(weight));
    paint(cell.element, { ...color, chroma: color.chroma * 0.6 });
    cell.crowd = crowd;
  }

  /** @param {Item} item @param {Box} box @param {number} weight */
  addOwn(item, box, weight) {
    paint(this.add(item, box, "", "[self]", sizeText(weight)).element, { ...colorOf(item), chroma: 0.03, shade: 0.2 });
  }

  /** @param {Item} item @param {Box} box @param {string} style @param {string} label @param {string} figure */
  add(item, box, style, label, figure) {
    const [x, y] = [Math.round(box.x), Math.round(box.y)];
    const [w, h] = [Math.max(0, Math.round(box.x + box.w) - x - 1), Math.max(0, Math.round(box.y + box.h) - y - 1)];
    const group = style === "group";
    const element = make("div", `cell ${style}${!group && w > 150 && h > 70 ? " large" : ""}`);
    Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${w}px`, height: `${h}px` });
    if (label && w >= Math.min(44, LETTER * label.length + 8) && h >= 17) {
      const lines = group ? 1 : Math.max(1, Math.min(3, Math.floor((h - 18) / 15)));
      element.style.setProperty("--lines", String(lines));
      const letters = (w - 8) / LETTER;
      // Neighbours tend to share a scope, so that is the first to go.
      if (!isGroup(item) && label.length > letters * Math.max(1, lines - 1)) label = label.replace(/^[\w: ]+::/, "");
      element.append(make("b", "", ...(lines > 1 ? withBreaks(label, letters) : [label])));
      const room = LETTER * figure.length + 8 + (group ? LETTER * Math.min(label.length, 20) + 6 : 0);
      if (w >= room && h >= 32) element.append(make("span", "", figure));
    }
    const cell = { item, box, element, crowd: 0 };
    this.cells.set(element, cell);
    return cell;
  }

  /** @param {Cell | undefined} cell @param {number} x @param {number} y */
  tell(cell, x, y) {
    if (!cell) return hideTooltip();
    const crowd = cell.crowd ? [make("p", "muted", `${countText(cell.crowd)} small parts of`)] : [];
    showTooltip([...crowd, ...describe(cell.item)], x, y);
  }

  /** @param {Cell | undefined} cell */
  choose(cell) {
    this.chosen = cell;
    for (const other of this.cells.values()) other.element.ariaHidden = "true";
    for (const { item, element } of this.outermost) {
      Object.assign(element, {
        id: `cell-${item.id}`, role: "option", ariaHidden: null,
        ariaLabel: `${item.name}, ${this.figure(item)}`, ariaSelected: String(item === cell?.item),
      });
    }
    this.element.setAttribute("aria-activedescendant", cell?.element.id ?? "");
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    /** @type {Record<string, number[]>} */
    const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    if (event.key === "Enter") this.open(this.chosen);
    if (!this.chosen || !(event.key in directions) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const cell = neighbour(this.chosen, this.outermost, directions[event.key]);
    this.choose(cell);
    const { left, top, width, height } = cell.element.getBoundingClientRect();
    this.tell(cell, left + Math.min(width / 2, 80), top + Math.min(height / 2, 30));
  }
}

/**
 * A name that may wrap between its words, if the first of them fits on a line.
 * @param {string} name @param {number} letters
 */
function withBreaks(name, letters) {
  const words = name.split(/(?<=::|[^_][_/])|(?=\.\w)|(?<=[a-z])(?=[A-Z])/);
  return words[0].length > letters ? [name] : words.flatMap((word) => [word, make("wbr")]);
}

/**
 * The one folder or scope that holds all of another, if there is one: they share a box.
 * @param {Item} item
 */
function onlyBranch(item) {
  if (item.kind !== "folder" && item.kind !== "scope") return undefined;
  return item.children.find((child) => child.kind === item.kind && child.weight === item.weight);
}

/**
 * The nearest cell in a direction, or else the same one.
 * @param {Cell} from @param {Cell[]} cells @param {number[]} direction
 */
function neighbour(from, cells, [dx, dy]) {
  /** @param {Box} box @returns {number[]} where it starts and ends along the direction, and then across */
  const turn = ({ x, y, w, h }) => {
    const [start, length, across, width] = dx ? [x, w, y, h] : [y, h, x, w];
    return dx + dy > 0 ? [start, start + length, across, across + width] : [-start - length, -start, across, across + width];
  };
  const [, end, low, high] = turn(from.box);
  let [best, least] = [from, Infinity];
  for (const cell of cells) {
    const [start, , otherLow, otherHigh] = turn(cell.box);
    const apart = Math.max(0, otherLow - high + 0.1, low - otherHigh + 0.1);
    const distance = start - end + 100 * apart + Math.abs(otherLow - low) / 1e4;
    if (cell !== from && start > end - 0.01 && distance < least) [best, least] = [cell, distance];
  }
  return best;
}
