// The treemap: nested boxes, as deep as there is room for.
import { changeColor, colorOf, paint } from "./colors.js";
import { isDiff } from "./data.js";
import { byId, make, onResize } from "./dom.js";
import { isGroup, isRemainder, labelOf } from "./item.js";
import { squarify } from "./squarify.js";
import { changeText, countText, sizeText } from "./text.js";
import { describe, hideTooltip, showTooltip } from "./tooltip.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {import("./squarify.js").Box} Box
 * @typedef {{item: Item, box: Box, element: HTMLElement, smallCount: number}} Cell
 * If smallCount is not 0, the cell stands for that many children of its item, which are too small to draw.
 */

// These are in pixels.
const HEADER = 18; // above a group's children
const INSET = 2; // on their other sides
const LEAST_AREA = 90; // of a box that is drawn
const LETTER = 6.6; // the average width of a letter

export class Treemap {
  element = byId("map");
  /** @type {Map<EventTarget | null, Cell>} */
  cells = new Map();
  /** @type {Cell[]} The cells that the arrow keys move among. */
  outermost = [];
  /** @type {Cell | undefined} */
  chosen;
  /** @type {Scene | undefined} */
  scene;
  /** @type {Item | undefined} */
  selected;

  /** @param {import("./main.js").Actions} actions */
  constructor({ zoom, select }) {
    this.select = select;
    /** @param {Cell | undefined} cell */
    this.open = (cell) => cell && zoom(cell.item, cell.item);
    this.element.addEventListener("click", (event) => this.open(this.cells.get(event.target)));
    this.element.addEventListener("pointermove", (event) => this.showDetails(this.cells.get(event.target), event.x, event.y));
    this.element.addEventListener("pointerleave", hideTooltip);
    this.element.addEventListener("blur", hideTooltip);
    this.element.addEventListener("keydown", (event) => this.key(event));
    onResize(this.element, () => this.scene && this.draw(this.scene));
  }

  /** @param {Scene} scene */
  draw(scene) {
    const previous = this.scene?.root;
    const zoomedFrom = [...this.cells.values()].find((cell) => cell.item === scene.root && scene.root !== previous)?.box;
    this.scene = scene;
    this.outermost = [];
    this.cells.clear();
    hideTooltip();
    if (scene.root.weight === 0) {
      this.element.replaceChildren(make("p", "", whyEmpty(scene)));
      this.choose(undefined);
      return;
    }
    const { clientWidth: w, clientHeight: h } = this.element;
    const box = { x: 0, y: 0, w: w + 1, h: h + 1 };
    if (this.divide(scene.root, box).length > 0) this.placeChildren(scene.root, box, 0);
    else this.place(scene.root, box, 0);
    const layer = make("div", "", ...[...this.cells.values()].map((cell) => cell.element));
    this.element.replaceChildren(layer);
    this.choose(this.outermost.find((cell) => cell.item === previous) ?? this.outermost[0]);
    this.mark(this.selected);
    if (zoomedFrom && !matchMedia("(prefers-reduced-motion)").matches) {
      const start = `translate(${zoomedFrom.x}px, ${zoomedFrom.y}px) scale(${zoomedFrom.w / w}, ${zoomedFrom.h / h})`;
      layer.animate({ transform: [start, "none"] }, { duration: 180, easing: "ease-out" });
    }
  }

  /**
   * Outlines the item that the panel describes.
   * @param {Item | undefined} selected
   */
  mark(selected) {
    this.selected = selected;
    for (const { item, element } of this.cells.values()) element.classList.toggle("selected", item === selected && item !== this.scene?.root);
  }

