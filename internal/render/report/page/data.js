// The data that page.go embeds in the page. The Go types explain each field.

/**
 * @typedef {number[] | null} Column Go writes null for a column that has no values.
 * @typedef {{skip?: number[], sizes: Column}[]} Measured
 * @typedef {{text: string[] | null, counts: Column, parts: Column}} StoredTexts
 * @typedef {"module" | "section" | "path" | "scope" | "dependency" | "keeper"} Level
 *
 * @typedef {object} Tables
 * @property {{parts: StoredTexts, names: StoredTexts, file: number[]}} names
 * @property {Record<Level, {depth: number[], name: number[], kind: string[], retained?: Measured}>} outlines
 * @property {{depth: Column, name: Column, movedFrom?: number[], step?: number[], retained?: Measured}} calls
 * @property {{name: Column, next: Column}} terms
 * @property {{nodes: Record<Level, Column>, call: Column, tone: Column, focuses: Column, rows: Column, bare: Column}} pieces
 * @property {{call: Column, terms: Column, size: Measured, old?: Measured}} rows
 * @property {{name: Column, from: Column, kind: string[] | null}} steps
 *
 * @typedef {{view?: string, domain?: string, focus?: string, search?: string, by?: string, name?: string, file?: string}} Link
 * @typedef {{name: string, isSymbol?: boolean, bytes?: number, old?: number, note?: string, advice?: string, caveat?: string, link?: Link}} Entry
 * @typedef {Entry & {rows?: Entry[]}} List
 *
 * @typedef {{name: string, bytes: number[]}} Series
 * @typedef {{releases: string[], shown: number, stacks: {by: string, series: Series[]}[], changes: List[][]}} Releases
 *
 * @typedef {object} Page
 * @property {string} title
 * @property {string[]} facts
 * @property {string} note
 * @property {string} base
 * @property {boolean} hidesRoot
 * @property {string[]} [categories]
 * @property {{domain: string, label: string, phrase: string}[]} measures
 * @property {string} view
 * @property {boolean} hasFiles
 * @property {Record<string, string>} missing
 * @property {{warnings?: string[], note?: string, lists: List[], focuses?: string[]}} [overview]
 * @property {Releases} [history]
 * @property {Tables} tables
 */

/**
 * The data is JSON. In a large report, that is gzipped and then encoded in base64.
 * @returns {Promise<Page>}
 */
async function readPage() {
  const element = document.getElementById("data");
  const text = element?.textContent ?? "";
  if (element?.getAttribute("type") === "application/json") return JSON.parse(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export const page = await readPage();

export const isDiff = page.base !== "";
