"""Exports Keras models with tf2onnx, with onnxruntime's answers. It needs tensorflow, not torch.

Without an argument it writes the small fixture. Given a folder, it writes full-size networks there.
"""

import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
import tf2onnx
from cases import images, new_folder, onnxruntime_outputs, write_expected
from keras import layers


def case(folder, model):
    height, width, channels = model.input_shape[1:]
    shape = (channels, height, width)
    batch = images(*shape, count=6).transpose(0, 2, 3, 1)
    norms = [layer for layer in model.layers if isinstance(layer, layers.BatchNormalization)]
    for norm in norms:
        norm.momentum = 0.0
        norm.beta.assign(keras.random.normal(norm.beta.shape, stddev=0.2))
    model(batch, training=True)

    folder.mkdir(parents=True, exist_ok=True)
    signature = [tf.TensorSpec((None, height, width, channels), name="image")]
    tf2onnx.convert.from_function(tf.function(lambda x: model(x)), signature, output_path=folder / "model.onnx")
    probabilities = onnxruntime_outputs(folder / "model.onnx", batch[:2])
    np.testing.assert_allclose(probabilities, model(batch[:2]), atol=1e-3)
    write_expected(folder, shape, probabilities, probabilities=True)


def small():
    image = keras.Input((40, 36, 3))
    x = layers.Conv2D(8, 3, 2, "same")(layers.Rescaling(0.5, 0.1)(image))
    x = layers.ReLU(6)(layers.BatchNormalization()(x))
    y = layers.DepthwiseConv2D(3, padding="same", activation="swish")(x)
    gate = layers.Dense(8, "hard_sigmoid")(layers.GlobalAveragePooling2D()(y))
    x = layers.MaxPooling2D(3, 2, "same")(x + y * layers.Reshape((1, 1, 8))(gate))
    x = layers.SeparableConv2D(8, 3, 2, activation=lambda x: keras.activations.gelu(x, approximate=True))(layers.ZeroPadding2D(((0, 1), (0, 1)))(x))
    x = layers.LayerNormalization()(layers.AveragePooling2D(3, 2, "same")(x))
    return keras.Model(image, layers.Dense(4, "softmax")(layers.Dropout(0.2)(layers.Flatten()(x))))


keras.utils.set_random_seed(0)
if len(sys.argv) == 1:
    case(new_folder("onnx-keras"), small())
else:
    for name in ["MobileNetV2", "MobileNetV3Small", "ResNet50"]:
        case(Path(sys.argv[1]) / f"keras-{name}", getattr(keras.applications, name)(weights=None, input_shape=(224, 224, 3)))