  /**
   * Divides a box into a part for each child that is large enough, one for the
   * smaller children together, and one for the item's own bytes.
   * @param {Item} item @param {Box} box
   */
  divide(item, box) {
    // Changes that cancel out within an item make its parts weigh more than it does.
    const ownChange = this.scene?.byChange ? Math.abs(item.delta - sumOf(item.children).delta) : 0;
    const total = Math.max(item.weight, item.children.reduce((sum, child) => sum + child.weight, ownChange));
    const least = (total * LEAST_AREA) / (box.w * box.h);
    const shown = item.children.filter((child) => child.weight >= least && child.weight > 0).sort((a, b) => b.weight - a.weight);
    if (shown.length === 0) return [];
    const small = item.children.filter((child) => child.weight > 0 && child.weight < least);
    /** @type {{item: Item, weight: number, children: Item[]}[]} Only the part for the small children lists any. */
    const parts = shown.map((child) => ({ item: child, weight: child.weight, children: [] }));
    parts.push({ item, weight: small.reduce((sum, child) => sum + child.weight, 0), children: small });
    const own = total - parts.reduce((sum, part) => sum + part.weight, 0);
    const all = [...parts, { item, weight: own, children: [] }].filter((part) => part.weight > 0);
    return squarify(all.map((part) => part.weight), box).map((box, i) => ({ ...all[i], box }));
  }

  /** @param {Item} item @param {Box} box @param {number} depth */
  placeChildren(item, box, depth) {
    for (const part of this.divide(item, box)) {
      if (part.item !== item) this.place(part.item, part.box, depth);
      else if (part.children.length > 0) this.addSmall(item, part.box, part.children);
      else if (depth === 0) this.addOwn(item, part.box);
    }
  }

  /** @param {Item} outer @param {Box} box @param {number} depth */
  place(outer, box, depth) {
    let item = outer;
    let label = labelOf(item);
    for (let only = onlyBranch(item); only; only = onlyBranch(item)) {
      label += (only.kind === "scope" ? "::" : "/") + only.name;
      item = only;
    }
    const inner = { x: box.x + INSET, y: box.y + HEADER, w: box.w - 2 * INSET, h: box.h - HEADER - INSET };
    const [leastW, leastH] = isGroup(item) ? [56, 26] : [90, 44];
    const parts = inner.w >= leastW && inner.h >= leastH ? this.divide(item, inner) : [];
    // If a box would mostly show "N smaller", its own name says more.
    const total = parts.reduce((sum, part) => sum + part.weight, 0);
    const nested = parts.length > 0 && !parts.some((part) => part.children.length > 0 && part.weight > 0.6 * total);

    const color = colorOf(item);
    // Groups are paler than what is in them.
    const shade = nested ? Math.min(0.04 + depth * 0.08, 0.4) : color.shade;
    const chroma = nested ? color.chroma * Math.min(0.3 + depth * 0.08, 0.6) : color.chroma;
    const leafStyle = isRemainder(item) ? "rest" : "";
    const cell = this.add(item, box, nested ? "group" : leafStyle, label, this.figure(item));
    paint(cell.element, { ...color, shade, chroma });
    if (depth === 0) this.outermost.push(cell);
    if (nested) this.placeChildren(item, inner, depth + 1);
  }

  /**
   * The number that is written in a box.
   * @param {{size: number, delta: number}} bytes
   */
  figure({ size, delta }) {
    if (this.scene?.byChange) return changeText(delta);
    return sizeText(size) + (isDiff && delta ? ` · ${changeText(delta)}` : "");
  }

  /** @param {Item} item @param {Box} box @param {Item[]} small */
  addSmall(item, box, small) {
    const bytes = sumOf(small);
    const color = isDiff ? changeColor(bytes) : colorOf(item);
    const cell = this.add(item, box, "rest", box.w > 90 ? `${countText(small.length)} smaller` : "", this.figure(bytes));
    paint(cell.element, { ...color, chroma: color.chroma * 0.6 });
    cell.smallCount = small.length;
  }

