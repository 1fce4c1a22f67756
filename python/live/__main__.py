"""Writes cases for the importer's tests from live objects of scikit-learn, Keras and TensorFlow.

Usage: python python/live DIRECTORY SEED... [--committed] [--only PART...]
"""

import argparse
import contextlib
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT / "python"), str(ROOT / "testdata" / "conformance")]
sys.dont_write_bytecode = True

from case import Case, write_json  # noqa: E402

# Each part has the library whose release names its directory, the functions that yield its committed cases,
# and those that yield the others, which repeat the corpus or are large.
PARTS = {
    "releases": ("sklearn", ["sklearn_serving.by_release"], []),
    "sklearn": (
        "sklearn",
        ["sklearn_serving.cases", "sklearn_steps.cases"],
        ["corpus.scikit_learn", "sklearn_options.cases"],
    ),
    "xgboost": ("sklearn", ["sklearn_serving.before_xgboost"], []),
    "keras": ("keras", ["keras_serving.cases"], ["corpus.keras_models"]),
    "feature_columns": ("tensorflow", [], ["corpus.feature_columns"]),
}


def cases_of(functions: list[str], seed: int) -> Iterator[Case]:
    for function in functions:
        module, name = function.split(".")
        yield from getattr(import_module(module), name)(seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--committed", action="store_true", help="write only the cases that the repository keeps")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in arguments.only:
        library, committed, others = PARTS[part]
        release = ".".join(import_module(library).__version__.split(".")[:2])
        directory = arguments.directory.resolve() / f"{library}-{release}"
        directory.mkdir(parents=True, exist_ok=True)
        write_json(directory / "parameters.json", getattr(import_module("parameters"), library)())
        with contextlib.chdir(directory):
            for seed in arguments.seeds:
                for case in cases_of(committed if arguments.committed else committed + others, seed):
                    case.write(directory / (case.name if arguments.committed else f"{case.name}_{seed}"))


if __name__ == "__main__":
    main()
