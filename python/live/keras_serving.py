"""Keras layers with types, states and files that the conformance corpus lacks."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from case import Case
from keras import layers


class Rescaling(layers.Layer):  # type: ignore[misc]
    """A user's class, with the name and the configuration of one of Keras's."""

    def call(self, inputs: Any) -> Any:
        return inputs * inputs

    def get_config(self) -> dict[str, Any]:
        return {"name": self.name, "scale": 2.0, "offset": 0.0}


def on(name: str, layer: Any, dtype: str, values: list[Any], **outcome: Any) -> Iterator[Case]:
    """Yields a model of one layer, both described and as Keras saves it."""
    start = keras.Input((1,), dtype=dtype, name="x")
    model = keras.Model(start, {"y": layer(start)})
    served = pd.DataFrame({"x": values})

    def answer(rows: pd.DataFrame) -> Any:
        return model(tf.constant([rows["x"].tolist()], dtype))["y"]

    in_archive = {"refused": outcome.pop("refused_archive")} if "refused_archive" in outcome else {}
    yield Case(name, model, None, served, answer=answer, output="y", **outcome)
    yield Case(f"{name}_archive", model, None, served, answer=answer, output="y", archive=True, **outcome, **in_archive)


def cases(seed: int) -> Iterator[Case]:
    yield from precisions()
    yield from states(np.random.default_rng(seed))
    yield from without_a_model()


def precisions() -> Iterator[Case]:
    times = [1700000030.0, 1699999999.5]
    wide = layers.Normalization(mean=1.7e9, variance=100, dtype="float64")
    yield from on("normalization_float64", wide, "float64", times, refused_archive="float64")
    for name, scale in (("python", 0.1), ("numpy", np.array(0.1))):
        wide = layers.Rescaling(scale, -1.7e8 - 0.3, dtype="float64")
        yield from on(f"rescaling_float64_{name}", wide, "float64", times, refused_archive="float64")
    yield from on("rescaling_of_float64", layers.Rescaling(0.1, -1.7e8), "float64", times)
    yield from on("identity_of_float64", layers.Identity(), "float64", times)
    edge = float(np.float32(0.1))
    near = [0.1, edge, edge - 1e-12, edge + 1e-12, 0.09999999, 1e-50, -1e-50]
    yield from on("discretization_of_float64", layers.Discretization([0, 0.1]), "float64", near)
    yield from on("discretization_float64", layers.Discretization([0, 0.1], dtype="float64"), "float64", near)
    yield from on("discretization_of_int64", layers.Discretization([2**24 + 4]), "int64", [2**24 + i for i in range(6)])
    yield from on(
        "mixed_float16", layers.Rescaling(0.1, dtype="mixed_float16"), "float32", times, refused="mixed_float16"
    )
    yield from on("rescaling_int32", layers.Rescaling(0.5, dtype="int32"), "float32", times, refused="int32")
    yield from on("rescaling_of_uint8", layers.Rescaling(1 / 255), "uint8", [0, 7, 255])
    yield from on("hashing_of_int16", layers.Hashing(100), "int16", [-3, 7, 255])
    yield from on("hashing_of_bool", layers.Hashing(100), "bool", [True, False])
    yield from on("users_class", Rescaling(), "float32", times, refused=".Rescaling")


def states(rng: np.random.Generator) -> Iterator[Case]:
    for name, layer in {
        "lookup": layers.StringLookup(vocabulary=["a", "b"]),
        "text": layers.TextVectorization(vocabulary=["a", "b"], output_sequence_length=1),
    }.items():
        layer.set_vocabulary(["c", "b", "d"])
        yield from on(f"{name}_set_again", layer, "string", list("abcd"), refused_archive="constructed with")
    unset = layers.StringLookup()
    unset.set_vocabulary(["c", "b", "d"])
    yield from on("lookup_set_once", unset, "string", list("abcd"))

    train = pd.DataFrame({"x": rng.normal(size=20).astype(np.float32)})
    space = keras.utils.FeatureSpace({"x": keras.utils.FeatureSpace.float_discretized(num_bins=33)})
    space.adapt(tf.data.Dataset.from_tensor_slices({"x": train["x"]}).batch(20))

    def answer(rows: pd.DataFrame) -> Any:
        return space({"x": tf.constant(rows["x"].tolist())})

    yield Case("more_bins_than_rows", space, None, train[:5], answer=answer)
    yield Case("more_bins_than_rows_archive", space, None, train[:5], answer=answer, archive=True)


def without_a_model() -> Iterator[Case]:
    lookup = layers.StringLookup(vocabulary=["a", "b"])
    yield Case("layer", lookup, {"city": ["b", "z", "a"]})
    yield Case("crossing", layers.HashedCrossing(7), {"city": ["b", "z"], "code": [3, 4]})
    yield Case("bools", layers.Hashing(100), {"flag": [True, False]})
    chained = keras.Sequential([layers.Rescaling(0.1, 3), layers.Discretization([3.1, 3.5])])
    yield Case("sequential", chained, [[0.5, 2.0], [9.0, 4.0]])
    wide = layers.Normalization(mean=1.7e9, variance=100, dtype="float64", name="z")
    served = pd.DataFrame({"t": [1700000030.5]})
    yield Case(
        "whole_numbers", wide, {"t": [1700000030]}, served, answer=lambda rows: wide(rows.to_numpy()), output="z"
    )
    age = keras.Input((1,), name="age")
    city = keras.Input((1,), dtype="string", name="city")
    parts = [layers.Normalization(mean=40, variance=90)(age), layers.CategoryEncoding(3, "multi_hot")(lookup(city))]
    joined = keras.Model([age, city], layers.Concatenate(name="x")(parts))
    yield Case("inner_layers", joined, {"age": [31.0, 77.5], "city": ["a", "q"]})
