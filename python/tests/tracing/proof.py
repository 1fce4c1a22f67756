"""Compares a converted pipeline with the user's real code, apart from the proof that `convert` makes itself."""

import numpy as np


def assert_agrees(pipeline, model, rows):
    rows = rows.copy()
    if hasattr(model, "predict_proba"):
        name, expected = "probabilities", model.predict_proba(rows.copy())
    else:
        name, expected = "all_features", getattr(model, "transform", model)(rows.copy())
    expected = np.asarray(expected.toarray() if hasattr(expected, "toarray") else expected)
    actual = pipeline.transform(rows)[name]
    actual = actual.toarray() if hasattr(actual, "toarray") else actual
    tolerance = 1e-5 if "float32" in pipeline.text else 1e-9
    expected = expected.astype(float).reshape(len(rows), -1)
    np.testing.assert_allclose(actual.reshape(len(rows), -1), expected, rtol=tolerance, atol=tolerance)
