"""A classifier whose answers are plain to see: it names the strongest colour of the image.

    python tests/reference/models/colours.py
"""

from pathlib import Path

import onnx
import onnx.parser

FOLDER = Path(__file__).parents[2] / "fixtures/models/colours"
MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
colours (float[1, 3, 32, 32] image) => (float[1, 3] logits)
<float[3, 3] weight = {2, 0, 0, 0, 2, 0, 0, 0, 2}>
{
    pooled = GlobalAveragePool(image)
    means = Flatten(pooled)
    logits = Gemm(means, weight)
}
"""

FOLDER.mkdir(exist_ok=True)
onnx.save(onnx.parser.parse_model(MODEL), FOLDER / "model.onnx")
(FOLDER / "labels.txt").write_text("red\ngreen\nblue\n")
