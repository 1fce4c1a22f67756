"""Describes fitted preprocessing in plain JSON, for `skewless import`.

It writes classes, parameters and fitted state as they are; what they mean is for the importer to decide.
It uses only the libraries that the fitted object has already loaded.
"""

import hashlib
import json
import math
import os
import sys
import tempfile
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

__all__ = ["save"]

_Json = dict[str, Any]
_Columns = dict[str, list[Any]]


def save(
    fitted: Any,
    path: str | os.PathLike[str],
    sample: Any = None,
    *,
    weights: Mapping[str, Any] | None = None,
    feed: str = "example",
    tolerance: float | None = None,
) -> None:
    """Writes the description of `fitted` to `path`.

    Args:
        fitted: A scikit-learn transformer or pipeline (a final predictor is left out); a Keras model, layer or
            FeatureSpace; or a list of TensorFlow feature columns.
        path: The file to write.
        sample: Some rows, as the source takes them. The file then holds their types, the rows themselves, and the
            source's outputs for them, which the import must reproduce.
        weights: For feature columns: {"embeddings": {column: table}, "linear": {"units", "sparse_combiner", "bias",
            "weights": {column: table}}}.
        feed: For feature columns, how rows become tensors: "example", "sparse" or "dense".
        tolerance: How far a float may be from the source's, relative to its size or to 1 if it is smaller.
    """
    target = Path(path)
    if sample is not None and len(sample) == 0:
        raise ValueError("the sample has no rows")
    if isinstance(fitted, (list, tuple)):
        description = _feature_columns(list(fitted), sample, weights or {}, feed, target)
    elif hasattr(fitted, "get_params"):
        description = _scikit_learn(fitted, sample)
    elif hasattr(fitted, "get_config"):
        description = _keras(fitted, sample)
    else:
        raise TypeError(
            f"expected a scikit-learn or Keras object, or a list of feature columns, not {type(fitted).__name__}"
        )
    if tolerance is not None and sample is not None:
        description["sample"]["tolerance"] = tolerance
    _write(target, json.dumps(_plain(description), allow_nan=False).encode() + b"\n")


def _write(target: Path, contents: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(contents)
        draft.replace(target)


def _plain(value: Any) -> Any:
    """Converts to JSON types. Code and other objects are only named, so that the importer can refuse them."""
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset, range)):
        return [_plain(item) for item in (sorted(value) if isinstance(value, (set, frozenset)) else value)]
    if isinstance(value, type):
        return value.__name__
    if hasattr(value, "get_params"):
        return _plain(_estimator(value))
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, slice) and value.step is None:
        return _plain({"start": value.start, "stop": value.stop})
    if not hasattr(value, "__name__"):
        return str(value)
    if any(getattr(sys.modules.get(home), value.__name__, None) is value for home in ("numpy", "scipy.special")):
        return value.__name__
    return f"{getattr(value, '__module__', '')}.{value.__name__}"


def _class_name(value: Any, library: str) -> str:
    """Qualifies a class from elsewhere, which may share its name with one of the library's but not its behaviour."""
    kind = type(value)
    return kind.__name__ if kind.__module__.split(".")[0] == library else f"{kind.__module__}.{kind.__name__}"


def _values(column: Any) -> list[Any]:
    column = column.numpy() if hasattr(column, "numpy") else column
    return list(column.tolist() if hasattr(column, "tolist") else column)


def _columns(sample: Any) -> _Columns | None:
    """The columns of a data frame or of a dictionary."""
    names = sample.keys() if isinstance(sample, Mapping) else getattr(sample, "columns", None)
    return None if names is None else {name: _values(sample[name]) for name in names}


def _flat(cell: Any) -> list[Any]:
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, (list, tuple)):
        return [value for item in cell for value in _flat(item)]
    return [] if cell is None else [cell]


def _rows(columns: Mapping[str, list[Any]]) -> list[_Json]:
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _is_nan(cell: Any) -> bool:
    return isinstance(cell, float) and math.isnan(cell) or type(cell).__name__ in ("NAType", "NaTType")


# scikit-learn


def _estimator(estimator: Any) -> _Json:
    name = _class_name(estimator, "sklearn")
    if name == "FrozenEstimator":
        return _estimator(estimator.estimator)
    if "." in name:
        return {"class": name}
    params = estimator.get_params(deep=False)
    private = ("_scaler", "_default_to_infrequent_mappings")  # transform depends on them
    state = {k: v for k, v in vars(estimator).items() if k in private or k.endswith("_") and not k.startswith("_")}
    if name == "Pipeline":
        state["steps"] = params.pop("steps")
    elif name == "ColumnTransformer":
        del params["transformers"]  # the unfitted originals
    elif hasattr(estimator, "get_support"):
        params, state = (
            {},
            {k: v for k, v in state.items() if k.endswith("_in_")} | {"support_": estimator.get_support()},
        )
    if params.get("use_idf"):
        state["idf_"] = estimator.idf_
    if params.get("stop_words") is not None:
        params["stop_words"] = estimator.get_stop_words()
    return {"class": name, "params": params, "fitted": state}


