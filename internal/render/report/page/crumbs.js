// The path above the treemap, which leads back out of a zoom.
import { button, byId, make } from "./dom.js";
import { labelOf, pathTo } from "./item.js";

/** @typedef {import("./item.js").Item} Item */

/**
 * Shows the path to an item. If it is too long, the outer steps after the first give way to an ellipsis.
 * @param {Item} root @param {(item: Item) => void} zoom
 */
export function drawCrumbs(root, zoom) {
  const nav = byId("crumbs");
  const hadFocus = nav.contains(document.activeElement);
  /** @param {Item} item @param {string} label */
  const crumb = (item, label) => Object.assign(button(label, () => zoom(item)), { title: item.name });
  const path = pathTo(root);
  const all = path.map((item) => crumb(item, labelOf(item)));
  const last = all[all.length - 1];
  last.ariaCurrent = "location";

  /** @param {HTMLElement[]} crumbs */
  const show = (crumbs) => nav.replaceChildren(...crumbs.flatMap((c, i) => (i > 0 ? [make("span", "muted", "›"), c] : [c])));
  nav.classList.remove("tight");
  show(all);
  for (let hidden = 1; hidden < path.length - 1 && nav.scrollWidth > nav.clientWidth; hidden++) {
    show([all[0], crumb(path[hidden], "…"), ...all.slice(hidden + 1)]);
  }
  nav.classList.add("tight"); // what still does not fit is truncated
  if (hadFocus) last.focus();
}
