// The panel that describes the selected item.
import { isDiff, page } from "./data.js";
import { bytesOf, inlinersOf, movedFrom, movesOf, retainedBy, routeTo, sectionsOf, subjectOf, sumOfBytes } from "./details.js";
import { button, byId, line, make, sizeFigure } from "./dom.js";
import { findCall, findFunction, functionOf } from "./find.js";
import { isFunction, labelOf, pathTo, topOf } from "./item.js";
import { fileOfName, nameOf } from "./names.js";
import { exactCommand } from "./status.js";
import { calls } from "./tables.js";
import { counting } from "./tally.js";
import { briefName, changeClass, changeText, countText } from "./text.js";
import { viewById } from "./views.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {import("./details.js").Subject} Subject
 * @typedef {import("./tally.js").Bytes} Bytes
 * @typedef {import("./main.js").Actions} Actions
 */

/** How many lines a list shows before it is opened. */
const FIRST_LINES = 8;

/** @type {Record<string, string>} */
const KIND_TITLES = { function: "Function or data", inlined: "Inlined", unnamed: "Bytes without an owner", folded: "Folded parts", root: "Everything" };

/** @param {Bytes} bytes */
function figuresOf({ size, old }) {
  if (!isDiff) return [sizeFigure(size)];
  return [sizeFigure(size), make("span", `figure ${changeClass(size - old)}`, size === old ? "" : changeText(size - old))];
}

/**
 * A part of the panel, or nothing if it has no lines. A long list makes its lines when they are asked for.
 * @template T
 * @param {string} id @param {(Node | string)[]} heading @param {T[]} list @param {(value: T) => HTMLElement} lineOf
 */
function part(id, heading, list, lineOf, first = FIRST_LINES) {
  if (list.length === 0) return [];
  const lines = make("div");
  const showMore = () => {
    const shown = lines.children.length;
    lines.append(...list.slice(shown, shown === 0 ? first : 5 * shown).map(lineOf));
    more.textContent = `Show more (${countText(list.length - lines.children.length)} left)`;
    more.hidden = lines.children.length === list.length;
  };
  const more = Object.assign(button("", showMore), { className: "more" });
  showMore();
  return [Object.assign(make("section", "", make("h3", "line", ...heading), lines, more), { id })];
}

/** @param {string} text */
const headingText = (text) => make("span", "name", text);

/** @param {string} name @param {(Node | string)[]} figures @param {() => void} onClick */
const symbolLine = (name, figures, onClick) => line(make("span", "name code", briefName(name)), figures, { title: name, onClick });

/**
 * The names of an item and of its ancestors in the same outline, such as the folders of a file.
 * @param {Item} item
 */
const stepsOf = (item) => pathTo(item).filter(({ layer }) => layer === item.layer).map(({ name }) => name);

/** @type {Record<string, string>} What joins those names in a full one. */
const SEPARATORS = { path: "/", module: "/", scope: "::" };

/** @param {Item} item @param {Subject} subject */
function identityOf(item, subject) {
  const name = item.layer && item.layer in SEPARATORS ? stepsOf(item).join(SEPARATORS[item.layer]) : item.name;
  const parts = [make("p", "full", name)];
  if (item.file) parts.push(make("p", "muted file", item.file));
  if (item.kind === "inlined") parts.push(make("p", "muted", `This copy is in ${briefName(nameOf(calls.name[functionOf(item.node)]))}.`));
  if (subject.call >= 0 && movedFrom(subject.call)) parts.push(make("p", "muted moved", `Moved from ${movedFrom(subject.call)}`));
  return parts;
}

/** @param {Subject} subject */
function sizeParts(subject) {
  const { size, old } = bytesOf(subject);
  const exact = `${isDiff ? `${countText(old)} → ` : ""}${countText(size)} bytes ${page.measures[counting.measure].phrase}`;
  const others = page.measures.map(({ label }, measure) => ({ name: label, ...bytesOf(subject, measure) }));
  /** @param {Bytes & {name: string}} row */
  const lineOf = (row) => line(headingText(row.name), figuresOf(row));
  return [
    make("p", "exact", exact),
    ...part("by-measure", [headingText("By measure")], others, lineOf),
    ...part("by-section", [headingText("By section")], sectionsOf(subject), lineOf),
  ];
}

