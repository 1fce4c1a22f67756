"""The cases of the conformance corpus as live objects, so that they go through the exporter."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from case import Case


def _accepted(name: str, rows: Any) -> Any:
    """Leaves out the last row of a case whose source refuses it."""
    return rows[:-1] if name.startswith("error_") else rows


def scikit_learn(seed: int) -> Iterator[Case]:
    import sklearn
    from generator import sklearn_cases

    for name in sklearn_cases.CASES:
        if name == "target_encoder_multiclass" and sklearn.__version__.startswith("1.3."):
            continue  # That release cannot fit it.
        fitted, _, test = sklearn_cases.build(name, seed)
        yield Case(f"corpus_{name}", fitted, _accepted(name, test))


def keras_models(seed: int) -> Iterator[Case]:
    from generator import keras_cases

    for name in keras_cases.CASES:
        fitted, _, test = keras_cases.build(name, seed)
        yield Case(f"corpus_{name}", fitted, _accepted(name, test))


def feature_columns(seed: int) -> Iterator[Case]:
    import tensorflow as tf
    from generator import column_cases, common
    from generator.feature_columns import _variables

    for name, build in column_cases.all_cases().items():
        if name.startswith("error_"):
            continue
        rng = common.Rng.of(seed, name)
        # Each case writes its vocabulary files into the current directory.
        with contextlib.chdir(common.fresh_dir(Path(f"{name}_{seed}"))), tf.Graph().as_default():
            case = build(rng)
            yield Case(name, case.columns, case.rows, options={"weights": _variables(case, rng), "feed": case.feed})
