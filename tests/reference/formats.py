"""Small image files of every kind, each with the pixels that Pillow gives for it.

    pip install numpy pillow pypng
    python tests/reference/formats.py

Pillow cuts or clips 16 bits, where Keyhole scales them, so NumPy gives the pixels of those files.
"""

import base64
import io
import json
from pathlib import Path

import numpy as np
import png
from PIL import ExifTags, Image, ImageOps

ROOT = Path(__file__).parents[2]
OUT = ROOT / "crates/explain/tests/expected/formats.json"
WIDTH, HEIGHT = 21, 13

y, x = np.mgrid[:HEIGHT, :WIDTH]
# Smooth, as a photo is, and different under each of the eight orientations.
LEVELS = np.stack([x / WIDTH, y / HEIGHT, 0.5 + 0.4 * np.sin((x + 2 * y) / 7), (x + y) / 32], -1)
RGBA = Image.fromarray((255 * LEVELS).round().astype(np.uint8))
RGB = RGBA.convert("RGB")
cases = []


def add(name, file, seen=None):
    seen = seen or ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    white = Image.new("RGBA", seen.size, "white")
    rgb = Image.alpha_composite(white, seen.convert("RGBA")).convert("RGB").tobytes()
    file, rgb = (base64.b64encode(data).decode() for data in (file, rgb))
    cases.append({"name": name, "width": seen.width, "file": file, "rgb": rgb})


def scaled(deep):
    return Image.fromarray((deep / 257).round().astype(np.uint8).squeeze())


def save(name, image, seen=None, **options):
    file = io.BytesIO()
    image.save(file, name.split()[0], **options)
    add(name, file.getvalue(), seen)


def save_png(name, channels, depth, **options):
    """Pillow writes neither every depth nor interlaced files."""
    samples = (LEVELS[..., channels] * (2**depth - 1)).round().astype(np.uint16)
    kind = {"greyscale": len(channels) < 3, "alpha": 3 in channels}
    file = io.BytesIO()
    writer = png.Writer(WIDTH, HEIGHT, bitdepth=depth, **kind, **options)
    writer.write(file, samples.reshape(HEIGHT, -1).tolist())
    add(f"png {name}, {depth} bits", file.getvalue(), scaled(samples) if depth == 16 else None)


def second_frame():
    return {"save_all": True, "append_images": [ImageOps.invert(RGB)]}


def turned(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


for orientation in range(1, 9):
    save(f"jpeg orientation {orientation}", RGB, exif=turned(orientation))
for name, options in {"png": {}, "webp": {"lossless": True}, "tiff": {}}.items():
    save(f"{name} orientation 6", RGB, exif=turned(6), **options)
save("jpeg orientation in XMP", RGB, xmp=b'<rdf:Description tiff:Orientation="8"/>')
for subsampling in ["4:4:4", "4:2:2"]:
    save(f"jpeg {subsampling}", RGB, subsampling=subsampling)
save("jpeg progressive", RGB, progressive=True)
save("jpeg in RGB", RGB, keep_rgb=True)
save("jpeg grey", RGB.convert("L"))
CMYK = Image.frombytes("CMYK", RGBA.size, RGBA.tobytes())
save("jpeg CMYK", CMYK)
save("mpo of two pictures", RGB, **second_frame())

for depth in [1, 2, 4, 8, 16]:
    save_png("grey", [2], depth)
for depth in [8, 16]:
    for name, channels in {"grey, alpha": [2, 3], "RGB": [0, 1, 2], "RGBA": [0, 1, 2, 3]}.items():
        save_png(name, channels, depth)
save_png("interlaced", [0, 1, 2], 8, interlace=True)
for depth in [1, 2, 4, 8]:
    save(f"png palette, {depth} bits", RGB.quantize(2**depth), bits=depth)
save("png palette with alpha", RGBA.quantize(64))
save("png with one clear colour", RGB, transparency=RGB.getpixel((3, 3)))
save("png animated", RGB, **second_frame())
save("png of one pixel", RGB.crop((5, 5, 6, 6)))

for name, image in {"RGB": RGB, "RGBA": RGBA}.items():
    save(f"webp lossy {name}", image)
    save(f"webp lossless {name}", image, lossless=True)
    save(f"webp animated {name}", image, lossless=True, **second_frame())
save("gif with a clear colour", RGB.quantize(16), transparency=3)
save("gif animated", RGB, **second_frame())

for mode in ["1", "L", "P", "RGB"]:
    save(f"bmp {mode}", RGB.convert(mode))
save("bmp with an unused fourth byte", RGBA)
for mode in ["1", "L", "LA", "P", "RGB", "RGBA"]:
    save(f"tiff {mode}", (RGBA if "A" in mode else RGB).convert(mode))
save("tiff CMYK", CMYK)
for compression in ["tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg"]:
    save(f"tiff {compression}", RGB, compression=compression)
save("tiff group4", RGB.convert("1"), compression="group4")
save("tiff of two pages", RGB, **second_frame())
deep = (LEVELS[..., 2] * 65535).round().astype(np.uint16)
save("tiff of 16 bits", Image.fromarray(deep), seen=scaled(deep))

OUT.write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")

# For the browser's own decoder: red on the left and blue on the right, once it has been turned.
halves = Image.new("RGB", (32, 64), "blue")
halves.paste("red", (0, 32, 32, 64))
halves.save(ROOT / "tests/fixtures/halves.avif", exif=turned(6), quality=100)
