// Lays a graph out in rows. Every edge drops one patch, so a node's row follows from its size and
// no edge skips a row: a few sweeps of averaging do what a general layout library would, in far
// less than a frame.

import type { Sag, SagEdge, SagNode } from "../wasm/keyhole.js";

const SWEEPS = 3;

export interface Placed {
  node: SagNode;
  row: number;
  /** In node widths from the left. Neighbours are at least one apart. */
  column: number;
  parents: { parent: Placed; edge: SagEdge }[];
  children: Placed[];
}

/** A connected part of the graph. */
export interface Family {
  nodes: Placed[];
  rows: number;
  columns: number;
}

export function layOut({ nodes, edges }: Sag): Family[] {
  const placed = nodes.map(
    (node): Placed => ({ node, row: 0, column: 0, parents: [], children: [] }),
  );
  for (const edge of edges) {
    const [parent, child] = [placed[edge.from], placed[edge.to]] as [Placed, Placed];
    parent.children.push(child);
    child.parents.push({ parent, edge });
  }
  const unseen = new Set(placed);
  const families: Family[] = [];
  for (const first of unseen) {
    const members = new Set([first]);
    for (const member of members) {
      unseen.delete(member);
      for (const relative of [...parentsOf(member), ...member.children]) members.add(relative);
    }
    families.push(arrange([...members]));
  }
  return families;
}

function parentsOf({ parents }: Placed): Placed[] {
  return parents.map(({ parent }) => parent);
}

function arrange(members: Placed[]): Family {
  const largest = Math.max(...members.map(({ node }) => node.patches.length));
  const rows: Placed[][] = [];
  // Among equals, the likeliest goes on the left.
  for (const member of members.toSorted((a, b) => b.node.probability - a.node.probability)) {
    member.row = largest - member.node.patches.length;
    rows[member.row] = [...(rows[member.row] ?? []), member];
  }
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of rows) align(row);
  }
  const left = Math.min(...members.map(({ column }) => column));
  for (const member of members) member.column -= left;
  const columns = Math.max(...members.map(({ column }) => column)) + 1;
  return { nodes: rows.flat(), rows: rows.length, columns };
}

/** Puts each node of a row as near to the mean of its parents as it can be without overlap. */
function align(row: Placed[]): void {
  const mean = (columns: number[]) => columns.reduce((a, b) => a + b) / columns.length;
  const wishes = row.map((member) => {
    const anchors = member.parents.length > 0 ? parentsOf(member) : member.children;
    return { member, column: anchors.length > 0 ? mean(anchors.map((it) => it.column)) : 0 };
  });
  wishes.sort((a, b) => a.column - b.column);

  // Nodes that would collide form a block, which sits where its members want to be on average.
  const blocks: (typeof wishes)[] = [];
  const start = (block: typeof wishes) => mean(block.map(({ column }, i) => column - i));
  for (const wish of wishes) {
    let block = [wish];
    for (
      let last = blocks.at(-1);
      last && start(last) + last.length > start(block);
      last = blocks.at(-1)
    ) {
      block = [...last, ...block];
      blocks.pop();
    }
    blocks.push(block);
  }
  for (const block of blocks) {
    for (const [i, { member }] of block.entries()) member.column = start(block) + i;
  }
  row.sort((a, b) => a.column - b.column);
}
