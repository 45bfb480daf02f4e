// Image files made from a formula, as BMP since that needs no encoder.

/** The same picture as `pattern` in tests/reference/browser.py. */
export function pattern(x, y) {
  const rings = Math.floor(((x - 90) ** 2 + (y - 120) ** 2) / 24);
  return [rings % 256, (x + y) >> 1, 255 * ((Math.floor(x / 28) + Math.floor(y / 28)) % 2)];
}

/** `width` must be a multiple of four. */
export function bmp(width, height, paint) {
  const HEADER_BYTES = 54;
  const file = Buffer.alloc(HEADER_BYTES + 3 * width * height);
  file.write("BM");
  const planesAndDepth = 1 + (24 << 16);
  const fields = [file.length, 0, HEADER_BYTES, 40, width, -height, planesAndDepth];
  for (const [i, field] of fields.entries()) file.writeInt32LE(field, 2 + 4 * i);
  for (let i = 0; i < width * height; i++) {
    file.set(paint(i % width, Math.floor(i / width)).toReversed(), HEADER_BYTES + 3 * i);
  }
  return file;
}
