"""Describes a Keras model, layer or FeatureSpace, and records what it makes of some rows."""

import math
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from skewless._export.plain import Json, class_name, plain_object, versions_of
from skewless._export.tables import Columns, columns_of, flatten, rows_of, values_of

_DTYPES = {str: "string", bytes: "string", float: "float32", int: "int64", bool: "bool"}


class KerasSource:
    """A FeatureSpace or a functional model. A layer or a Sequential model is first wrapped in a functional one."""

    def __init__(self, model: Any, sample: Any) -> None:
        keras = import_module("keras")
        self._is_feature_space = isinstance(model, keras.utils.FeatureSpace)
        if not self._is_feature_space and (isinstance(model, keras.Sequential) or not isinstance(model, keras.Model)):
            model = _functional(model, sample)
        self._model = model
        self._sample = sample
        self._inputs: Json = model.get_inputs() if self._is_feature_space else _by_name(model.input)
        self._output_names = ["all_features"] if self._is_feature_space else list(_by_name(model.output))

    def describe(self) -> Json:
        if self._is_feature_space:
            description = _feature_space(self._model)
        else:
            description = {"class": "Functional", "layers": self._layers(), "outputs": self._output_names}
        if self._sample is None:
            widths = {key: math.prod(n or 1 for n in start.shape[1:]) for key, start in self._inputs.items()}
        else:
            widths = {key: tensor.shape[1] for key, tensor in self._tensors(self._sample).items()}
        description["types"] = {key: f"{start.dtype}[{widths[key]}]" for key, start in self._inputs.items()}
        description["versions"] = versions_of({"Keras": "keras", "TensorFlow": "tensorflow"})
        return plain_object(description)

    def record(self, rows: Any) -> Json:
        tensors = self._tensors(rows)
        expected = self._outputs(tensors)
        for name, layer in ({} if self._is_feature_space else self._layers()).items():
            if name in expected and _pads_to_longest_row(layer["params"]):
                expected[name] = [[token for token in tokens if token] for tokens in expected[name]]
        columns = {key: values_of(tensor if tensor.shape[1] > 1 else tensor[:, 0]) for key, tensor in tensors.items()}
        return plain_object({"rows": rows_of(columns), "expected": rows_of(expected)})

    def _layers(self) -> Json:
        return _layers(self._inputs, _by_name(self._model.output))

    def _tensors(self, rows: Any) -> Json:
        columns = columns_of(rows) or {next(iter(self._inputs)): values_of(rows)}
        return {key: _tensor(columns[key], str(start.dtype)) for key, start in self._inputs.items()}

    def _outputs(self, tensors: Json) -> Columns:
        keras = import_module("keras")
        tf = import_module("tensorflow")
        shaped = {
            key: tf.reshape(tensor, [len(tensor), *(n or -1 for n in self._inputs[key].shape[1:])])
            for key, tensor in tensors.items()
        }
        if self._is_feature_space or isinstance(self._model.input, Mapping):
            results = self._model(shaped)
        else:
            results = self._model(keras.tree.pack_sequence_as(self._model._inputs_struct, list(shaped.values())))
        if not isinstance(results, Mapping):
            results = dict(zip(self._output_names, keras.tree.flatten(results), strict=True))
        outputs = {}
        for name, tensor in results.items():
            dense = tf.sparse.to_dense(tensor) if isinstance(tensor, tf.SparseTensor) else tensor
            outputs[name] = [flatten(row) for row in values_of(dense)]
        return outputs


def _pads_to_longest_row(params: Json) -> bool:
    """Reports whether a layer is a TextVectorization whose trailing zeros depend on the batch."""
    return bool(params.get("split")) and params["output_mode"] == "int" and not params["output_sequence_length"]


def _functional(layer: Any, sample: Any) -> Any:
    if sample is None:
        raise ValueError("a layer or a Sequential model needs a sample, which names its inputs and gives their types")
    keras = import_module("keras")
    starts = []
    for name, cells in (columns_of(sample) or {"input": values_of(sample)}).items():
        tensor = _tensor(cells, _float_dtype(layer))
        starts.append(keras.Input(tensor.shape[1:], dtype=tensor.dtype.name, name=name))
    return keras.Model(starts, layer(starts[0] if len(starts) == 1 else starts))


