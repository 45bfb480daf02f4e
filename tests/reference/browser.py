"""Writes tests/browser/expected.json: what timm and Captum say of the default model.

Run from the repository's root, with torch, timm and captum installed.
"""

import json

import timm
import torch
from captum.attr import Occlusion
from PIL import Image

WINDOW_PX, STRIDE_PX = 128, 96
CELL_STARTS = [0, 96, 128]

model = timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=True).eval()
config = timm.data.resolve_model_data_config(model)
mean, deviation = (torch.tensor(config[name]).view(3, 1, 1) for name in ("mean", "std"))


def probabilities(pixels):
    return model((pixels / 255 - mean) / deviation).softmax(1)


def pattern():
    """The same 224 px picture as `pattern` in tests/browser/pictures.mjs."""
    y, x = torch.meshgrid(torch.arange(224), torch.arange(224), indexing="ij")
    rings = ((x - 90) ** 2 + (y - 120) ** 2) // 24
    return torch.stack([rings % 256, (x + y) // 2, 255 * ((x // 28 + y // 28) % 2)]).float()[None]


def top_five(sample):
    image = Image.open(f"www/public/samples/{sample}.jpg").convert("RGB")
    top = model(timm.data.create_transform(**config)(image)[None]).softmax(1)[0].topk(5)
    return {"indices": top.indices.tolist(), "probabilities": rounded(top.values)}


def rounded(values):
    return [round(value, 5) for value in values.flatten().tolist()]


with torch.no_grad():
    whole = probabilities(pattern())[0]
    target = int(whole.argmax())
    falls = Occlusion(probabilities).attribute(
        pattern(), (3, WINDOW_PX, WINDOW_PX), (3, STRIDE_PX, STRIDE_PX), 0, target
    )
    expected = {
        "logProbabilities": rounded(whole.log()),
        "occlusion": {
            "window": WINDOW_PX,
            "stride": STRIDE_PX,
            "cells": rounded(falls[0, 0][CELL_STARTS][:, CELL_STARTS] / whole[target]),
        },
        "samples": {name: top_five(name) for name in ("lorikeet", "car")},
    }

with open("tests/browser/expected.json", "w") as file:
    print(json.dumps(expected), file=file)
