// A heatmap in one sentence: how strong it is at its strongest, and where that is.

import type { Heatmap, Pictures } from "../../wasm/keyhole.js";
import { wording } from "../../wording/index.js";
import { valueText } from "./canvas.js";
import { decode } from "./colours.js";

/** A map whose strongest colour means less than this could be mistaken for a strong result. */
const SLIGHT_FALL = 0.05;

export function findingOf(heatmap: Heatmap, pictures: Pictures): string {
  const { unit, scale } = heatmap;
  const words = wording.heatmap;
  if (unit === "probability-fall" && scale < SLIGHT_FALL)
    return words.slight(valueText(scale, unit));
  const peak = decode(heatmap).pixels.reduce((most, value) => Math.max(most, value || 0), 0);
  if (peak === 0) return words.nothingInFavour;
  return words.units[unit].finding(placeOf(heatmap, pictures, peak), valueText(peak, unit));
}

/** The ninth of the picture that has most of the strongest colour. */
function placeOf(heatmap: Heatmap, { width, height }: Pictures, peak: number): string {
  const { pixels, range } = decode(heatmap);
  const counts = new Array<number>(9).fill(0);
  const third = (px: number, sidePx: number) => Math.floor((3 * px) / sidePx);
  pixels.forEach((value, pixel) => {
    const ninth = 3 * third(Math.floor(pixel / width), height) + third(pixel % width, width);
    if (value >= Math.min(peak, range.high)) counts[ninth] = (counts[ninth] ?? 0) + 1;
  });
  const ninth = counts.indexOf(Math.max(...counts));
  return wording.heatmap.place(Math.floor(ninth / 3), ninth % 3);
}
