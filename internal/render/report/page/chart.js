// The chart over releases: stacked sizes, and each release's change below them.
import { legendEntry, paint, seriesColor, swatch } from "./colors.js";
import { byId, fillSwitch, make, onResize, sizeFigure } from "./dom.js";
import { changeClass, changeText, growthText, sizeText } from "./text.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {import("./data.js").Releases} Releases */

// Positions in pixels. The bars of the changes start at the line "changes", and are at most "reach" high.
const PLOT = { left: 64, right: 28, top: 10, bottom: 180, changes: 212, reach: 22, labels: 253 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} [text] */
function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

/** @param {import("./data.js").Series} series @param {number} index */
const bandColor = (series, index) => seriesColor(series.name === "[other]" ? -1 : index);

export class Chart {
  element = byId("chart");
  marker = shape("rect", { class: "marker", rx: 3, y: 1, height: PLOT.changes + PLOT.reach + 2 });

  /** @param {Releases} history @param {(release: number) => void} onChoose */
  constructor({ releases, shown, stacks }, onChoose) {
    this.releases = releases;
    this.chosen = shown;
    this.series = stacks[0].series;
    this.totals = releases.map((_, i) => this.series.reduce((sum, series) => sum + series.bytes[i], 0));
    byId("history").hidden = false;
    const press = fillSwitch(byId("stacks"), stacks.map((stack) => `By ${stack.by}`), (i) => {
      this.series = stacks[i].series;
      press(i);
      this.draw();
    });
    press(0);
    /** @param {number} release */
    const clamp = (release) => Math.max(0, Math.min(release, releases.length - 1));
    /** @param {MouseEvent} event */
    const releaseAt = ({ x }) => clamp(Math.floor((x - this.element.getBoundingClientRect().left - PLOT.left) / this.columnWidth()));
    this.element.addEventListener("pointerleave", hideTooltip);
    this.element.addEventListener("blur", hideTooltip);
    this.element.addEventListener("pointermove", (event) => this.showDetails(releaseAt(event)));
    this.element.addEventListener("click", (event) => onChoose(releaseAt(event)));
    this.element.addEventListener("keydown", (event) => {
      const to = { ArrowLeft: this.chosen - 1, ArrowRight: this.chosen + 1, Home: 0, End: releases.length }[event.key];
      if (to === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      onChoose(clamp(to));
      this.showDetails(clamp(to));
    });
    onResize(this.element, () => this.draw());
    this.draw();
  }

  columnWidth() {
    return (this.element.clientWidth - PLOT.left - PLOT.right) / this.releases.length;
  }

  /** @param {number} release */
  x(release) {
    return PLOT.left + (release + 0.5) * this.columnWidth();
  }

  draw() {
    // Choose a round distance that gives about four grid lines.
    const most = Math.max(4, ...this.totals);
    const power = 10 ** Math.floor(Math.log10(most / 4));
    const tick = power * ([1, 2, 2.5, 5].find((factor) => factor * power >= most / 4) ?? 10);
    const ceiling = Math.ceil(most / tick) * tick;
    const y = (/** @type {number} */ bytes) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * bytes) / ceiling;
    const svg = shape("svg", { width: "100%", height: "100%", "aria-hidden": "true" });
    for (let bytes = 0; bytes <= ceiling; bytes += tick) svg.append(...this.gridLine(y(bytes), sizeText(bytes)));
    svg.append(...this.bands(y), ...this.gridLine(PLOT.changes, "change"), ...this.changes(), ...this.labels(), this.marker);
    this.element.replaceChildren(svg);
    byId("series").replaceChildren(...this.series.map((series, i) => legendEntry(series.name, bandColor(series, i))));
    this.mark(this.chosen);
  }

  /** @param {number} y @param {string} label */
  gridLine(y, label) {
    return [
      shape("line", { class: "grid", x1: PLOT.left, x2: this.element.clientWidth - PLOT.right, y1: y, y2: y }),
      shape("text", { x: PLOT.left - 8, y: y + 4, "text-anchor": "end" }, label),
    ];
  }

  /**
   * The stacked bands. They are drawn as steps, because there are no sizes between two releases.
   * @param {(bytes: number) => number} y
   */
  bands(y) {
    /** @param {number[]} heights */
    const edge = (heights) => heights.flatMap((bytes, i) => [`${this.x(i - 0.5)},${y(bytes)}`, `${this.x(i + 0.5)},${y(bytes)}`]);
    let below = this.releases.map(() => 0);
    const bands = this.series.map((series, index) => {
      const above = below.map((bytes, i) => bytes + series.bytes[i]);
      const points = [...edge(above), ...edge(below).reverse()].join(" ");
      below = above;
      return paint(shape("polygon", { class: "band", points }), bandColor(series, index));
    });
    return [...bands, shape("polyline", { class: "total", points: edge(this.totals).join(" ") })];
  }

  changes() {
    const deltas = this.totals.map((total, i) => total - (this.totals[i - 1] ?? total));
    const most = Math.max(...deltas.map(Math.abs));
    const width = Math.min(28, this.columnWidth() * 0.7);
    return deltas.flatMap((delta, i) => {
      if (delta === 0) return [];
      const height = Math.max(1, (PLOT.reach * Math.abs(delta)) / most);
      const y = PLOT.changes - (delta > 0 ? height : 0);
      return [shape("rect", { class: changeClass(delta), x: this.x(i) - width / 2, y, width, height })];
    });
  }

  labels() {
    const names = this.releases.map((name) => (name.length > 16 ? `${name.slice(0, 15)}…` : name));
    // Label only as many releases as there is room for, always including the last.
    const every = Math.ceil((7 * Math.max(...names.map((name) => name.length)) + 20) / this.columnWidth());
    return names.flatMap((name, i) =>
      (names.length - 1 - i) % every ? [] : [shape("text", { x: this.x(i), y: PLOT.labels, "text-anchor": "middle" }, name)],
    );
  }

  /** @param {number} release */
  mark(release) {
    this.chosen = release;
    this.marker.setAttribute("x", String(this.x(release - 0.5)));
    this.marker.setAttribute("width", String(Math.max(0, this.columnWidth())));
  }

  /** @param {number} i the release */
  showDetails(i) {
    /** @param {Node | string} key @param {string} name @param {number[]} sizes */
    const pair = (key, name, sizes) => {
      const delta = sizes[i] - (sizes[i - 1] ?? sizes[i]);
      const change = make("span", changeClass(delta), delta ? changeText(delta) : "");
      return make("p", "pair", key, make("span", "name", name), sizeFigure(sizes[i]), change);
    };
    const growth = i > 0 ? growthText(this.totals[i - 1], this.totals[i]) : "";
    const parts = this.series.map((series, index) => pair(swatch(bandColor(series, index)), series.name, series.bytes));
    const { left, top } = this.element.getBoundingClientRect();
    const heading = make("b", "", this.releases[i] + (growth && ` (${growth})`));
    showTooltip([heading, pair("", "Total", this.totals), ...parts.reverse()], left + this.x(i), top);
  }
}
