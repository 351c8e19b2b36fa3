// The squarified layout of Bruls, Huizing and van Wijk.

/** @typedef {{x: number, y: number, w: number, h: number}} Box */

/**
 * Divides a box among weights, which are above zero and should be largest first.
 * @param {number[]} weights @param {Box} box @returns {Box[]}
 */
export function squarify(weights, { x, y, w, h }) {
  const scale = (w * h) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < areas.length) {
    const upright = w >= h;
    const side = Math.max(upright ? h : w, 1e-9);
    const row = nextRow(areas, boxes.length, side);
    const thickness = row.reduce((sum, area) => sum + area, 0) / side;
    let along = 0;
    for (const area of row) {
      const length = area / thickness;
      boxes.push(upright ? { x, y: y + along, w: thickness, h: length } : { x: x + along, y, w: length, h: thickness });
      along += length;
    }
    if (upright) {
      x += thickness;
      w -= thickness;
    } else {
      y += thickness;
      h -= thickness;
    }
  }
  return boxes;
}

/**
 * Returns the areas for the next row. A row grows for as long as that improves its worst aspect ratio.
 * @param {number[]} areas @param {number} start @param {number} side
 */
function nextRow(areas, start, side) {
  let sum = 0;
  let least = Infinity;
  let most = 0;
  let best = Infinity;
  let end = start;
  for (; end < areas.length; end++) {
    sum += areas[end];
    least = Math.min(least, areas[end]);
    most = Math.max(most, areas[end]);
    const square = (sum / side) ** 2;
    const worst = Math.max(most / square, square / least);
    if (worst > best) break;
    best = worst;
  }
  return areas.slice(start, end);
}