def _type_of(dtype: str, cells: list[Any]) -> str | None:
    kinds = {type(cell) for cell in cells if cell is not None and not _is_nan(cell)}
    if dtype.lower() in ("float32", "float64"):
        return dtype.lower()
    for kind, name in ((dict, "dictionary"), (str, "string"), (float, "float64"), (bool, "bool"), (int, "int64")):
        if any(issubclass(found, kind) for found in kinds):
            return name
    return "timestamp" if dtype.startswith("datetime") else None


def _unread(estimator: Any) -> set[str]:
    """The columns that a ColumnTransformer drops, which have no reason to be in the file."""
    while hasattr(estimator, "steps"):
        estimator = estimator.steps[0][1]
    places = getattr(estimator, "_transformer_to_input_indices", {})
    read = {
        i for name, step, _ in getattr(estimator, "transformers_", ()) if step != "drop" for i in places.get(name, ())
    }
    return {name for i, name in enumerate(getattr(estimator, "feature_names_in_", ())) if places and i not in read}


def _scikit_learn(estimator: Any, sample: Any) -> _Json:
    if hasattr(estimator, "steps") and not hasattr(estimator, "transform"):
        estimator = estimator[:-1]
    description = _estimator(estimator)
    if sample is None:
        return description
    if (named := _columns(sample)) is not None:
        known = set(getattr(estimator, "feature_names_in_", named)) - _unread(estimator)
        parts = {k if isinstance(k, str) else f"x{i}": sample[k] for i, k in enumerate(named) if k in known}
    elif hasattr(estimator, "n_features_in_") and not isinstance(_values(sample)[0], (str, dict)):
        array = import_module("numpy").asarray(sample, dtype=getattr(sample, "dtype", object))
        parts = {f"x{i}": part for i, part in enumerate(array.T)}
    else:
        default = "text" if isinstance(_values(sample)[0], str) else "features"
        parts = {str(getattr(sample, "name", None) or default): sample}
    columns = {name: _values(part) for name, part in parts.items()}
    dtypes = {name: str(getattr(part, "dtype", "object")) for name, part in parts.items()}
    types = {name: _type_of(dtypes[name], cells) for name, cells in columns.items()}
    types |= {
        name: "string[]"
        for name, cells in columns.items()
        if hasattr(cells[0], "__len__") and not isinstance(cells[0], (str, dict))
    }

    matrix = estimator.transform(sample)
    if hasattr(matrix, "tocsr"):
        matrix = matrix.tocsr()
        matrix.sum_duplicates()
        spans = [slice(*ends) for ends in zip(matrix.indptr, matrix.indptr[1:], strict=False)]
        expected = [{"indices": matrix.indices[span], "values": matrix.data[span].astype(float)} for span in spans]
    else:
        expected = list(import_module("numpy").asarray(matrix, dtype=float))
    narrow = "float32" in types.values() or '"float32"' in json.dumps(_plain(description))
    return description | {
        "types": {name: kind for name, kind in types.items() if kind},
        "none_is_missing": [name for name, dtype in dtypes.items() if dtype != "object"],
        "sample": {
            "rows": [{k: v for k, v in row.items() if not _is_nan(v)} for row in _rows(columns)],
            "expected": [{"all_features": row} for row in expected],
            "tolerance": 1e-5 if narrow else 1e-9,
        },
    }


# Keras


def _layer(layer: Any) -> _Json:
    name = _class_name(layer, "keras")
    if "." in name or hasattr(layer, "layers"):
        return {"class": name, "params": {}, "fitted": {}}
    state = {}
    if hasattr(layer, "get_vocabulary"):
        state["vocabulary"] = layer.get_vocabulary()
        if (lookup := getattr(layer, "_lookup_layer", layer)).output_mode == "tf_idf":
            state["idf_weights"] = lookup.idf_weights.numpy()
    elif name == "Normalization":
        state = {"mean": _flat(layer.mean.numpy()), "variance": _flat(layer.variance.numpy())}
    elif name == "Discretization":
        state["bin_boundaries"] = layer.bin_boundaries
    params = {k: v for k, v in layer.get_config().items() if k not in ("dtype", "name", "trainable")}
    return {"class": name, "params": params, "fitted": state}


def _by_name(tensors: Any) -> _Json:
    if isinstance(tensors, Mapping):
        return dict(tensors)
    return {t._keras_history.operation.name: t for t in (tensors if isinstance(tensors, (list, tuple)) else [tensors])}


