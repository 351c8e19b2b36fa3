// The names. They are stored in shared parts, and put together only when they are needed. See names.go.
import { page } from "./data.js";

const PART_MARK = "\x7f";

/** The characters that can be next to a part. */
const PART_EDGES = /[<>(), ]+/;

/** A list of texts that have parts. */
class Texts {
  /** @param {import("./data.js").StoredTexts} stored @param {Texts} [pool] the list of the parts, if that is another */
  constructor({ text, counts, parts }, pool) {
    this.text = text ?? [];
    this.parts = parts ?? [];
    /** @type {Texts} */
    this.pool = pool ?? this;
    /** The parts of text i are those from firstPart[i] up to firstPart[i + 1]. */
    this.firstPart = new Int32Array(this.text.length + 1);
    counts?.forEach((count, i) => (this.firstPart[i + 1] = this.firstPart[i] + count));
    /** @type {Map<number, string>} */
    this.known = new Map();
  }

  /** @param {number} i @returns {string} */
  whole(i) {
    let at = this.firstPart[i];
    if (at === this.firstPart[i + 1]) return this.text[i];
    const text = this.known.get(i) ?? this.text[i].split(PART_MARK).reduce((start, rest) => start + this.pool.whole(this.parts[at++]) + rest);
    this.known.set(i, text);
    return text;
  }

  /**
   * Marks the texts that have a match which does not cross the edge of a part.
   * @param {RegExp} pattern @returns {Uint8Array}
   */
  mark(pattern) {
    const marks = new Uint8Array(this.text.length);
    const ofParts = this.pool === this ? marks : this.pool.mark(pattern);
    for (let i = 0; i < marks.length; i++) {
      let found = 0;
      for (let at = this.firstPart[i]; at < this.firstPart[i + 1]; at++) found |= ofParts[this.parts[at]];
      marks[i] = found || Number(pattern.test(this.text[i]));
    }
    return marks;
  }
}

const allNames = new Texts(page.tables.names.names, new Texts(page.tables.names.parts));

/** @param {number} name a name, or -1 for "" */
export const nameOf = (name) => (name < 0 ? "" : allNames.whole(name));

/**
 * The file of a function's name as the page shows it, or "".
 * @param {number} name
 */
export function fileOfName(name) {
  const { file } = page.tables.names;
  return nameOf(file[file[name]] ?? -1);
}

/** @param {string} text */
export const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** @param {string} text */
export const patternOf = (text) => new RegExp(escapeRegExp(text), "i");

/**
 * Marks the names that contain a text, in any case.
 * @param {string} text
 */
export function namesContaining(text) {
  const pattern = patternOf(text);
  const marks = allNames.mark(pattern);
  if (!PART_EDGES.test(text)) return marks;

  // The text may cross an edge, but its words cannot. Only a name that has its longest word is put together.
  const word = text.split(PART_EDGES).reduce((a, b) => (b.length > a.length ? b : a));
  return allNames.mark(patternOf(word)).map((hasWord, name) => marks[name] || Number(hasWord && pattern.test(nameOf(name))));
}
