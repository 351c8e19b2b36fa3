// Numbers and names as people read them.

/**
 * Three significant digits, in powers of 1000, as the commands print sizes.
 * @param {number} bytes
 */
export function sizeText(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let value = Math.abs(bytes);
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  const digits = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${bytes < 0 ? "−" : ""}${value.toFixed(digits)} ${units[unit]}`;
}

/** @param {number} delta */
export const changeText = (delta) => (delta > 0 ? "+" : "") + sizeText(delta);

/** @param {number} delta */
export const changeClass = (delta) => (delta > 0 ? "grew" : delta < 0 ? "shrank" : "muted");

/** @param {number} n */
export const countText = (n) => n.toLocaleString("en-US");

/** @param {number} part @param {number} whole */
export function shareText(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** @param {number} old @param {number} size */
export function growthText(old, size) {
  if (old === size) return "";
  if (old === 0 || size === 0) return old === 0 ? "new" : "gone";
  const share = shareText(Math.abs(size - old), old);
  return share.startsWith("<") ? share : (size > old ? "+" : "−") + share;
}

/**
 * A function's name without its parameters, template arguments and outer scopes.
 * @param {string} name
 */
export function briefName(name) {
  if (/^["[]|^[-+]\[/.test(name)) return name;
  let brief = "";
  let depth = 0;
  const tokens = /operator ?(?:\(\)|[-<>=]+)|->|\(\*?[\w[\].]+\)\.|[<>()]|\w+|[^]/g;
  // Rust's <T as Trait>::f is T's.
  for (const [token] of name.replace(/^<&?(?:mut )?([\w:]+).* as .*>::/, "$1::").matchAll(tokens)) {
    if (token === "<" || token === "(") depth++;
    else if (token === ">" || token === ")") depth--;
    else if (depth === 0) brief += token;
  }
  const parts = brief.replace(/ const$/, "").split("::").filter(Boolean);
  if (depth !== 0 || parts.length === 0) return name;
  return / (for|to) /.test(brief) ? brief : parts.slice(-2).join("::").replace(/^\S*\//, "");
}
