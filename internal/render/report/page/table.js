// The tree table. It makes rows only for the children of items that are open.
import { colorOf, paint, swatch } from "./colors.js";
import { isDiff } from "./data.js";
import { button, byId, make } from "./dom.js";
import { movedFrom } from "./details.js";
import { isGroup, isRemainder } from "./item.js";
import { patternOf } from "./names.js";
import { changeClass, changeText, countText, growthText, shareText, sizeText } from "./text.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {{item: Item, level: number, more: boolean, element: HTMLTableRowElement}} Row
 * If more is set, the row stands for the children of its item that are not listed yet.
 *
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [style]
 * @property {(item: Item) => number | string} value what it sorts by
 * @property {(item: Item, scene: Scene) => HTMLElement} cell
 */

const PAGE_ROWS = 50;

/** No column is wide enough for more characters, and laying them out is slow. */
const MAX_NAME = 240;

/** @param {number} bytes @param {string} [style] @param {string} [text] */
function bytesCell(bytes, style = "", text = sizeText(bytes)) {
  const cell = make("td", style, bytes ? text : "");
  cell.title = `${countText(bytes)} bytes`;
  return cell;
}

/** @param {Item} item @param {Scene} scene */
function nameCell(item, scene) {
  const text = item.name.slice(0, MAX_NAME);
  const at = scene.query ? text.search(patternOf(scene.query)) : -1;
  const end = at + scene.query.length;
  const parts = at < 0 ? [text] : [text.slice(0, at), make("mark", "", text.slice(at, end)), text.slice(end)];
  const name = make("span", "name", ...parts);
  if (!isGroup(item)) name.classList.add(isRemainder(item) ? "muted" : "code");
  name.title = item.file ? `${item.name}\n${item.file}` : item.name;
  const line = make("div", "", swatch(colorOf(item)), name);
  if (item.kind === "inlined") line.append(make("span", "tag", "inlined"));
  if (item.layer === "call" && movedFrom(item.node)) line.append(make("span", "tag", "moved"));
  if (scene.hits && !item.isWhole) line.append(make("span", "tag", "in part"));
  if (item.parent === scene.hits) line.append(make("span", "where", item.file));
  return make("td", "", line);
}

/** @param {Item} item @param {Scene} scene */
function shareCell(item, scene) {
  // Changes within a box may cancel out, and are then no share of its change.
  if (scene.byChange && (item.kind === "inlined" || item.weight > scene.root.weight)) return make("td", "wide");
  const bar = paint(make("i"), colorOf(item));
  bar.style.width = `${(100 * item.weight) / (scene.root.weight || 1)}%`;
  return make("td", "wide muted", make("span", "meter", bar), shareText(item.weight, scene.root.weight));
}

/** @type {Column[]} */
const SIZE_COLUMNS = [
  { title: "Size", value: (item) => item.size, cell: (item) => bytesCell(item.size) },
  { title: "Self", style: "minor", value: (item) => item.self, cell: (item) => bytesCell(item.self, "minor muted") },
];

/** @type {Column[]} */
const DIFF_COLUMNS = [
  { title: "Old", style: "minor", value: (item) => item.old, cell: (item) => bytesCell(item.old, "minor muted") },
  { title: "New", value: (item) => item.size, cell: (item) => bytesCell(item.size) },
  {
    title: "Change",
    value: (item) => Math.abs(item.delta),
    cell: (item) => bytesCell(item.delta, changeClass(item.delta), changeText(item.delta)),
  },
  {
    title: "Growth",
    style: "minor",
    value: (item) => item.delta / (item.old || 1e-9),
    cell: (item) => make("td", `minor ${changeClass(item.delta)}`, growthText(item.old, item.size)),
  },
];

/** @type {Column[]} */
const COLUMNS = [
  { title: "Name", value: (item) => item.name, cell: nameCell },
  ...(isDiff ? DIFF_COLUMNS : SIZE_COLUMNS),
  { title: "Share", style: "wide", value: (item) => item.weight, cell: shareCell },
];

