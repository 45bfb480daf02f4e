// For tests of what comes in: a model that names an image's strongest colour, and images for it.

import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { bmp } from "./pictures.mjs";

export const MODEL = "./fixtures/colours/model.onnx";
export const COLOURS = `?model=${MODEL}&device=cpu&workers=1&window=16&stride=16`;
export const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];

export const plain = (colour) => bmp(32, 32, () => colour);

/** Red over three quarters, and green in the bottom right one. */
export const MOSTLY_RED = bmp(32, 32, (x, y) => (x >= 16 && y >= 16 ? GREEN : RED));

/** Three squares in a row: red, green and blue. */
export const STRIPES = bmp(96, 32, (x) => [RED, GREEN, BLUE][Math.floor(x / 32)]);

/** Writes `{ path: content }` into a new folder of this name, and gives its path. */
export function writeFolder(name, files) {
  const folder = join(mkdtempSync(join(tmpdir(), "keyhole-")), name);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Presses a button that opens the file chooser, and chooses these files or this folder. */
export async function choose(page, name, files) {
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name }).click();
  await (await chooser).setFiles(files);
}

/** The width and height of the image at a URL, and its colour at each `[x, y]`. */
export function pixelsAt(page, src, points) {
  return page.evaluate(
    async ([src, points]) => {
      const image = Object.assign(new Image(), { src });
      await image.decode();
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const colours = points.map(([x, y]) => [
        ...context.getImageData(x, y, 1, 1).data.slice(0, 3),
      ]);
      return { size: [image.width, image.height], colours };
    },
    [src, points],
  );
}
