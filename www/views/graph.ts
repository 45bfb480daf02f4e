// The graph in SVG: a thumbnail for each set, with its confidence and the dropped patch outlined.

import { html, nothing, type SVGTemplateResult, svg, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { styleMap } from "lit/directives/style-map.js";
import type { Explanation, Sag, SagNode } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { onActivate } from "./fields.js";
import { decimal, share } from "./format.js";
import { type Family, layOut, type Placed } from "./graph-layout.js";
import { hidden, outline } from "./patches.js";

const THUMBNAIL_PX = 96;
const COLUMN_PX = 110;
/** Under a thumbnail: its two numbers, the button for more, and then the edges. */
const CAPTION_PX = 22;
const MORE_PX = 24;
const EDGE_PX = 46;
const MARGIN_PX = 4;
/** A wide graph shrinks to this before it scrolls. */
const LEAST_SCALE = 0.6;

export interface GraphActions {
  inspect(node: SagNode): void;
  /** Missing while a job runs. */
  expand?(node: SagNode): void;
}

export function graphView(result: Explanation, sag: Sag, actions: GraphActions): TemplateResult {
  const { pictures, target } = result;
  const words = wording.graph;
  const scale = THUMBNAIL_PX / Math.max(pictures.width, pictures.height);
  const [width, height] = [pictures.width * scale, pictures.height * scale];
  const rowPx = height + CAPTION_PX + MORE_PX + EDGE_PX;
  const centre = ({ column }: Placed) => (column + 0.5) * COLUMN_PX;
  const top = ({ row }: Placed) => MARGIN_PX + row * rowPx;
  /** From 0 for no fall to 1 for the whole photo's confidence. */
  const fall = (from: SagNode, to: SagNode) =>
    Math.min(1, Math.max(0, (from.probability - to.probability) / target.probability)) || 0;

  const edges = (child: Placed) =>
    child.parents.map(({ parent }) => {
      const from = top(parent) + height + CAPTION_PX + (parent.node.more ? MORE_PX : 0);
      const bend = top(child) - EDGE_PX / 2;
      const path = `M${centre(parent)},${from}V${bend - EDGE_PX / 2}C${centre(parent)},${bend} ${centre(child)},${bend} ${centre(child)},${top(child)}`;
      return svg`<path class="edge" d=${path} style=${styleMap({ "--fall": fall(parent.node, child.node) })} />`;
    });

  const dropped = ({ node, parents }: Placed) =>
    parents.map(({ parent, edge }) => {
      const strength = styleMap({ "--fall": fall(parent.node, node) });
      return svg`<path class="dropped" d=${outline(edge.removed, sag.grid, pictures)} style=${strength} />`;
    });

  const moreButton = (node: SagNode) => {
    const expand = () => actions.expand?.(node);
    return svg`<g
      class="more" role="button" tabindex="0" aria-disabled=${!actions.expand}
      aria-label=${words.expand(node.patches.length)} @click=${expand} @keydown=${onActivate(expand)}
      transform="translate(${width / 2},${height + CAPTION_PX})"
    >
      <rect x="-29" y="2" width="58" height=${MORE_PX - 2} rx=${MORE_PX / 2 - 1} />
      <text y="17">${words.more}</text>
    </g>`;
  };

  const nodeView = (placed: Placed): SVGTemplateResult => {
    const { node } = placed;
    const { patches, probability } = node;
    const relative = share(probability / target.probability);
    const id = `node-${patches.join("-")}`;
    const inspect = () => actions.inspect(node);
    return svg`<g class="place">
      ${edges(placed)}
      <g transform="translate(${centre(placed) - width / 2},${top(placed)})">
        <g
          class="node ${node.root ? "root" : ""}" role="button" tabindex="0"
          aria-label=${words.node(patches.length, relative, decimal(probability))}
          @click=${inspect} @keydown=${onActivate(inspect)}
        >
          <svg width=${width} height=${height} viewBox="0 0 ${pictures.width} ${pictures.height}">
            ${hidden({ pictures: "sag", id, patches, grid: sag.grid, size: pictures, ghost: true })}
            ${dropped(placed)}
          </svg>
          <rect class="border" width=${width} height=${height} rx="2" />
          <text x=${width / 2} y=${height + 16}>
            <tspan class="relative">${relative}</tspan>
            <tspan class="absolute" dx="2">${words.absolute(decimal(probability))}</tspan>
          </text>
        </g>
        ${node.more ? moreButton(node) : nothing}
      </g>
    </g>`;
  };

  const familyView = ({ nodes, rows, columns }: Family) => {
    const [widthPx, heightPx] = [columns * COLUMN_PX, rows * rowPx - EDGE_PX + 2 * MARGIN_PX];
    const fit = styleMap({ maxWidth: `${widthPx}px`, minWidth: `${widthPx * LEAST_SCALE}px` });
    return html`<div class="family">
      <svg viewBox="0 0 ${widthPx} ${heightPx}" width=${widthPx} style=${fit} role="group" aria-label=${words.figure}>
        ${repeat(nodes, ({ node }) => node.patches.join(), nodeView)}
      </svg>
    </div>`;
  };

  const firstRoot = ({ nodes }: Family) => nodes[0]?.node.patches.join();
  return html`<div class="graph">${repeat(layOut(sag), firstRoot, familyView)}</div>`;
}