/** @param {number | string} a @param {number | string} b */
function compareValues(a, b) {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

export class TreeTable {
  element = /** @type {HTMLTableElement} */ (byId("table"));
  /** @type {Map<Item, number>} How many children each open item lists. */
  open = new Map();
  /** @type {Row[]} */
  rows = [];
  column = COLUMNS[1];
  descending = true;
  /** @type {Scene | undefined} */
  scene;

  /** @param {import("./main.js").Actions} actions */
  constructor({ zoom, select }) {
    this.zoom = zoom;
    this.select = select;
    this.headers = COLUMNS.map((column) => make("th", column.style, button(column.title, () => this.sort(column))));
    this.element.tHead?.append(make("tr", "", ...this.headers));
    /** @param {Event} event */
    const rowOf = (event) => this.rows.find((row) => event.composedPath().includes(row.element));
    const body = this.element.tBodies[0];
    body.addEventListener("click", (event) => {
      const row = rowOf(event);
      if (row && event.detail === 2 && !row.more && row.item.hasChildren) zoom(row.item, row.item);
      else if (row && getSelection()?.isCollapsed) this.activate(row);
    });
    body.addEventListener("keydown", (event) => {
      const row = rowOf(event);
      if (row && !event.altKey && !event.metaKey && this.key(event.key, row)) event.preventDefault();
    });
  }

  /** @param {Scene} scene */
  draw(scene) {
    if (scene.byChange !== this.scene?.byChange) {
      const titles = scene.byChange ? ["Change"] : ["New", "Size"];
      this.column = COLUMNS.find((column) => titles.includes(column.title)) ?? this.column;
      this.descending = true;
    }
    this.scene = scene;
    this.headers[COLUMNS.length - 1].children[0].textContent = scene.byChange ? "Share of what changed" : "Share";
    this.open = new Map([[scene.hits ?? scene.root, PAGE_ROWS]]);
    this.refresh(this.element.contains(document.activeElement) ? 0 : -1);
  }

  /** @param {number} focus the row to focus, or -1 */
  refresh(focus) {
    if (!this.scene) return;
    const order = this.descending ? "descending" : "ascending";
    this.headers.forEach((header, i) => {
      header.ariaSort = COLUMNS[i] === this.column ? order : null;
    });
    this.rows = [];
    this.list(this.scene.hits ?? this.scene.root, 0, this.scene);
    this.element.tBodies[0].replaceChildren(...this.rows.map((row) => row.element));
    if (this.rows.length > 0) this.rows[0].element.tabIndex = 0;
    this.focus(focus);
  }

  /** @param {Item} parent @param {number} level @param {Scene} scene */
  list(parent, level, scene) {
    const limit = this.open.get(parent);
    if (!limit) return;
    const { value } = this.column;
    const sign = this.descending ? -1 : 1;
    const children = parent.children
      .filter((child) => (scene.byChange && !scene.hits ? child.churn > 0 : child.size + child.old > 0))
      .map((item) => ({ item, key: value(item) }))
      .sort((a, b) => sign * compareValues(a.key, b.key));
    for (const { item } of children.slice(0, limit)) {
      const element = make("tr", "", ...COLUMNS.map((column) => column.cell(item, scene)));
      if (item.hasChildren) element.ariaExpanded = String(this.open.has(item));
      this.add({ item, level, more: false, element });
      this.list(item, level + 1, scene);
    }
    if (children.length > limit) {
      const cell = make("td", "", make("div", "", `Show more (${countText(children.length - limit)} left)`));
      this.add({ item: parent, level, more: true, element: make("tr", "more", cell) });
    }
  }

  /** @param {Row} row */
  add(row) {
    Object.assign(row.element, { tabIndex: -1, ariaLevel: String(row.level + 1) });
    row.element.style.setProperty("--level", String(row.level));
    this.rows.push(row);
  }

  /** @param {number} index */
  focus(index) {
    if (!this.rows[index]) return;
    this.rows.forEach((row, i) => (row.element.tabIndex = i === index ? 0 : -1));
    this.rows[index].element.focus();
  }

  /** @param {Column} column */
  sort(column) {
    this.descending = column === this.column ? !this.descending : column.title !== "Name";
    this.column = column;
    this.refresh(-1);
  }

  /** @param {Row} row */
  activate(row) {
    if (!row.more) this.select(row.item);
    this.toggle(row);
  }

  /** @param {Row} row */
  toggle(row) {
    const { item } = row;
    if (row.more) {
      this.open.set(item, (this.open.get(item) ?? 0) + 4 * PAGE_ROWS);
    } else if (this.open.has(item)) {
      this.open.delete(item);
    } else {
      // An only child opens along with its parent.
      for (let next = item; next.hasChildren; next = next.children[0]) {
        this.open.set(next, PAGE_ROWS);
        if (next.children.length > 1) break;
      }
    }
    this.refresh(this.rows.indexOf(row));
  }

  /**
   * Acts on a key, and returns whether it means anything here.
   * @param {string} key @param {Row} row
   */
  key(key, row) {
    const index = this.rows.indexOf(row);
    const expanded = row.element.ariaExpanded;
    /** @type {Record<string, number>} */
    const moves = {
      ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: this.rows.length - 1,
      ArrowRight: expanded ? index + 1 : index,
      ArrowLeft: this.rows.findLastIndex((other, i) => i < index && other.level < row.level),
    };
    const toggles = (key === "ArrowLeft" && expanded === "true") || (key === "ArrowRight" && expanded === "false");
    if (key === " " || (key === "Enter" && row.more)) this.activate(row);
    else if (toggles) this.toggle(row);
    else if (key === "Enter") this.zoom(row.item, row.item);
    else if (key in moves) this.focus(moves[key]);
    else return false;
    return true;
  }
}
