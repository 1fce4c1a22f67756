"""The operators that turn a model's scores into predictions, beside scikit-learn and NumPy."""

import numpy as np
from cases import COLUMNS, WIDTH, Case, Peer, matrix, op
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LinearRegression


def model_cases() -> list[Case]:
    linear = LinearRegression().fit(COLUMNS["v"], COLUMNS["d"])
    outcomes = COLUMNS["d"] + COLUMNS["flag"]
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(COLUMNS["d"][:2000], outcomes[:2000])
    classes = np.arange(WIDTH) * 10
    return [
        Case(
            ["v"],
            op("dense", "v", weights=linear.coef_, bias=linear.intercept_),
            [Peer("scikit-learn", matrix, linear.predict)],
        ),
        Case(
            ["d"],
            op("interpolate", "d", x=isotonic.X_thresholds_, y=isotonic.y_thresholds_),
            [Peer("scikit-learn", np.array, isotonic.predict)],
        ),
        Case(["v"], op("sort", "v"), [Peer("numpy", matrix, np.sort)]),
        Case(
            ["v"],
            op("class", "v", classes=classes, type="int64"),
            [Peer("numpy", matrix, lambda scores: classes[scores.argmax(axis=1)])],
        ),
    ]