def _float_dtype(layer: Any) -> str | None:
    """Returns the type that a layer of floats computes in. It takes any number, whatever its sample has."""
    while getattr(layer, "layers", None):
        layer = layer.layers[0]
    if type(layer).__name__ not in ("Normalization", "Rescaling", "Discretization"):
        return None
    return "float64" if layer.compute_dtype == "float64" else "float32"


def _feature_space(space: Any) -> Json:
    features = {
        name: _layer(feature.preprocessor) | {"output_mode": feature.output_mode}
        for name, feature in space.features.items()
    }
    crosses = {
        cross.name: _layer(space.crossers[cross.name])
        | {"inputs": cross.feature_names, "output_mode": cross.output_mode}
        for cross in space.crosses or ()
    }
    return {"class": "FeatureSpace", "output_mode": space.output_mode, "features": features, "crosses": crosses}


def _layer(layer: Any) -> Json:
    name = class_name(layer, "keras")
    if "." in name or hasattr(layer, "layers"):
        return {"class": name, "params": {}, "fitted": {}}
    state: Json = {}
    if hasattr(layer, "get_vocabulary"):
        state["vocabulary"] = layer.get_vocabulary()
        lookup = getattr(layer, "_lookup_layer", layer)
        if lookup.output_mode == "tf_idf":
            state["idf_weights"] = lookup.idf_weights.numpy()
    elif name == "Normalization":
        state = {"mean": flatten(layer.mean.numpy()), "variance": flatten(layer.variance.numpy())}
    elif name == "Rescaling" and layer.compute_dtype == "float64":
        # Keras rounds a Python float to float32 on its way to float64, but not a NumPy one.
        state = {key: layer.backend.cast(getattr(layer, key), "float64").numpy() for key in ("scale", "offset")}
    elif name == "Discretization":
        state["bin_boundaries"] = layer.bin_boundaries
    params = {key: value for key, value in layer.get_config().items() if key not in ("name", "trainable")}
    params["dtype"] = layer.dtype_policy.name
    return {"class": name, "params": params, "fitted": state}


def _by_name(tensors: Any) -> Json:
    if isinstance(tensors, Mapping):
        return dict(tensors)
    listed = tensors if isinstance(tensors, (list, tuple)) else [tensors]
    return {tensor._keras_history.operation.name: tensor for tensor in listed}


def _layers(inputs: Json, outputs: Json) -> Json:
    """Returns the layers between a functional model's inputs and outputs, under the names of what they compute."""
    names = {id(tensor): name for name, tensor in (outputs | inputs).items()}
    layers: Json = {}

    def visit(tensor: Any) -> str:
        layer, call, _ = tensor._keras_history
        is_taken = call > 0 or layer.name in names.values()
        name = names.setdefault(id(tensor), f"{layer.name}_{call}" if is_taken else layer.name)
        if name not in layers and inputs.get(name) is not tensor:
            add(name, layer, [visit(source) for source in layer._inbound_nodes[call].input_tensors])
        return name

    def add(name: str, layer: Any, sources: list[str]) -> None:
        *inner, last = layer.layers if type(layer).__name__ == "Sequential" else [layer]
        for step in inner:
            add(f"{name}_{step.name}", step, sources)
            sources = [f"{name}_{step.name}"]
        layers[name] = _layer(last) | {"inputs": sources}

    for tensor in outputs.values():
        visit(tensor)
    return layers


def _tensor(cells: list[Any], dtype: str | None) -> Any:
    """Returns a tensor of rows by width, by default of the type that Keras's layers compute in."""
    rows = [flatten(cell) for cell in cells]
    if dtype is None:
        kinds = {type(value) for row in rows for value in row}
        dtype = next((name for kind, name in _DTYPES.items() if kind in kinds), "int64")
    return import_module("tensorflow").constant(rows, dtype)
