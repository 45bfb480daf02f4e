// The graph as an SVG file that stands alone: its pictures are inside it, and it has no styles.

import { html, render, svg } from "lit";
import type { Explanation, Sag } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { modelName } from "./format.js";
import { Drawing, FIGURE_COLOURS } from "./graph-drawing.js";
import { layOut, type Placed } from "./graph-layout.js";
import { thumbnail } from "./patch-pictures.js";
import { rootsFinding, targetName } from "./roots.js";

const ROOM_COLUMNS = 13;
const LEAST_WIDTH_PX = 640;
const MARGIN_PX = 24;
/** SVG does not wrap text. A letter is taken to be this wide, and a line this tall, in ems. */
const LETTER_EM = 0.54;
const LINE_EM = 1.45;
/** What XML cannot hold, even escaped. */
const NOT_XML = /(?!\s)\p{Cc}|[\v\f\p{Cs}\ufffe\uffff]/gu;

interface Paragraph {
  text: string;
  sizePx: number;
  colour: string;
}

/** `result` must hold a graph. */
export async function graphFigure(result: Explanation): Promise<string> {
  const { pictures, model, settings, statements } = result;
  const sag = result.sag as Sag;
  const words = wording.graph;
  const { ink, muted } = FIGURE_COLOURS;
  const [drawing, layout] = [new Drawing(pictures, sag), layOut(sag, ROOM_COLUMNS)];
  const size = drawing.sizeOf(layout);
  const width = Math.ceil(Math.max(size.width + MARGIN_PX, LEAST_WIDTH_PX));

  const title = words.figureTitle(targetName(result));
  const heading = textBlock(width, [
    { text: title, sizePx: 22, colour: ink },
    { text: rootsFinding(sag), sizePx: 15, colour: ink },
    ...statements.map(({ message }) => ({ text: message, sizePx: 13, colour: muted })),
  ]);
  const baseline = wording.settings.baselines[settings.baseline ?? "black"];
  const footing = textBlock(width, [
    { text: sag.formula, sizePx: 14, colour: ink },
    { text: words.caption(modelName(model.id), baseline), sizePx: 12, colour: muted },
  ]);
  const graphTop = MARGIN_PX + heading.heightPx;
  const height = Math.ceil(graphTop + size.height + footing.heightPx + MARGIN_PX);

  const placeView = async (place: Placed) => {
    const href = await thumbnail(pictures, { grid: sag.grid, patches: place.node.patches });
    return svg`<g transform=${drawing.origin(place)}>${drawing.edges(place)}${drawing.node(place, href)}</g>`;
  };
  const holder = document.createElement("div");
  render(
    html`<svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" font-family="Helvetica, Arial, sans-serif">
      <title>${title}</title>
      <rect width=${width} height=${height} fill="#fff" />
      <g transform="translate(${MARGIN_PX},${MARGIN_PX / 2})">${heading.shapes}</g>
      <g transform="translate(${(width - size.width) / 2},${graphTop})">
        ${await Promise.all(layout.places.map(placeView))}
      </g>
      <g transform="translate(${MARGIN_PX},${graphTop + size.height})">${footing.shapes}</g>
    </svg>`,
    holder,
  );
  const markup = new XMLSerializer().serializeToString(holder.firstElementChild as Element);
  return markup.replace(/<!--.*?-->/g, "").replace(NOT_XML, "\ufffd");
}

function textBlock(widthPx: number, paragraphs: Paragraph[]) {
  let heightPx = 0;
  const shapes = paragraphs.flatMap(({ text, sizePx, colour }) => {
    const letters = Math.floor((widthPx - 2 * MARGIN_PX) / (LETTER_EM * sizePx));
    const lines = text.match(new RegExp(`.{1,${letters}}(\\s|$)|.{1,${letters}}`, "gu")) ?? [];
    return lines.map((line) => {
      heightPx += Math.round(LINE_EM * sizePx);
      return svg`<text y=${heightPx} font-size=${sizePx} fill=${colour}>${line.trim()}</text>`;
    });
  });
  return { shapes, heightPx };
}
