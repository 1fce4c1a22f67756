"""Describes a list of TensorFlow feature columns, and records what they make of some rows."""

import hashlib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from skewless._errors import ConversionError
from skewless._export.files import write_atomically
from skewless._export.plain import Json, plain_object, versions_of
from skewless._export.tables import Columns, columns_of, flatten, is_nan, rows_of, values_of


class FeatureColumnsSource:
    """Feature columns, with their weights and the way in which they are fed."""

    def __init__(
        self, columns: list[Any], sample: Any, weights: Mapping[str, Any], feed: str, beside: Path | None
    ) -> None:
        if feed not in ("example", "sparse", "dense"):
            raise ValueError(f'feed is {feed!r}, expected "example", "sparse" or "dense"')
        self._columns = columns
        self._sample = sample
        self._weights = weights
        self._feed = feed
        self._beside = beside

    def describe(self) -> Json:
        description: Json = {
            "class": "FeatureColumns",
            "columns": [self._serialized(column) for column in self._columns],
            "weights": self._weights or None,
            "feed": self._feed,
            "versions": versions_of({"TensorFlow": "tensorflow"}),
        }
        if self._sample is not None:
            description["types"] = dict.fromkeys(self._integer_keys(self._rows(self._sample)), "int64[]")
        return plain_object(description)

    def record(self, rows: Any) -> Json:
        tf = import_module("tensorflow")
        rows = self._rows(rows)
        spec = self._spec() | {key: tf.io.VarLenFeature(tf.int64) for key in self._integer_keys(rows)}
        return plain_object({"rows": rows, "expected": rows_of(self._outputs(rows, spec)), "tolerance": 1e-5})

    def _spec(self) -> Json:
        return {key: feature for column in self._columns for key, feature in column._parse_example_spec.items()}

    def _rows(self, sample: Any) -> list[Json]:
        """Returns an object for each row, with the keys that the columns read and that have a value."""
        spec = self._spec()

        def is_read(key: str, cell: Any) -> bool:
            return key in spec and cell is not None and (spec[key].dtype.is_floating or not is_nan(cell))

        named = columns_of(sample)
        rows = list(sample) if named is None else rows_of(named)
        return [{key: cell for key, cell in row.items() if is_read(key, cell)} for row in rows]

    def _integer_keys(self, rows: list[Json]) -> list[str]:
        """Returns the raw keys of crosses that hold integers. A cross does not know their type, and assumes text."""
        text_keys = [key for key, feature in self._spec().items() if feature.dtype.name == "string"]
        return [key for key in text_keys if any(isinstance(v, int) for row in rows for v in flatten(row.get(key)))]

    def _serialized(self, column: Any) -> Json:
        if hasattr(column, "shared_embedding_collection_name"):  # TensorFlow cannot serialize these.
            inner = self._serialized(column.categorical_column)
            config = column._asdict() | {"categorical_column": inner, "initializer": None}
            return {"class_name": "SharedEmbeddingColumn", "config": config}
        if hasattr(column, "shared_embedding_column_creator"):
            raise ConversionError(
                f"{column.name!r} comes from shared_embeddings, which only Keras 2 can run. Make the same columns with "
                "tf.compat.v1.feature_column.shared_embedding_columns, and give their table under `weights`."
            )
        serialization = import_module("tensorflow.python.feature_column.serialization")
        return dict(self._relocated(serialization.serialize_feature_columns([column])[0]))

    def _relocated(self, value: Any) -> Any:
        """Returns a serialized column whose vocabulary files are copies beside the description."""
        if isinstance(value, (list, tuple)):
            return [self._relocated(item) for item in value]
        if not isinstance(value, dict):
            return value
        return {
            key: self._copied(item) if key == "vocabulary_file" else self._relocated(item)
            for key, item in value.items()
        }

    def _copied(self, vocabulary: str) -> str:
        """Copies a vocabulary file beside the description, the only place where an import looks for it."""
        if self._beside is None:
            raise ValueError(f"the vocabulary file {vocabulary!r} needs a directory to be copied to")
        with import_module("tensorflow").io.gfile.GFile(vocabulary, "rb") as file:
            contents = file.read()
        copy = self._beside.with_name(f"{self._beside.stem}.{hashlib.sha256(contents).hexdigest()[:8]}.txt")
        write_atomically(copy, contents)
        return copy.name

    def _outputs(self, rows: list[Json], spec: Json) -> Columns:
        tf1 = import_module("tensorflow").compat.v1
        v1 = import_module("tensorflow.python.feature_column.feature_column")
        dense = [column for column in self._columns if isinstance(column, v1._DenseColumn)]
        categorical = [column for column in self._columns if isinstance(column, v1._CategoricalColumn)]
        linear = self._weights.get("linear")
        with tf1.Graph().as_default(), tf1.Session() as session:
            features = _features(rows, spec, self._feed)
            matrices = {}
            dense_variables: dict[Any, Any] = {}
            linear_variables: dict[Any, Any] = {}
            if dense:
                matrices["all_features"] = tf1.feature_column.input_layer(features, dense, cols_to_vars=dense_variables)
            if linear:
                units = linear.get("units", 1)
                combiner = linear.get("sparse_combiner", "sum")
                matrices["linear_score"] = tf1.feature_column.linear_model(
                    features, self._columns, units, combiner, cols_to_vars=linear_variables
                )
            builder = v1._LazyBuilder(features)
            ids = {column.name: column._get_sparse_tensors(builder).id_tensor for column in categorical}
            for column, variables in [*dense_variables.items(), *linear_variables.items()]:
                for variable in variables:
                    session.run(variable.assign(self._table(column, variable)))
            session.run(tf1.tables_initializer())
            outputs = {name: values_of(matrix) for name, matrix in session.run(matrices).items()}
            for name, sparse in session.run(ids).items():
                outputs[name] = [[] for _ in rows]
                for index, value in zip(sparse.indices, sparse.values, strict=True):
                    outputs[name][index[0]].append(value)
        return outputs

    def _table(self, column: Any, variable: Any) -> Any:
        """Returns the weights of one of a column's variables."""
        if column == "bias":
            return self._weights["linear"]["bias"]
        is_embedding = variable.op.name.endswith("/embedding_weights")
        tables = self._weights.get("embeddings", {}) if is_embedding else self._weights["linear"]["weights"]
        if column.name not in tables:
            raise ValueError(f"the weights have no table for {column.name!r}")
        return tables[column.name]


def _features(rows: list[Json], spec: Json, feed: str) -> Any:
    """Returns the tensors that the columns are given."""
    tf = import_module("tensorflow")
    if feed == "example":
        return tf.io.parse_example([_example(row, spec) for row in rows], spec)
    features = {}
    for key, feature in spec.items():
        if feed == "dense" or isinstance(feature, tf.io.FixedLenFeature):
            features[key] = tf.constant([row.get(key) for row in rows], feature.dtype)
        else:
            lists = [flatten(row.get(key)) for row in rows]
            features[key] = tf.ragged.constant(lists, feature.dtype, ragged_rank=1).to_sparse()
    return features


def _example(row: Json, spec: Json) -> bytes:
    tf = import_module("tensorflow")
    example = tf.train.Example()
    for key, cell in row.items():
        feature = example.features.feature[key]
        if spec[key].dtype == tf.string:
            feature.bytes_list.value.extend(map(tf.compat.as_bytes, flatten(cell)))
        elif spec[key].dtype.is_floating:
            feature.float_list.value.extend(flatten(cell))
        else:
            feature.int64_list.value.extend(flatten(cell))
    return bytes(example.SerializeToString())
