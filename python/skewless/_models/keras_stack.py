"""A Keras model that ends in a stack of Dense layers, after any preprocessing layers."""

from importlib import import_module
from typing import Any

import numpy as np

from skewless._export.keras_layers import KerasSource
from skewless._export.plain import Json, plain_object
from skewless._export.tables import columns_of, values_of
from skewless._models.answers import NARROW_TOLERANCE, as_rows
from skewless._models.common import is_a, refused, table

_TRAINING_ONLY = ("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise", "ActivityRegularization")
_STACK_STARTS = ("Dense", "BatchNormalization", *_TRAINING_ONLY)


def has_dense_layers(model: Any) -> bool:
    return is_a(model, "Dense") or any(map(has_dense_layers, getattr(model, "layers", ())))


class KerasStackSource:
    """The preprocessing is described as any Keras model is, and the stack as the predictor that follows it."""

    def __init__(self, model: Any, sample: Any) -> None:
        keras = import_module("keras")
        model = _on_columns(model, sample)
        self._whole = KerasSource(model, sample)
        tensor, layers = _last_chain(model.outputs[0])
        start = next((i for i, layer in enumerate(layers) if is_a(layer, *_STACK_STARTS)), len(layers))
        for layer in layers[:start] or [keras.layers.Identity()]:
            tensor = layer(tensor)
        self._features = KerasSource(keras.Model(model.input, {"x": tensor}), sample)
        self._predictor = {"class": type(model).__name__} | _describe(model, layers[start:], tensor)

    def describe(self) -> Json:
        return {"class": "Model", "features": self._features.describe(), "predictor": plain_object(self._predictor)}

    def record(self, rows: Any) -> Json:
        recorded = self._whole.record(rows)
        values = np.array([[float(x) for x in next(iter(row.values()))] for row in recorded["expected"]], np.float32)
        answers = {"prediction": values}
        if self._predictor.get("link") == "softmax":
            probabilities = np.column_stack([1 - values, values]) if values.shape[1] == 1 else values
            answers = {"prediction": probabilities.argmax(axis=1), "probabilities": probabilities}
        return plain_object({"rows": recorded["rows"], "expected": as_rows(answers), "tolerance": NARROW_TOLERANCE})


def _on_columns(model: Any, sample: Any) -> Any:
    """Returns a functional model. One that takes a single matrix takes the columns of a frame side by side."""
    keras = import_module("keras")
    columns = columns_of(sample)
    is_functional = not is_a(model, "Sequential") and hasattr(model, "_inputs_struct")
    if is_functional and (columns is None or len(model.inputs) > 1 or model.inputs[0].name in columns):
        return model
    if columns is not None and len(columns) > 1:
        starts = [keras.Input((1,), name=name) for name in columns]
        return keras.Model(starts, model(keras.layers.Concatenate()(starts)))
    name, cells = next(iter((columns or {"input": values_of(sample)}).items()))
    first = np.asarray(cells[0])
    dtype = "string" if first.dtype.kind in "USO" else model.inputs[0].dtype if model.built else "float32"
    start = keras.Input((first.size,), dtype=dtype, name=name)
    return keras.Model(start, model(start))


def _last_chain(tensor: Any) -> tuple[Any, list[Any]]:
    """Follows a tensor back through layers of one input each. Returns where they start, and the layers in order."""
    layers: list[Any] = []
    while True:
        layer, call, _ = tensor._keras_history
        sources = layer._inbound_nodes[call].input_tensors
        if len(sources) != 1 or is_a(layer, "InputLayer"):
            return tensor, layers
        layers = _unnested(layer) + layers
        tensor = sources[0]


def _unnested(layer: Any) -> list[Any]:
    if is_a(layer, "Sequential"):
        return [inner for member in layer.layers for inner in _unnested(member)]
    if is_a(layer, "Functional") and len(layer.outputs) == 1:
        start, layers = _last_chain(layer.outputs[0])
        if start is layer.inputs[0]:
            return layers
    return [layer]


def _describe(model: Any, stack: list[Any], matrix: Any) -> Json:
    if len(model.outputs) > 1 or not any(is_a(layer, "Dense") for layer in stack) or len(matrix.shape) != 2:
        return refused("it does not end in one stack of Dense layers over a matrix", "Run it with ONNX.")
    layers: list[Json] = []
    for layer in stack:
        if is_a(layer, *_TRAINING_ONLY, "Identity", "Flatten"):
            continue
        described = _layer(layer)
        if described is None:
            return refused(
                f"its layer {layer.name!r} is a {type(layer).__name__}, with these options", "Run it with ONNX."
            )
        is_activation = "bias" not in described
        if is_activation and layers and layers[-1]["activation"] == "linear":
            layers[-1] |= described
        else:
            layers.append(described)

    outputs = model.outputs[0].shape[-1]
    last = layers[-1]["activation"]
    is_classifier = last == "softmax" and outputs > 1 or last == "sigmoid" and outputs == 1
    link = "softmax" if is_classifier else {"sigmoid": "logistic", "exponential": "exp"}.get(last, "identity")
    if link != "identity":
        layers[-1]["activation"] = "linear"
    width = matrix.shape[-1]
    return {"kind": "layers", "width": width, "type": "float32", "layers": layers, "outputs": outputs, "link": link}


def _layer(layer: Any) -> Json | None:
    config = layer.get_config()
    if is_a(layer, "Dense"):
        bias = layer.bias.numpy() if layer.use_bias else 0
        return {"weights": table(np.asarray(layer.kernel)), "bias": bias, "activation": config["activation"]}
    if is_a(layer, "BatchNormalization"):
        scale = (layer.gamma.numpy() if layer.scale else 1) / np.sqrt(layer.moving_variance.numpy() + layer.epsilon)
        bias = (layer.beta.numpy() if layer.center else 0) - layer.moving_mean.numpy() * scale
        return {"scale": scale, "bias": bias, "activation": "linear"}
    if is_a(layer, "Activation"):
        return {"activation": config["activation"]}
    if is_a(layer, "Softmax"):
        return {"activation": "softmax"}
    if is_a(layer, "ELU") and layer.alpha == 1:
        return {"activation": "elu"}
    if is_a(layer, "LeakyReLU") or is_a(layer, "ReLU") and layer.max_value is None and layer.threshold == 0:
        return {"activation": "relu", "negative_slope": layer.negative_slope or None}
    return None
