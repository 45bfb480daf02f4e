"""Exports 20 timm architectures with both of PyTorch's exporters, and records onnxruntime's logits.

    python tests/reference/models/onnx_zoo.py FOLDER [ARCHITECTURE...]
    KEYHOLE_CASES=FOLDER cargo test --release --test models -- --ignored --nocapture cpu

The list was fixed before the importer was written: one architecture from each of 20 families.
"""

import sys
from pathlib import Path

import timm
from cases import FULL_SIZE_VARIANCES, export_onnx, images, onnxruntime_outputs, seed_weights, write_expected

ARCHITECTURES = [
    "resnet18",
    "densenet121",
    "inception_v3",
    "legacy_xception",
    "mobilenetv3_large_100",
    "tf_efficientnet_b0",
    "regnety_004",
    "ghostnet_100",
    "repvgg_a0",
    "resnest14d",
    "eca_nfnet_l0",
    "convnext_atto",
    "vit_tiny_patch16_224",
    "swin_tiny_patch4_window7_224",
    "pvt_v2_b0",
    "levit_128s",
    "mobilevit_xxs",
    "edgenext_xx_small",
    "mixer_s32_224",
    "poolformer_s12",
]

for name in sys.argv[2:] or ARCHITECTURES:
    for exporter, dynamo in [("torchscript", False), ("dynamo", True)]:
        folder = Path(sys.argv[1]) / f"{name}-{exporter}"
        if (folder / "expected.json").exists():
            continue
        model = timm.create_model(name)
        shape = model.pretrained_cfg["input_size"]
        try:
            export_onnx(seed_weights(model, shape, FULL_SIZE_VARIANCES), shape, folder / "model.onnx", dynamo=dynamo)
            write_expected(folder, shape, onnxruntime_outputs(folder / "model.onnx", images(*shape)))
        except Exception as error:
            print(f"No reference for {folder.name}: {str(error)[:300]}", flush=True)
