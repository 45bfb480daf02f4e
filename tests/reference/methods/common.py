"""The methods as Python's own libraries compute them, shared by the scripts beside this file."""

import numpy as np
import torch
from captum.attr import Occlusion
from PIL import Image
from torchvision.transforms import InterpolationMode, TrivialAugmentWide
from torchvision.transforms.autoaugment import _apply_op
from torchvision.transforms.functional import gaussian_blur, pil_to_tensor

MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
DEVIATION = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)

TORCHVISION_NAMES = {
    "autocontrast": "AutoContrast",
    "equalise": "Equalize",
    "shear-x": "ShearX",
    "shear-y": "ShearY",
    "translate-x": "TranslateX",
    "translate-y": "TranslateY",
    "rotate": "Rotate",
    "brightness": "Brightness",
    "saturation": "Color",
    "contrast": "Contrast",
    "sharpness": "Sharpness",
    "posterise": "Posterize",
    "solarise": "Solarize",
}

# What Keyhole draws from seed 0, after the unchanged view. The tests check that it still does.
VIEWS = [
    ("contrast", -21),
    ("rotate", -15),
    ("brightness", 1),
    ("solarise", 17),
    ("brightness", -12),
    ("posterise", 30),
    ("rotate", -24),
]


def levels(image: Image.Image) -> torch.Tensor:
    """Channels × height × width, in 0..255."""
    return pil_to_tensor(image).float()


def normalise(pixels: torch.Tensor) -> torch.Tensor:
    return (pixels / 255 - MEAN) / DEVIATION


def baseline(pixels: torch.Tensor, name: str) -> torch.Tensor:
    if name == "blur":
        radius = round(25 * min(pixels.shape[1:]) / 224)
        return gaussian_blur(pixels, 2 * radius + 1, 2.0 * radius).round()
    return torch.zeros_like(pixels) + (255 * MEAN if name == "mean" else 0)


def keep_patches(pixels: torch.Tensor, under: torch.Tensor, grid: int, patches) -> torch.Tensor:
    cells = torch.zeros(grid * grid)
    cells[list(patches)] = 1
    mask = torch.nn.functional.interpolate(
        cells.view(1, 1, grid, grid), pixels.shape[1:], mode="bilinear", align_corners=True
    )[0]
    return mask * pixels + (1 - mask) * under


def augment(image: Image.Image, operation: str, strength: int) -> Image.Image:
    name = TORCHVISION_NAMES[operation]
    magnitudes, _ = TrivialAugmentWide()._augmentation_space(31)[name]
    magnitude = float(magnitudes[abs(strength)]) if magnitudes.ndim else 0.0
    magnitude = -magnitude if strength < 0 else magnitude
    return _apply_op(image, name, magnitude, InterpolationMode.NEAREST, None)


@torch.no_grad()
def occlusion(logits, pixels, under, target: int, window: int, stride: int) -> np.ndarray:
    """Captum's map of probabilities, divided by the image's own probability."""

    def probabilities(batch):
        return logits(normalise(batch)).softmax(1)

    falls = Occlusion(probabilities).attribute(
        pixels[None], (3, window, window), (3, stride, stride), under[None], target
    )
    return (falls[0, 0] / probabilities(pixels[None])[0, target]).numpy()


@torch.no_grad()
def canonical_cosines(features, image: Image.Image, views, window: int, stride: int, dimension=None):
    """Each window's on black, row by row, from singular value decompositions."""

    def basis(hidden):
        pictures = [hidden] + [augment(hidden, *view) for view in views]
        batch = normalise(torch.stack([levels(picture) for picture in pictures]))
        vectors = features(batch).double().numpy()
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        _, values, directions = np.linalg.svd(vectors, full_matrices=False)
        return directions[values >= 1e-3 * values[0]][:dimension]

    whole, cosines = basis(image), []
    for top in range(0, image.height - window + stride, stride):
        for left in range(0, image.width - window + stride, stride):
            hidden = np.array(image)
            hidden[top : top + window, left : left + window] = 0
            overlap = whole @ basis(Image.fromarray(hidden)).T
            cosines.append(np.linalg.svd(overlap, compute_uv=False))
    return cosines


def subspace(*arguments) -> list[float]:
    return [float(1 - np.mean(cosines**2)) for cosines in canonical_cosines(*arguments)]


def rounded(values) -> list[float]:
    return [round(float(value), 6) for value in np.ravel(values)]
