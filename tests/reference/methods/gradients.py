"""Compares the command line's gradient methods with Captum, on pretrained models.

    python tests/reference/methods/gradients.py write
        rewrites tests/cli/gradients.json
    python tests/reference/methods/gradients.py measure KEYHOLE TIMM_NAME PHOTO... [-- FLAG...]
        prints each map's correlation, and how far integrated gradients are from the change in logit

KEYHOLE is the program. The flags go to it, so `-- --model FILE.onnx` tries an export of the model.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import timm
import torch
from captum.attr import GuidedGradCam, IntegratedGradients, LayerGradCam
from PIL import Image

ROOT = Path(__file__).parents[3]
# The tests compare every so-manyth pixel. A prime, so that all rows and columns are met.
SPACING = 101
TEST_STEPS = 16


class OnGrid(torch.nn.Module):
    """Lays a norm's patch tokens on their grid and back, so that Captum has a map to look at."""

    def __init__(self, norm):
        super().__init__()
        self.norm, self.map = norm, torch.nn.Identity()

    def forward(self, tokens):
        tokens = self.norm(tokens)
        side = int((tokens.shape[1] - 1) ** 0.5)
        grid = self.map(tokens[:, 1:].transpose(1, 2).unflatten(2, (side, side)))
        return torch.cat([tokens[:, :1], grid.flatten(2).transpose(1, 2)], 1)


class Case:
    def __init__(self, name: str):
        self.model = timm.create_model(name, pretrained=True).eval()
        config = timm.data.resolve_model_data_config(self.model)
        self.transform = timm.data.create_transform(**config)
        self.black = self.transform(Image.new("RGB", (300, 300)))[None]
        for module in self.model.modules():
            module.inplace = False
        if name.startswith("vit"):
            block = self.model.blocks[-1]
            block.norm1 = OnGrid(block.norm1)
            self.layer = block.norm1.map
        else:
            names = ["layer4", "bn2", "blocks", "stages", "features"]
            self.layer = next(getattr(self.model, it) for it in names if hasattr(self.model, it))

    def maps(self, photo: Path, steps: int) -> tuple[dict[str, np.ndarray], float]:
        """Captum's three maps for the likeliest class, and the change in its logit from black."""
        model, image = self.model, self.transform(Image.open(photo).convert("RGB"))[None]
        target = int(model(image).argmax())
        coarse = LayerGradCam(model, self.layer).attribute(image, target, relu_attributions=True)
        maps = {
            "gradcam": LayerGradCam.interpolate(coarse, image.shape[2:], "bilinear"),
            "guided-gradcam": GuidedGradCam(model, self.layer).attribute(
                image, target, interpolate_mode="bilinear"
            ),
            "integrated-gradients": IntegratedGradients(model).attribute(
                image, self.black, target, n_steps=steps, internal_batch_size=8
            ),
        }
        change = (model(image) - model(self.black))[0, target].item()
        return {method: it[0].sum(0).detach().numpy() for method, it in maps.items()}, change


def write():
    expected = {}
    for name in ["resnet18.tv_in1k", "vit_tiny_patch16_224.augreg_in21k_ft_in1k"]:
        maps, change = Case(name).maps(ROOT / "tests/cli/lorikeet.png", TEST_STEPS)
        spaced = lambda values: [float(f"{value:.4g}") for value in values.ravel()[::SPACING]]
        expected[f"timm/{name}"] = {"maps": {it: spaced(maps[it]) for it in maps}, "change": change}
    (ROOT / "tests/cli/gradients.json").write_text(json.dumps(expected, separators=",:") + "\n")


def measure(keyhole: str, name: str, *words: str):
    photos, flags = words, ("--model", f"timm/{name}")
    if "--" in words:
        photos, flags = words[: words.index("--")], words[words.index("--") + 1 :]
    case, out = Case(name), Path(tempfile.mkdtemp())
    for photo in map(Path, photos):
        maps, change = case.maps(photo, 128)
        for method, theirs in maps.items():
            call = [keyhole, "explain", photo, "--method", method, "--out", out, *flags]
            subprocess.run(call, check=True, capture_output=True)
            ours = np.load(out / f"{photo.stem}.npy")
            print(f"{photo.stem} {method}: r = {np.corrcoef(ours.ravel(), theirs.ravel())[0, 1]:.6f}")
        print(f"  sum off by {ours.sum() / change - 1:.2%}, and Captum's by {theirs.sum() / change - 1:.2%}")


{"write": write, "measure": measure}[sys.argv[1]](*sys.argv[2:])
