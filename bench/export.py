"""Converts a timm model for the peers.

    python bench/export.py FOLDER HUB_ID FORMAT... [--seeded]

A FORMAT is `onnx`, for any batch size, or `N.tflite`, for batches of N. Each model takes
channels-last images, as Keyhole's renderer makes them, and gives logits and features.
"""

import argparse
import copy
from pathlib import Path

import timm
import torch
from safetensors.torch import save_file


class Peer(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, images):
        maps = self.model.forward_features(images.permute(0, 3, 1, 2))
        features = self.model.forward_head(maps, pre_logits=True)
        return self.model.get_classifier()(features), features


def seed_weights(model):
    """Repeats a short random sequence, so that the files compress to almost nothing."""
    generator = torch.Generator().manual_seed(0)
    pool = torch.randn(1021, generator=generator)
    pool -= pool.mean()
    for index, (name, weight) in enumerate(model.named_parameters()):
        values = pool.roll(37 * index).repeat(weight.numel() // len(pool) + 1)[: weight.numel()]
        if weight.ndim > 1:
            weight.data = values.view(weight.shape) * weight[0].numel() ** -0.5
        else:
            weight.data = values * 0.1 if name.endswith("bias") else torch.ones_like(weight)

    # Each layer is scaled in turn to unit output, or the image would fade out on its way through.
    def rescale(layer, _, output):
        layer.weight.data /= output.std()
        return output / output.std()

    layers = [it for it in model.modules() if isinstance(it, (torch.nn.Conv2d, torch.nn.Linear))]
    hooks = [layer.register_forward_hook(rescale) for layer in layers]
    with torch.no_grad():
        model(torch.randn(1, *model.pretrained_cfg["input_size"], generator=generator))
    for hook in hooks:
        hook.remove()


def attend(self, tokens, **_):
    """timm's attention without its five-axis tensor, which LiteRT cannot run on a GPU."""
    heads = (it.unflatten(-1, (self.num_heads, -1)) for it in self.qkv(tokens).chunk(3, -1))
    mixed = torch.nn.functional.scaled_dot_product_attention(*(it.transpose(1, 2) for it in heads))
    return self.proj(mixed.transpose(1, 2).flatten(2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("hub_id")
    parser.add_argument("formats", nargs="+")
    parser.add_argument("--seeded", action="store_true")
    args = parser.parse_args()

    timm.layers.Attention.forward = attend
    model = timm.create_model(args.hub_id.removeprefix("timm/"), pretrained=not args.seeded).eval()
    args.folder.mkdir(parents=True, exist_ok=True)
    if args.seeded:
        seed_weights(model)
    # Keyhole reads these two, so that every runtime has the very same weights.
    save_file(model.state_dict(), args.folder / "model.safetensors")
    timm.models._hub.save_config_for_hf(model, args.folder / "config.json")

    peer, size = Peer(model).eval(), model.pretrained_cfg["input_size"][1:]
    for name in args.formats:
        partial = args.folder / f"partial.{name}"
        if name == "onnx":
            torch.onnx.export(
                peer,
                (torch.zeros(2, *size, 3),),
                partial,
                input_names=["images"],
                output_names=["Logits", "Features"],
                dynamic_shapes=({0: "batch"},),
                external_data=False,
            )
        else:
            import litert_torch

            images = torch.zeros(int(name.removesuffix(".tflite")), *size, 3)
            fixed = copy.deepcopy(peer)
            if hasattr(model, "cls_token"):
                # LiteRT cannot broadcast on a GPU, so each image gets a class token of its own.
                fixed.model.cls_token.data = model.cls_token.data.repeat(len(images), 1, 1)
            litert_torch.convert(fixed, (images,)).export(str(partial))
        partial.rename(args.folder / f"model.{name}")


if __name__ == "__main__":
    main()
