// The data that page.go embeds in the page. The Go types explain each field.

/**
 * @typedef {{name: string, bytes: number[]}} Series
 * @typedef {{releases: string[], shown: number, stacks: {by: string, series: Series[]}[]}} Releases
 *
 * @typedef {object} Page
 * @property {string} title
 * @property {string[]} facts
 * @property {string} measure
 * @property {string} note
 * @property {string} base
 * @property {boolean} [byDominator]
 * @property {string[]} [categories]
 * @property {string[]} names
 * @property {Record<"depth" | "name" | "file" | "kind" | "tone" | "self", number[]> & {old?: number[], churn?: number[]}} nodes
 * @property {{name: number[], next: number[]}} terms
 * @property {{skip: number[], terms: number[], size: number[], old?: number[]}} parts
 * @property {Releases} [history]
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