/** @param {Item} item @param {Actions} actions */
function inliningPart(item, { show }) {
  const inliners = inlinersOf(item.nameID);
  const verb = item.name.startsWith('"') ? "Used by" : "Inlined into";
  const count = `${page.note ? "at least " : ""}${countText(inliners.length)} ${inliners.length === 1 ? "function" : "functions"}`;
  const top = topOf(item.view.layers.includes("call") ? item.view : viewById("folders"));
  const list = part("inliners", [headingText(`${verb} ${count}`), ...figuresOf(sumOfBytes(inliners))], inliners, (inliner) =>
    symbolLine(inliner.name, figuresOf(inliner), () => show(findCall(top, inliner.call))),
  );
  if (!page.note) return list;
  const command = make("code", "", `${exactCommand(item.name)} --by function`);
  return [...list, make("p", "advice", "Inlined copies may be folded into [other]. To count them all, run", command)];
}

/** @param {Item} item @param {Subject} subject @param {Actions} actions */
function moveParts(item, subject, { show }) {
  const { arrived, left } = movesOf(subject, stepsOf(item));
  /** @param {string} id @param {string} title @param {typeof arrived} list */
  const movePart = (id, title, list) =>
    part(id, [headingText(title), sizeFigure(sumOfBytes(list).old)], list, ({ name, call, old }) =>
      symbolLine(name, [sizeFigure(old)], () => show(findCall(topOf(item.view), call))),
    );
  const { size, old } = bytesOf(subject);
  const unmoved = { size, old: old - sumOfBytes(arrived).old + sumOfBytes(left).old };
  const isKnown = arrived.length + left.length > 0 && !page.note; // a folded function may have moved too
  return [
    ...part("unmoved", [headingText("Without following moves")], isKnown ? [unmoved] : [], (bytes) => line(headingText("As in diff --by file"), figuresOf(bytes))),
    ...movePart("arrived", "Old bytes that moved here", arrived),
    ...movePart("left", "Old bytes that moved away", left),
  ];
}

/** @param {Item} item @param {number} call @param {Actions} actions */
function routePart(item, call, { show }) {
  const route = routeTo(functionOf(call));
  const title = route[0]?.kind === "unreached" ? "No root reaches it" : "Path from a root";
  /** @param {(typeof route)[0]} step */
  const stepLine = ({ name, kind }) =>
    symbolLine(nameOf(name), [make("span", "figure muted", kind)], () => show(findFunction(topOf(item.view), nameOf(name), fileOfName(name))));
  return part("route", [headingText(title)], route, stepLine, 3 * FIRST_LINES);
}

/** @param {Item} item @param {Subject} subject @param {Actions} actions */
function retentionParts(item, subject, { show }) {
  const retained = retainedBy(item, subject);
  if (retained === 0) return [];
  const heading = [headingText("Retains, with itself"), sizeFigure(retained)];
  // In a diff, the old bytes may have another keeper.
  const current = subject.pieces.filter((piece) => bytesOf({ pieces: [piece], call: -1 }).size > 0);
  const keeper = subject.call < 0 || current.length === 0 ? undefined : findCall(topOf(viewById("keepers")), subject.call, current);
  const kept = (keeper?.nameID === item.nameID ? keeper.children : []).filter((child) => child.whole.size > 0);
  kept.sort((a, b) => b.whole.size - a.whole.size);
  if (kept.length === 0) return [Object.assign(make("section", "", make("h3", "line", ...heading)), { id: "retains" })];
  return part("retains", heading, kept, (child) => symbolLine(child.name, [sizeFigure(child.whole.size)], () => show(child)));
}

/** @param {Item | undefined} item @param {Actions} actions */
export function drawPanel(item, actions) {
  const panel = byId("panel");
  const hadFocus = panel.contains(document.activeElement);
  panel.hidden = !item;
  if (!item) {
    panel.replaceChildren();
    if (hadFocus) byId("map").focus();
    return;
  }
  const subject = subjectOf(item);
  const close = Object.assign(button("×", () => actions.select(undefined)), { className: "close", ariaLabel: "Close the details" });
  panel.ariaLabel = `Details of ${labelOf(item)}`;
  panel.replaceChildren(
    make("div", "bar", make("h2", "", KIND_TITLES[item.kind] ?? item.kind), close),
    ...identityOf(item, subject),
    ...sizeParts(subject),
    ...(isDiff && item.layer === "path" ? moveParts(item, subject, actions) : []),
    ...(isFunction(item) ? inliningPart(item, actions) : []),
    ...(subject.call >= 0 ? routePart(item, subject.call, actions) : []),
    ...retentionParts(item, subject, actions),
  );
  panel.scrollTop = 0;
  if (hadFocus) close.focus();
}
