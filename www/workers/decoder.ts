// Turns an image file into the pixels that a model sees.

import { checkImageSize, fitImage, imagePixelCount, type Preprocessing } from "../wasm/keyhole.js";
import { readBytes } from "./files.js";

/** Decoding more than this would leave tens of megabytes of wasm memory behind for good. */
const SMALL_FILE_BYTES = 8e6;
const SMALL_IMAGE_PIXELS = 4e6;

export type FitFile = (file: Blob, preprocessing: Preprocessing) => Promise<Uint8Array>;

export const fitFile: FitFile = async (file, preprocessing) => {
  checkImageSize(file.size);
  return fitImage(await readBytes(file), preprocessing);
};

/** Like `fitFile`, but gives nothing for a photo that needs a worker of its own. */
export async function fitSmallFile(
  file: Blob,
  preprocessing: Preprocessing,
): Promise<Uint8Array | undefined> {
  if (file.size > SMALL_FILE_BYTES) return undefined;
  const bytes = await readBytes(file);
  const isSmall = imagePixelCount(bytes) <= SMALL_IMAGE_PIXELS;
  return isSmall ? fitImage(bytes, preprocessing) : undefined;
}
