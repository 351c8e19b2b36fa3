// Numbers and names as people read them.

/**
 * Three significant digits, in powers of 1000, as the commands print sizes.
 * @param {number} bytes
 */
export function sizeText(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let value = Math.abs(bytes);
  let unit = 0;
  while (value >= 999.5 && unit < units.length - 1) {
    value /= 1000;
    unit++;
  }
  let decimals = 2;
  if (unit === 0 || value >= 99.95) decimals = 0;
  else if (value >= 9.995) decimals = 1;
  return `${bytes < 0 ? "−" : ""}${value.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} delta */
export const changeText = (delta) => (delta > 0 ? "+" : "") + sizeText(delta);

/** @param {number} delta */
export function changeClass(delta) {
  if (delta === 0) return "muted";
  return delta > 0 ? "grew" : "shrank";
}

export const countText = new Intl.NumberFormat("en-US").format;

/** @param {number} part @param {number} whole */
export function shareText(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** @param {number} old @param {number} size */
export function growthText(old, size) {
  if (old === size) return "";
  if (old === 0) return "new";
  if (size === 0) return "gone";
  const share = shareText(Math.abs(size - old), old);
  return share.startsWith("<") ? share : (size > old ? "+" : "−") + share;
}

/**
 * A function's name without its parameters, template arguments and outer scopes.
 * @param {string} name
 */
export function briefName(name) {
  // String literals, names in square brackets and Objective-C methods stay as they are.
  if (/^["[]|^[-+]\[/.test(name)) return name;
  let brief = "";
  let depth = 0;
  // The brackets of an operator, an arrow or a Go receiver such as "(*T)." are part of a longer token.
  const tokens = /operator ?(?:\(\)|[-<>=]+)|->|\(\*?[\w[\].]+\)\.|[<>()]|\w+|[^]/g;
  // Rust's <T as Trait>::f is shown as T::f.
  for (const [token] of name.replace(/^<&?(?:mut )?([\w:]+).* as .*>::/, "$1::").matchAll(tokens)) {
    if (token === "<" || token === "(") depth++;
    else if (token === ">" || token === ")") depth--;
    else if (depth === 0) brief += token;
  }
  const parts = brief.replace(/ const$/, "").split("::").filter(Boolean);
  if (depth !== 0 || parts.length === 0) return name;
  if (/ (for|to) /.test(brief)) return brief; // such as "vtable for a::B"
  return parts.slice(-2).join("::").replace(/^\S*\//, ""); // without the path of a Go package
}
