// Helpers for building the page. A string always becomes a text node, never markup.
import { countText, sizeText } from "./text.js";

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {string} className @param {...(Node | string)} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} label @param {() => void} onClick */
export function button(label, onClick) {
  const element = make("button", "", label);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

/**
 * Fills a group with buttons, and returns a function that marks one of them as pressed.
 * @param {HTMLElement} group @param {string[]} labels @param {(index: number) => void} onChoose
 */
export function fillSwitch(group, labels, onChoose) {
  const buttons = labels.map((label, i) => button(label, () => onChoose(i)));
  group.replaceChildren(...buttons);
  group.hidden = labels.length < 2;
  return (/** @type {number} */ chosen) => buttons.forEach((b, i) => (b.ariaPressed = String(i === chosen)));
}

/**
 * Calls draw when an element's size changes.
 * @param {HTMLElement} element @param {() => void} draw
 */
export function onResize(element, draw) {
  const measure = () => `${element.clientWidth} ${element.clientHeight}`;
  let last = measure();
  new ResizeObserver(() => {
    if (last !== measure()) draw();
    last = measure();
  }).observe(element);
}

/**
 * A line of a list: a name, and figures at its end. It is a button if it has something to do.
 * @param {HTMLElement} name @param {(Node | string)[]} figures @param {{title?: string, onClick?: () => void}} options
 */
export function line(name, figures, { title = "", onClick } = {}) {
  const element = onClick ? button("", onClick) : make("div");
  element.append(name, ...figures);
  return Object.assign(element, { className: "line", title });
}

/** @param {number} bytes */
export const sizeFigure = (bytes) => Object.assign(make("span", "figure", sizeText(bytes)), { title: `${countText(bytes)} bytes` });