  /** @param {Item} item @param {Box} box */
  addOwn(item, box) {
    const children = sumOf(item.children);
    const own = { size: item.size - children.size, delta: item.delta - children.delta };
    const color = isDiff ? changeColor(own) : colorOf(item);
    paint(this.add(item, box, "", "[self]", this.figure(own)).element, { ...color, chroma: 0.03, shade: 0.2 });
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
      // Neighbours tend to share a scope, so the scope is dropped first.
      if (!isGroup(item) && label.length > letters * Math.max(1, lines - 1)) label = label.replace(/^[\w: ]+::/, "");
      const words = lines > 1 ? withBreaks(label, letters) : [label];
      element.append(make("b", words.length > 1 ? "wraps" : "", ...words));
      const room = LETTER * figure.length + 8 + (group ? LETTER * Math.min(label.length, 20) + 6 : 0);
      if (w >= room && h >= 32) element.append(make("span", "", figure));
    }
    const cell = { item, box, element, smallCount: 0 };
    this.cells.set(element, cell);
    return cell;
  }

  /** @param {Cell | undefined} cell @param {number} x @param {number} y */
  showDetails(cell, x, y) {
    if (!cell) return hideTooltip();
    const heading = cell.smallCount ? [make("p", "muted", `${countText(cell.smallCount)} small parts of`)] : [];
    showTooltip([...heading, ...describe(cell.item)], x, y);
  }

  /** @param {Cell | undefined} cell */
  choose(cell) {
    this.chosen = cell;
    for (const other of this.cells.values()) other.element.ariaHidden = "true";
    for (const [index, { item, element }] of this.outermost.entries()) {
      Object.assign(element, {
        id: `cell-${index}`, role: "option", ariaHidden: null,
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
    if (event.key === " " && this.chosen) {
      event.preventDefault();
      this.select(this.chosen.item);
    }
    if (!this.chosen || !(event.key in directions) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const cell = neighbour(this.chosen, this.outermost, directions[event.key]);
    this.choose(cell);
    const { left, top, width, height } = cell.element.getBoundingClientRect();
    this.showDetails(cell, left + Math.min(width / 2, 80), top + Math.min(height / 2, 30));
  }
}

/** @param {Item[]} items */
function sumOf(items) {
  const sum = { size: 0, delta: 0 };
  for (const item of items) {
    sum.size += item.size;
    sum.delta += item.delta;
  }
  return sum;
}

/** @param {Scene} scene */
function whyEmpty({ root, query, byChange }) {
  if (query && root.size + root.old === 0) return `No name matches in ${labelOf(root)}.`;
  return byChange ? "Nothing changed." : "There are no bytes here.";
}

/**
 * Lets a name wrap between its words, provided that its first word fits on a line.
 * @param {string} name @param {number} letters
 */
function withBreaks(name, letters) {
  const words = name.split(/(?<=::|[^_][_/])|(?=\.\w)|(?<=[a-z])(?=[A-Z])/);
  return words[0].length > letters ? [name] : words.flatMap((word) => [word, make("wbr")]);
}

/**
 * The subfolder or inner scope that holds all of a folder or scope, if there is one. The two share a box.
 * @param {Item} item
 */
function onlyBranch(item) {
  if (item.kind !== "folder" && item.kind !== "scope") return undefined;
  return item.children.find((child) => child.kind === item.kind && child.size === item.size && child.old === item.old);
}

/**
 * The nearest cell in a direction. If there is none, it is the cell to start from.
 * @param {Cell} from @param {Cell[]} cells @param {number[]} direction
 */
function neighbour(from, cells, [dx, dy]) {
  /** @param {Box} box @returns {number[]} where it starts and ends along the direction, and then across */
  const turn = ({ x, y, w, h }) => {
    const [start, length, across, width] = dx ? [x, w, y, h] : [y, h, x, w];
    return dx + dy > 0 ? [start, start + length, across, across + width] : [-start - length, -start, across, across + width];
  };
  const [, end, low, high] = turn(from.box);
  let best = from;
  let least = Infinity;
  for (const cell of cells) {
    const [start, , otherLow, otherHigh] = turn(cell.box);
    const apart = Math.max(0, otherLow - high + 0.1, low - otherHigh + 0.1);
    // Prefer a cell that is in line with this one, then the nearest, then the best aligned.
    const distance = start - end + 100 * apart + Math.abs(otherLow - low) / 1e4;
    if (cell !== from && start > end - 0.01 && distance < least) {
      best = cell;
      least = distance;
    }
  }
  return best;
}