def _layers(inputs: _Json, outputs: _Json) -> _Json:
    """The layers between a functional model's inputs and outputs, under the names of the values that they compute."""
    names = {id(tensor): name for name, tensor in (outputs | inputs).items()}
    layers: _Json = {}

    def visit(tensor: Any) -> str:
        layer, call, _ = tensor._keras_history
        name = names.setdefault(
            id(tensor), f"{layer.name}_{call}" if call or layer.name in names.values() else layer.name
        )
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
    """A rows × width tensor, by default of the type that Keras's layers compute in."""
    rows = [_flat(cell) for cell in cells]
    kinds = {type(value) for row in rows for value in row}
    inferred = "string" if kinds & {str, bytes} else "float32" if float in kinds else "int64"
    return import_module("tensorflow").constant(rows, dtype or inferred)


def _keras(model: Any, sample: Any) -> _Json:
    keras, tf = import_module("keras"), import_module("tensorflow")
    columns = {} if sample is None else _columns(sample)
    if isinstance(model, keras.utils.FeatureSpace):
        features = {k: _layer(f.preprocessor) | {"output_mode": f.output_mode} for k, f in model.features.items()}
        crosses = {
            c.name: _layer(model.crossers[c.name]) | {"inputs": c.feature_names, "output_mode": c.output_mode}
            for c in model.crosses or ()
        }
        description: _Json = {
            "class": "FeatureSpace",
            "output_mode": model.output_mode,
            "features": features,
            "crosses": crosses,
        }
        inputs, names = model.get_inputs(), ["all_features"]
    else:
        if isinstance(model, keras.Sequential) or not isinstance(model, keras.Model):
            given = {
                k: _tensor(cells, None)
                for k, cells in ({"input": _values(sample)} if columns is None else columns).items()
            }
            starts = [keras.Input(t.shape[1:], dtype=t.dtype.name, name=k) for k, t in given.items()]
            if not starts:
                raise ValueError(
                    "a layer or a Sequential model needs a sample, which names its inputs and gives their types"
                )
            model = keras.Model(starts, model(starts[0] if len(starts) == 1 else starts))
        inputs, outputs = _by_name(model.input), _by_name(model.output)
        description, names = (
            {"class": "Functional", "layers": _layers(inputs, outputs), "outputs": list(outputs)},
            list(outputs),
        )
    columns = {next(iter(inputs)): _values(sample)} if columns is None else columns
    tensors = {k: _tensor(columns[k], str(t.dtype)) for k, t in inputs.items() if columns}
    widths = {k: tensors[k].shape[1] if tensors else math.prod(n or 1 for n in t.shape[1:]) for k, t in inputs.items()}
    description["types"] = {k: f"{t.dtype}[{widths[k]}]" for k, t in inputs.items()}
    if sample is None:
        return description

    shaped = {k: tf.reshape(t, [len(t), *(n or -1 for n in inputs[k].shape[1:])]) for k, t in tensors.items()}
    by_key = isinstance(model, keras.utils.FeatureSpace) or isinstance(model.input, Mapping)
    result = model(shaped if by_key else keras.tree.pack_sequence_as(model._inputs_struct, list(shaped.values())))
    results = result if isinstance(result, Mapping) else dict(zip(names, keras.tree.flatten(result), strict=True))
    dense = {k: tf.sparse.to_dense(t) if isinstance(t, tf.SparseTensor) else t for k, t in results.items()}
    expected = {k: [_flat(row) for row in _values(t)] for k, t in dense.items()}
    for name, layer in description.get("layers", {}).items():
        params = layer["params"]
        if (
            params.get("split")
            and params["output_mode"] == "int"
            and name in expected
            and not params["output_sequence_length"]
        ):
            expected[name] = [[i for i in ids if i] for ids in expected[name]]  # 0 pads to the batch's longest row
    rows = {k: _values(t if t.shape[1] > 1 else t[:, 0]) for k, t in tensors.items()}
    return description | {"sample": {"rows": _rows(rows), "expected": _rows(expected)}}


# TensorFlow feature columns


def _copied(vocabulary: str, target: Path) -> str:
    """Copies a vocabulary file beside the description, the only place where an import looks, and returns its name."""
    with import_module("tensorflow").io.gfile.GFile(vocabulary, "rb") as file:
        contents = file.read()
    copy = target.with_name(f"{target.stem}.{hashlib.sha256(contents).hexdigest()[:8]}.txt")
    _write(copy, contents)
    return copy.name


