"""What the scripts beside this one share: seeded weights, the test images, and a case's folder.

A case is a folder that holds a model's files and `expected.json`. `tests/models` loads the files,
makes the same two images, and compares its logits with the expected ones.
"""

import json
import shutil
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures" / "models"
# With batch norm variances that are too small, a deep network blows up until rounding decides its logits.
FULL_SIZE_VARIANCES = (1.0, 1.1)


def images(channels, height, width, count=2):
    """Normalised images of waves. `tests/models/case.rs` has the same formula."""
    n, c, y, x = np.meshgrid(*map(np.arange, (count, channels, height, width)), indexing="ij")
    slow = np.sin(0.11 * (n + 1) * x + 0.07 * (c + 1) * y + n)
    fast = np.sin(0.9 * x * (c + 1) + 1.3 * y * (n + 1) + 0.01 * x * y)
    return (slow + 0.7 * fast + 0.4 * np.cos(2.0 * n + c)).astype(np.float32)


def standardise(layer, _, output):
    """A forward hook that changes a layer so that its outputs have mean zero and deviation one."""
    mean = output.mean([axis for axis in range(output.ndim) if axis != 1], keepdim=True)
    deviation = (output - mean).std()
    layer.weight /= deviation
    layer.bias.copy_((layer.bias - mean.flatten()) / deviation)
    return (output - mean) / deviation


def seed_weights(model, shape, variance_factors=(0.8, 1.1)):
    """Gives every layer a say in the logits, which the libraries' own initial values do not: they
    zero residual branches, biases and heads. Batch norm gets the statistics of some images."""
    import torch

    torch.manual_seed(0)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if "logit_scale" in name:
                parameter.uniform_(1.0, 2.5)
            elif parameter.squeeze().ndim > 1 or (parameter.ndim > 1 and name.endswith("weight")):
                parameter.normal_(0, parameter[0].numel() ** -0.5 if name.endswith("weight") else 0.3)
            elif name.endswith(("weight", "gamma", "gain", "layer_scale")):
                parameter.uniform_(0.5, 1.2)
            else:
                parameter.normal_(0, 0.2)
        model.eval()
        norms = [m for m in model.modules() if isinstance(m, torch.nn.modules.batchnorm._BatchNorm)]
        for norm in norms:
            norm.train()
            norm.momentum = 1.0
        # Without any norm, the image's share would fade with depth.
        unnormed = not any("Norm" in type(module).__name__ for module in model.modules())
        layers = [m for m in model.modules() if unnormed and isinstance(m, (torch.nn.Conv2d, torch.nn.Linear))]
        hooks = [layer.register_forward_hook(standardise) for layer in layers]
        model(torch.from_numpy(images(*shape, count=6)))
        for hook in hooks:
            hook.remove()
        for norm in norms:
            norm.running_var.mul_(torch.empty_like(norm.running_var).uniform_(*variance_factors)).add_(0.003)
    return model.eval()


def write_expected(folder, shape, scores, *, features=None, probabilities=False, **options):
    """`scores` are logits unless they are `probabilities`. `options` are those of `Model::load`."""
    logits = np.asarray(scores, dtype=np.float64)
    if probabilities:
        logits = np.log(logits)
    assert np.ptp(logits[0] - logits[1]) > 0.02, f"the logits of {folder} hardly depend on the image"
    expected = {"shape": list(shape), "options": options, "logSoftmax": probabilities, "logits": logits.round(6).tolist()}
    if features is not None:
        expected["features"] = np.asarray(features, dtype=np.float64).round(5).tolist()
    (Path(folder) / "expected.json").write_text(json.dumps(expected) + "\n")


def write_torch_expected(folder, model, shape, **options):
    """Records a PyTorch model's logits, and the input of its last linear layer."""
    import torch

    inputs = []
    last = [module for module in model.modules() if isinstance(module, torch.nn.Linear)][-1]
    last.register_forward_pre_hook(lambda _, arguments: inputs.append(arguments[0].flatten(1)))
    with torch.no_grad():
        output = model.eval()(torch.from_numpy(images(*shape)))
    write_expected(folder, shape, getattr(output, "logits", output), features=inputs[0], **options)


def new_folder(name):
    folder = FIXTURES / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def onnxruntime_outputs(path, batch):
    """Runs an ONNX file on the images of `batch` one by one, filling its batch with copies."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(path), options)
    (first,) = session.get_inputs()
    copies = first.shape[0] if isinstance(first.shape[0], int) else 1
    runs = [session.run(None, {first.name: np.stack([image] * copies)}) for image in batch]
    return np.stack([outputs[-1][0].reshape(-1) for outputs in runs])


def export_onnx(model, shape, path, *, dynamo, batch=None, **arguments):
    """Exports with one of PyTorch's two exporters. The batch is dynamic unless it is given."""
    import torch

    example = torch.from_numpy(images(*shape, count=batch or 2))
    if batch is None and dynamo:
        arguments["dynamic_shapes"] = ({0: "batch"},)
    elif batch is None:
        arguments["dynamic_axes"] = {"image": {0: "batch"}}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(model, (example,), str(path), input_names=["image"], dynamo=dynamo, verbose=False, **arguments)
