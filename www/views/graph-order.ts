// Orders the rows of a graph so that few edges cross. Sorting by the middle of each node's
// relatives gets close, and then each node in turn is tried at every place in its row ("sifting").

import type { Placed } from "./graph-layout.js";

const ROUNDS = 6;

/** Reorders each row, and sets each node's column to its index there. */
export function untangle(rows: Placed[][]): void {
  rows.forEach(number);
  let best = { crossings: Number.POSITIVE_INFINITY, rows };
  for (let round = 0; round < ROUNDS && best.crossings > 0; round++) {
    if (round % 2 === 0) for (const row of rows) sortBy(row, "parents");
    else for (const row of rows.toReversed()) sortBy(row, "children");
    for (const row of [...rows.toReversed(), ...rows]) sift(row);
    const crossings = rows.reduce((sum, row) => sum + crossingsUnder(row), 0);
    if (crossings < best.crossings) best = { crossings, rows: rows.map((row) => [...row]) };
  }
  rows.splice(0, rows.length, ...best.rows);
  rows.forEach(number);
}

function number(row: Placed[]): void {
  for (const [index, place] of row.entries()) place.column = index;
}

/** Nodes that have no such relatives stay where they are. */
function sortBy(row: Placed[], relatives: "parents" | "children"): void {
  const middle = (place: Placed) =>
    place[relatives].reduce((sum, { column }) => sum + column, 0) / place[relatives].length;
  const tied = row.filter((place) => place[relatives].length > 0);
  const sorted = tied.toSorted((a, b) => middle(a) - middle(b));
  for (const [index, { column }] of tied.entries()) row[column] = sorted[index] as Placed;
  number(row);
}

function sift(row: Placed[]): void {
  for (const place of [...row]) {
    const start = row.indexOf(place);
    row.splice(start, 1);
    // The crossings at each index, less those at the far left.
    const costs = [0];
    for (const [index, other] of row.entries()) {
      const gain = balance(place.parents, other.parents) + balance(place.children, other.children);
      costs.push((costs[index] as number) - gain);
    }
    const least = Math.min(...costs);
    row.splice(costs[start] === least ? start : costs.indexOf(least), 0, place);
  }
  number(row);
}

/** How many crossings are saved when the node with the `left` relatives moves past the other. */
function balance(left: Placed[], right: Placed[]): number {
  let saved = 0;
  for (const one of left) for (const other of right) saved += Math.sign(one.column - other.column);
  return saved;
}

function crossingsUnder(row: Placed[]): number {
  const ends: number[] = [];
  let crossings = 0;
  for (const { children } of row) {
    for (const { column } of children) for (const end of ends) crossings += Number(end > column);
    ends.push(...children.map(({ column }) => column));
  }
  return crossings;
}