def _serialized(column: Any, target: Path) -> _Json:
    serialization = import_module("tensorflow.python.feature_column.serialization")
    if hasattr(column, "shared_embedding_collection_name"):  # TensorFlow cannot serialize these
        config = column._asdict() | {
            "categorical_column": _serialized(column.categorical_column, target),
            "initializer": None,
        }
        return {"class_name": "SharedEmbeddingColumn", "config": config}

    def relocated(value: Any) -> Any:
        if isinstance(value, dict):
            return {k: _copied(v, target) if k == "vocabulary_file" else relocated(v) for k, v in value.items()}
        return [relocated(item) for item in value] if isinstance(value, (list, tuple)) else value

    return dict(relocated(serialization.serialize_feature_columns([column])[0]))


def _features(rows: list[_Json], spec: _Json, feed: str) -> Any:
    tf = import_module("tensorflow")
    if feed == "example":
        examples = [tf.train.Example() for _ in rows]
        for example, row in zip(examples, rows, strict=True):
            for key in spec.keys() & row.keys():
                feature, dtype, values = example.features.feature[key], spec[key].dtype, _flat(row[key])
                if dtype == tf.string:
                    feature.bytes_list.value.extend(map(tf.compat.as_bytes, values))
                else:
                    (feature.float_list if dtype.is_floating else feature.int64_list).value.extend(values)
        return tf.io.parse_example([example.SerializeToString() for example in examples], spec)
    return {
        key: tf.constant([row.get(key) for row in rows], feature.dtype)
        if feed == "dense" or isinstance(feature, tf.io.FixedLenFeature)
        else tf.ragged.constant([_flat(row.get(key)) for row in rows], feature.dtype, ragged_rank=1).to_sparse()
        for key, feature in spec.items()
    }


def _column_outputs(
    columns: list[Any], rows: list[_Json], spec: _Json, weights: Mapping[str, Any], feed: str
) -> _Columns:
    tf1, v1 = import_module("tensorflow").compat.v1, import_module("tensorflow.python.feature_column.feature_column")
    with tf1.Graph().as_default(), tf1.Session() as session:
        features, fetches = _features(rows, spec, feed), {}
        variables: list[dict[Any, Any]] = [{}, {}]
        if dense := [column for column in columns if isinstance(column, v1._DenseColumn)]:
            fetches["all_features"] = tf1.feature_column.input_layer(features, dense, cols_to_vars=variables[0])
        if linear := weights.get("linear", {}):
            units, combiner = linear.get("units", 1), linear.get("sparse_combiner", "sum")
            fetches["linear_score"] = tf1.feature_column.linear_model(
                features, columns, units, combiner, cols_to_vars=variables[1]
            )
        builder = v1._LazyBuilder(features)
        ids = {
            c.name: c._get_sparse_tensors(builder).id_tensor for c in columns if isinstance(c, v1._CategoricalColumn)
        }
        for column, owned in [*variables[0].items(), *variables[1].items()]:
            for variable in owned:
                tables = (
                    weights.get("embeddings", {})
                    if variable.op.name.endswith("/embedding_weights")
                    else linear["weights"]
                )
                if column != "bias" and column.name not in tables:
                    raise ValueError(f"the weights have no table for {column.name!r}")
                session.run(variable.assign(linear["bias"] if column == "bias" else tables[column.name]))
        session.run(tf1.tables_initializer())
        outputs = {name: _values(matrix) for name, matrix in session.run(fetches).items()}
        for name, sparse in session.run(ids).items():
            outputs[name] = [[] for _ in rows]
            for index, value in zip(sparse.indices, sparse.values, strict=True):
                outputs[name][index[0]].append(value)
    return outputs


def _feature_columns(columns: list[Any], sample: Any, weights: Mapping[str, Any], feed: str, target: Path) -> _Json:
    if feed not in ("example", "sparse", "dense"):
        raise ValueError(f'feed is {feed!r}, expected "example", "sparse" or "dense"')
    description = {
        "class": "FeatureColumns",
        "columns": [_serialized(c, target) for c in columns],
        "weights": weights or None,
        "feed": feed,
    }
    if sample is None:
        return description
    tf, named = import_module("tensorflow"), _columns(sample)
    spec = {key: feature for column in columns for key, feature in column._parse_example_spec.items()}
    given = list(sample) if named is None else _rows(named)
    rows = [
        {
            k: v
            for k, v in row.items()
            if k in spec and v is not None and not (_is_nan(v) and not spec[k].dtype.is_floating)
        }
        for row in given
    ]
    # A cross does not know the type of a raw key, and assumes text.
    integers = [
        k
        for k, f in spec.items()
        if f.dtype == tf.string and any(isinstance(v, int) for row in rows for v in _flat(row.get(k)))
    ]
    spec |= {key: tf.io.VarLenFeature(tf.int64) for key in integers}
    expected = _rows(_column_outputs(columns, rows, spec, weights, feed))
    return description | {
        "types": dict.fromkeys(integers, "int64[]"),
        "sample": {"rows": rows, "expected": expected, "tolerance": 1e-5},
    }
