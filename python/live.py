"""Exports every case of the conformance corpus from its live object, then more that the corpus lacks.

Each file has a sample, so importing it proves it. Usage: live.py DIRECTORY SEED... [--only PART]
"""

import argparse
import contextlib
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import skewless

sys.path.insert(0, str(Path(__file__).parents[1] / "testdata" / "conformance"))

Export = tuple[str, Any, Any, dict[str, Any]]


def scikit_learn(seed: int) -> Iterator[Export]:
    import live_sklearn
    from generator import sklearn_cases

    for name in sklearn_cases.CASES:
        fitted, _, test = sklearn_cases.build(name, seed)
        yield name, fitted, test[:-1] if name.startswith("error_") else test, {}
    for name, fitted, sample in live_sklearn.cases(seed):
        yield name, fitted, sample, {}


def keras_models(seed: int) -> Iterator[Export]:
    import keras
    from generator import keras_cases
    from keras import layers

    for name in keras_cases.CASES:
        fitted, _, test = keras_cases.build(name, seed)
        yield name, fitted, test[:-1] if name.startswith("error_") else test, {}
    lookup = layers.StringLookup(vocabulary=["a", "b"])
    yield "layer", lookup, {"city": ["b", "z", "a"]}, {}
    yield "crossing", layers.HashedCrossing(7), {"city": ["b", "z"], "code": [3, 4]}, {}
    yield (
        "sequential",
        keras.Sequential([layers.Rescaling(0.1, 3), layers.Discretization([3.1, 3.5])]),
        [[0.5, 2.0], [9.0, 4.0]],
        {},
    )
    age, city = keras.Input((1,), name="age"), keras.Input((1,), dtype="string", name="city")
    joined = layers.Concatenate(name="x")(
        [layers.Normalization(mean=40, variance=90)(age), layers.CategoryEncoding(3, "multi_hot")(lookup(city))]
    )
    yield "inner_layers", keras.Model([age, city], joined), {"age": [31.0, 77.5], "city": ["a", "q"]}, {}


def feature_columns(seed: int) -> Iterator[Export]:
    import tensorflow as tf
    from generator import column_cases, common
    from generator.feature_columns import _variables

    for name, build in column_cases.all_cases().items():
        if name.startswith("error_"):
            continue
        rng = common.Rng.of(seed, name)
        # Each case writes its vocabulary files into the current directory.
        with contextlib.chdir(common.fresh_dir(Path(f"feature_columns_{seed}_{name}"))), tf.Graph().as_default():
            case = build(rng)
            yield name, case.columns, case.rows, {"weights": _variables(case, rng), "feed": case.feed}


PARTS = {"sklearn": scikit_learn, "keras": keras_models, "feature_columns": feature_columns}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    directory = arguments.directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(directory):
        for part in arguments.only:
            for seed in arguments.seeds:
                for name, fitted, sample, options in PARTS[part](seed):
                    case = directory / f"{part}_{seed}_{name}"
                    case.mkdir(exist_ok=True)
                    skewless.save(fitted, case / "fitted.json", sample, **options)


if __name__ == "__main__":
    main()
