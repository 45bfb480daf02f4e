"""Records timm's and Transformers' logits for every model in the catalogue, and for full-size VGG-19
and Swin-V2 with seeded weights.

    python tests/reference/models/real_weights.py CACHE FOLDER
    KEYHOLE_CASES=FOLDER cargo test --release --test models -- --ignored --nocapture cpu

CACHE is Keyhole's cache folder, once `keyhole describe --model ID` has fetched each model.
"""

import json
import sys
from pathlib import Path

import timm
import torch
import torchvision
import transformers
from cases import FULL_SIZE_VARIANCES, seed_weights, write_torch_expected
from timm.models._hub import save_for_hf

cache, cases = (Path(argument).resolve() for argument in sys.argv[1:])
catalogue = json.loads((Path(__file__).resolve().parents[3] / "models" / "catalogue.json").read_text())

for entry in catalogue:
    source, folder = cache / "models" / entry["id"], cases / entry["id"].split("/")[1]
    folder.mkdir(parents=True)
    for file in entry["files"]:
        (folder / file["name"]).symlink_to(source / file["name"])
    if entry["id"].startswith("timm/"):
        model = timm.create_model(f"local-dir:{folder}", pretrained=True)
    else:
        model = transformers.AutoModelForImageClassification.from_pretrained(folder)
    write_torch_expected(folder, model, (3, 224, 224))

for name in ["vgg19", "swinv2_tiny_window8_256", "swinv2_base_window12to16_192to256"]:
    model = timm.create_model(name)
    shape = model.pretrained_cfg["input_size"]
    save_for_hf(seed_weights(model, shape), cases / f"{name}-seeded", safe_serialization=True)
    write_torch_expected(cases / f"{name}-seeded", model, shape)

names = ["resnext50_32x4d", "mobilenet_v2", "mobilenet_v3_large", "efficientnet_b0", "efficientnet_b5", "efficientnet_v2_s"]
for name in [*names, "convnext_tiny", "vit_b_16", "swin_v2_t", "vgg16"]:
    folder, side = cases / f"torchvision-{name}-seeded", 256 if name == "swin_v2_t" else 224
    folder.mkdir()
    model = seed_weights(torchvision.models.get_model(name), (3, side, side), FULL_SIZE_VARIANCES)
    torch.save(model.state_dict(), folder / "weights.pth")
    write_torch_expected(folder, model, (3, side, side))
