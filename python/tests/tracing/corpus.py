"""The registry of example pipelines, and the public data that they are fitted on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

DATA = Path(__file__).resolve().parents[4] / "shared" / "data"
EXAMPLES: dict[str, "Example"] = {}


@dataclass
class Example:
    dataset: str
    build: Callable[[], Any]  # It returns an estimator to fit, or a bare function of a frame.
    skewed: bool  # A row's result depends on other rows, the clock or chance.

    def fitted(self):
        """Returns the model, some of the rows that it was fitted on, and rows that it has not seen."""
        rows, label = load(self.dataset)
        cut = len(rows) * 2 // 3
        model = self.build()
        if hasattr(model, "fit"):
            model.fit(rows[:cut].copy(), label[:cut])
        return model, rows[:150].copy(), rows[cut:].reset_index(drop=True)


def example(dataset, skewed=False):
    def register(build):
        EXAMPLES[build.__name__] = Example(dataset, build, skewed)
        return build

    return register


@cache
def load(name):
    """Returns up to 900 shuffled rows of a dataset, and a label of 0 or 1 for each."""
    path, target, is_positive = {
        "adult": ("adult/adult_train.csv", "income", lambda y: y == ">50K"),
        "taxi": ("taxi/data.csv", "tips", lambda y: y > 0),
        "penguins": ("penguins/penguins.csv", "species", lambda y: y == "Adelie"),
        "nests": ("penguins/penguins_raw.csv", "Clutch Completion", lambda y: y == "Yes"),
        "movies": ("movielens/movielens_sample.txt", "rating", lambda y: y > 3),
        "clicks": ("criteo/criteo_sample.txt", "label", lambda y: y == 1),
    }[name]
    rows = pd.read_csv(DATA / path, dtype={"zip": str}).sample(frac=1, random_state=0)[:900].reset_index(drop=True)
    return rows.drop(columns=target), is_positive(rows[target]).astype(int)
