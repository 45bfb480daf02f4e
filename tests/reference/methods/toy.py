"""Writes crates/explain/tests/expected from Pillow, torchvision, timm, Captum and NumPy.

    python tests/reference/methods/toy.py

The pictures and the toy model are formulas, which crates/explain/tests/explain/fakes.rs repeats.
"""

import json
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from timm.data.transforms_factory import transforms_imagenet_eval

import common

OUT = Path(__file__).parents[3] / "crates/explain/tests/expected"
WIDTH, HEIGHT = 44, 36


def pattern(width: int, height: int) -> Image.Image:
    y, x, c = np.mgrid[:height, :width, :3]
    values = 20 + (x * x // 3 + (5 + 4 * c) * y + x * y // 5 + 60 * c) % 210
    return Image.fromarray(values.astype(np.uint8))


def features(batch: torch.Tensor) -> torch.Tensor:
    inputs = batch.permute(0, 2, 3, 1).flatten(1).double()
    i, j = torch.arange(inputs.shape[1])[:, None], torch.arange(21)[None]
    return torch.tanh(inputs @ (((i * (2 * j + 3) + i // 7) % 19 - 8.5).double() / 2000))


def logits(batch: torch.Tensor) -> torch.Tensor:
    return 4 * features(batch)[:, :6]


def save_sheet(name: str, pictures: list[Image.Image]) -> None:
    """The pictures' pixels end to end, as one row of a PNG."""
    pixels = np.concatenate([np.array(picture).reshape(-1, 3) for picture in pictures])
    Image.fromarray(pixels[None]).save(OUT / f"{name}.png", optimize=True)


def fits() -> list[dict]:
    cases, pictures = [], []
    for source, size, mode, crop_pct, interpolation in [
        ((97, 61), (16, 16), "center", 0.875, "bicubic"),
        ((61, 97), (16, 16), "center", 0.875, "bilinear"),
        ((46, 36), (16, 16), "center", 0.875, "bicubic"),
        ((50, 36), (16, 16), "center", 0.875, "lanczos"),
        ((97, 61), (16, 16), "center", 0.9, "nearest"),
        ((7, 5), (16, 16), "center", 0.95, "bicubic"),
        ((1, 1), (16, 16), "center", 0.875, "bicubic"),
        ((900, 3), (16, 16), "center", 0.875, "bicubic"),
        ((97, 61), (12, 20), "center", 0.875, "bicubic"),
        ((97, 61), (20, 12), "squash", 0.9, "bicubic"),
        ((97, 61), (16, 16), "squash", 1.0, "bilinear"),
        ((97, 55), (16, 16), "border", 1.0, "bicubic"),
    ]:
        transform = transforms_imagenet_eval(size[::-1], crop_pct, mode, None, interpolation)
        picture = pattern(*source)
        for step in transform.transforms[:2]:
            picture = step(picture)
        pictures.append(picture)
        cases.append(
            dict(source=source, size=size, mode=mode, cropPct=crop_pct, interpolation=interpolation)
        )
    save_sheet("fits", pictures)
    return cases


def augmentations() -> list[dict]:
    hidden = np.array(pattern(WIDTH, HEIGHT))
    hidden[5:17, 9:25] = np.floor(255 * common.MEAN.flatten().numpy() + 0.5)
    cases = [
        dict(operation=operation, strength=strength)
        for operation in common.TORCHVISION_NAMES
        for strength in {
            "autocontrast": [30],
            "equalise": [30],
            "posterise": [5, 13, 30],
            "solarise": [3, 13, 30],
        }.get(operation, [-30, -7, 20])
    ]
    save_sheet("augmentations", [common.augment(Image.fromarray(hidden), **case) for case in cases])
    return cases


def main() -> None:
    image = pattern(WIDTH, HEIGHT)
    pixels = common.levels(image)
    baselines = {name: common.baseline(pixels, name) for name in ["black", "mean", "blur"]}
    expected = {
        "fits": fits(),
        "augmentations": augmentations(),
        "occlusion": {
            name: common.rounded(common.occlusion(logits, pixels, under, 2, 12, 5)[::2, ::3])
            for name, under in baselines.items()
        },
        "views": [dict(operation=name, strength=strength) for name, strength in common.VIEWS],
        "subspace": common.rounded(common.subspace(features, image, common.VIEWS, 16, 9)),
        "patches": {
            name: common.rounded(
                features(common.normalise(common.keep_patches(pixels, under, 5, [0, 7, 8, 24]))[None])
            )
            for name, under in baselines.items()
        },
    }
    (OUT / "toy.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
