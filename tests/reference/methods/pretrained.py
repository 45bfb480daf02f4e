"""Compares the command line with timm, Captum and NumPy on the default model and the samples.

    python tests/reference/methods/pretrained.py write KEYHOLE    rewrites tests/cli/expected.json
    python tests/reference/methods/pretrained.py measure KEYHOLE  prints the errors on every sample

KEYHOLE is the program. For `write` it only names the sets of patches that PyTorch then scores.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image

import common

ROOT = Path(__file__).parents[3]
SAMPLES = sorted((ROOT / "www/public/samples").glob("*.jpg"))
action, keyhole = sys.argv[1:]
out = Path(tempfile.mkdtemp())

torch.set_grad_enabled(False)
model = timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=True).eval()
transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))


def features(batch: torch.Tensor) -> torch.Tensor:
    return model.forward_head(model.forward_features(batch), pre_logits=True)


def probabilities(photo: Path) -> torch.Tensor:
    return model(transform(Image.open(photo).convert("RGB"))[None])[0].softmax(0)


def fitted(photo: Path) -> Image.Image:
    resize, crop = transform.transforms[:2]
    return crop(resize(Image.open(photo).convert("RGB")))


def explain(photo: Path, *flags: str) -> dict:
    call = [keyhole, "explain", photo, "--out", out, "--device", "cpu", *flags]
    subprocess.run(call, check=True, stdout=subprocess.DEVNULL)
    return json.loads((out / f"{photo.stem}.keyhole.json").read_text())


def occlusion(photo: Path, target: int, window: int, stride: int) -> np.ndarray:
    pixels = common.levels(fitted(photo))
    return common.occlusion(model, pixels, 0 * pixels, target, window, stride)


def scorer(photo: Path, target: int):
    pixels = common.levels(fitted(photo))

    def score(patches) -> float:
        hidden = common.keep_patches(pixels, 0 * pixels, 7, patches)
        return float(model(common.normalise(hidden)[None])[0].softmax(0)[target])

    return score


def children(patches: list[int]) -> list[list[int]]:
    return [[patch for patch in patches if patch != dropped] for dropped in patches]


def write() -> None:
    top = {}
    for photo in SAMPLES:
        values, indices = probabilities(photo).topk(5)
        top[photo.stem] = list(zip(indices.tolist(), common.rounded(values)))
    photo = ROOT / "tests/cli/lorikeet.png"
    Image.open(SAMPLES[0].with_stem("lorikeet")).resize((300, 200), Image.BICUBIC).save(photo, optimize=True)
    target = int(probabilities(photo).argmax())
    score, sets = scorer(photo, target), []
    for node in explain(photo, "--method", "sag", "--search", "beam")["sag"]["nodes"]:
        wanted = [node["patches"]] + (children(node["patches"]) if node["root"] else [])
        sets += [patches for patches in wanted if patches not in sets]
    expected = {
        "top": top,
        "probability": score(range(49)),
        "occlusion": common.rounded(occlusion(photo, target, 64, 16)[::16, ::16]),
        "subspace": common.rounded(common.subspace(features, fitted(photo), common.VIEWS, 96, 64)),
        "sets": [[patches, round(score(patches), 6)] for patches in sets],
    }
    (ROOT / "tests/cli/expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


def measure(photo: Path) -> dict:
    """The largest errors, and how many roots PyTorch finds insufficient or not minimal."""
    saved = explain(photo)
    target, theirs = saved["target"]["index"], probabilities(photo)
    errors = {
        "probability": max(abs(it["probability"] - float(theirs[it["index"]])) for it in saved["top"]),
        "occlusion": abs(np.load(out / f"{photo.stem}.npy") - occlusion(photo, target, 64, 16)).max(),
    }
    saved = explain(photo, "--method", "subspace", "--stride", "54")
    scores = [window["score"] for window in saved["heatmap"]["windows"]]
    reference = common.subspace(features, fitted(photo), common.VIEWS, 64, 54)
    errors["subspace"] = abs(np.array(scores) - reference).max()

    sag, score = explain(photo, "--method", "sag")["sag"], scorer(photo, target)
    errors["nodes"] = max(abs(node["probability"] - score(node["patches"])) for node in sag["nodes"])
    enough = 0.9 * float(theirs[target])
    roots = [root["patches"] for root in sag["roots"]]
    wrong = [root for root in roots if not score(root) >= enough > max(map(score, children(root)))]
    return errors | {"roots": len(roots), "wrong roots": len(wrong)}


if action == "write":
    write()
else:
    for photo in SAMPLES:
        print(photo.stem, *(f"{name} {value:.2g}" for name, value in measure(photo).items()), sep="\t", flush=True)
