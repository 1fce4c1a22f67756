"""Turns a user's own pandas and NumPy code into features, by running it on stand-ins that record what is done to them.

The layers, from the bottom:

- `values`, `recording`, `branches` and `writer`: the record of one row's computation, and its features and rules.
- `numeric`, `casts`, `tables`, `texts`, `patterns` and `times`: what NumPy, pandas and Python mean, as values.
- `standin`, `computing`, `arrays`, `labelled`, `frames`, `accessors`, `dummies`, `merging`, `formulas`, `cells`,
  `bytecode`, `summaries` and `containers`: the objects that the user's code is given.
- `numpy_calls`, `pandas_calls`, `python_calls`, `scipy_calls` and `estimators`: the functions that take such objects.
- `redirects` and `rebinding`: a copy of the user's code that reaches those functions, so that nothing is patched.
- `tracing`, `independence`, `handwritten` and `steps`: one step, its check on other batches, and the walk over a model.
"""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

__all__ = ["traced"]


def traced(model: Any, sample: Any, replace: Mapping[str, Any] | None = None) -> Any:
    """Returns a model in which each step of the user's own has `skewless_step`. The model itself is not changed."""
    is_keras = hasattr(model, "get_config") or isinstance(model, (list, tuple))
    if is_keras and not replace or find_spec("pandas") is None:
        return model
    from skewless._trace.steps import describe_steps

    return describe_steps(model, sample, replace or {})
