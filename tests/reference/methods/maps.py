"""Writes crates/explain/tests/expected/maps.json from PyTorch, torchvision, Captum and NumPy.

    python tests/reference/methods/maps.py

It uses the picture and the model of toy.py.
"""

import json

import numpy as np
import torch
from captum.attr import Occlusion
from torch.nn.functional import interpolate

import common
from toy import HEIGHT, OUT, WIDTH, features, logits, pattern

IMAGE = pattern(WIDTH, HEIGHT)
PIXELS = common.levels(IMAGE)
BLACK = torch.zeros_like(PIXELS)
WINDOW, STRIDE = 12, 5
CLASS, RIVAL = 2, 4


def sampled(values) -> list[float]:
    return [float(f"{value:.6g}") for value in np.ravel(np.asarray(values)[::3, ::4])]


def probability(pixels: torch.Tensor, classes=range(6)) -> float:
    """The class's share among these."""
    return float(logits(common.normalise(pixels[None]))[0, classes].softmax(0)[classes.index(CLASS)])


def window_sums(score) -> tuple[np.ndarray, np.ndarray]:
    """Per pixel, the sum of the scores of the windows that cover it, and their number."""
    sums, counts = np.zeros((2, HEIGHT, WIDTH))
    for top in range(0, HEIGHT - WINDOW + STRIDE, STRIDE):
        for left in range(0, WIDTH - WINDOW + STRIDE, STRIDE):
            place = np.s_[..., top : top + WINDOW, left : left + WINDOW]
            hidden = PIXELS.clone()
            hidden[place] = 0
            sums[place] += score(hidden)
            counts[place] += 1
    return sums, counts


def feature_occlusion(order: float) -> np.ndarray:
    def vector(pixels):
        return features(common.normalise(pixels[None]))[0].numpy()

    whole = vector(PIXELS)
    sums, counts = window_sums(lambda hidden: np.linalg.norm(whole - vector(hidden), order))
    return sums / counts / np.linalg.norm(whole, order)


def summed() -> np.ndarray:
    sums, _ = window_sums(lambda hidden: 1 - probability(hidden) / probability(PIXELS))
    return sums / np.abs(sums).sum()


def contrast() -> np.ndarray:
    def log_odds(batch):
        scores = logits(common.normalise(batch))
        return scores[:, CLASS] - scores[:, RIVAL]

    shapes = (3, WINDOW, WINDOW), (3, STRIDE, STRIDE)
    return Occlusion(log_odds).attribute(PIXELS[None], *shapes, BLACK[None])[0, 0].numpy()


def composition() -> np.ndarray:
    maps = [common.occlusion(logits, PIXELS, BLACK, CLASS, WINDOW, STRIDE), feature_occlusion(2)]
    return np.mean([part.clip(0) / part.clip(0).sum() for part in maps], axis=0)


def metrics(name: str, steps: int, classes) -> dict:
    """Of a map with many ties, and with pixels that have no value."""
    pixel = np.arange(WIDTH * HEIGHT)
    heat = np.where(pixel % 53 == 0, -np.inf, (pixel // 3 * 7 + pixel // WIDTH) % 23 - 11)
    order = np.argsort(-heat, kind="stable")
    under = common.baseline(PIXELS, name)
    counts = np.floor(np.linspace(0, len(pixel), steps + 1) + 0.5).astype(int)
    deletion, insertion = [], []
    for count in counts:
        hottest = torch.from_numpy(np.isin(pixel, order[:count]).reshape(HEIGHT, WIDTH))
        deletion.append(probability(torch.where(hottest, under, PIXELS), classes))
        insertion.append(probability(torch.where(hottest, PIXELS, under), classes))
    enough = (counts > 0) & (np.array(insertion) >= 0.99 * probability(PIXELS, classes))
    areas = [np.trapezoid(curve, dx=1 / steps) for curve in (deletion, insertion)]
    return {
        "figures": common.rounded([counts[enough][0] / len(pixel), *areas]),
        "curves": common.rounded(deletion + insertion),
    }


def enlarged(cells: torch.Tensor, size, corners: bool) -> torch.Tensor:
    return interpolate(cells[None, None], size, mode="bilinear", align_corners=corners)[0, 0]


def soft_masks() -> dict:
    cells = (torch.arange(16) * 7 % 5 / 4).view(4, 4)
    return {
        "corners": sampled(enlarged(cells, (HEIGHT, WIDTH), True)),
        "framed": sampled(enlarged(cells, (45, 55), False)[8 : 8 + HEIGHT, 2 : 2 + WIDTH]),
    }


def igos(side: int = 9, steps: int = 5, iterations: int = 3) -> list[float]:
    """On a model whose probability is linear in a square of its input, so that noise does nothing."""

    def score(mask, share=1.0):
        shown = share * enlarged(mask, (HEIGHT, WIDTH), True) * PIXELS
        return 0.75 + 0.3 * common.normalise(shown)[:, 20:30, 8:20].mean()

    def penalty(mask):
        return (1 - mask).abs().mean() + 20 * sum(mask.diff(dim=axis).square().mean() for axis in (0, 1))

    mask = torch.ones(side, side, dtype=torch.float64)
    for _ in range(iterations):
        mask.requires_grad_()
        path = sum(score(mask, step / steps) for step in range(1, steps + 1)) / steps
        (direction,) = torch.autograd.grad(path + penalty(mask), mask)
        mask = mask.detach()
        for length in 200 * 0.2 ** np.arange(11):
            moved = (mask - length * direction).clamp(0, 1)
            gain = score(mask) + penalty(mask) - score(moved) - penalty(moved)
            if gain >= 1e-4 * length * direction.square().sum():
                break
        mask = moved
    return common.rounded(1 - mask)


def augmentation_changes() -> dict:
    """For each operation and each of its strengths from the lowest, a weighted sum of its changes."""
    before = np.array(IMAGE).astype(int).ravel()
    weights = np.arange(len(before)) % 7 + 1

    def change(operation, strength):
        after = np.array(common.augment(IMAGE, operation, strength)).ravel()
        return int(np.abs(after - before) @ weights)

    lowest = {"autocontrast": 30, "equalise": 30, "posterise": 0, "solarise": 0}
    return {
        operation: [change(operation, strength) for strength in range(lowest.get(operation, -30), 31)]
        for operation in common.TORCHVISION_NAMES
    }


def main() -> None:
    narrow = common.canonical_cosines(features, IMAGE, common.VIEWS, 16, 9, dimension=4)
    expected = {
        "features": {
            name: sampled(feature_occlusion(order))
            for name, order in [("l1", 1), ("l2", 2), ("max", np.inf)]
        },
        "summed": sampled(summed()),
        "contrast": sampled(contrast()),
        "composition": sampled(composition()),
        "narrow": {
            "scores": common.rounded([1 - np.mean(cosines[:3] ** 2) for cosines in narrow]),
            "angles": common.rounded([np.degrees(np.arccos(cosines[:3])) for cosines in narrow]),
        },
        "metrics": {
            "black": metrics("black", 32, range(6)),
            "mean": metrics("mean", 10, [CLASS, RIVAL]),
            "blur": metrics("blur", 7, range(6)),
        },
        "soft": soft_masks(),
        "igos": igos(),
        "changes": augmentation_changes(),
    }
    (OUT / "maps.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


main()
