"""The result of `get_dummies`, whose columns depend on the batch until the code names those that it wants."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

import pandas as pd

from skewless._trace.casts import cast
from skewless._trace.recording import across_rows
from skewless._trace.standin import Symbol, real, wrap
from skewless._trace.values import Value, constant

Tests = dict[str, Callable[[str], Value]]
"""By the start of a label: what gives the column whose label goes on in some way."""


class Dummies(Symbol):
    def __init__(self, fixed: Any, twin: Any, tests: Tests) -> None:
        """`fixed` is a frame of the columns that every batch has, or None."""
        self.fixed = fixed
        self.twin = twin
        self.tests = tests

    def _made_real(self, *_: Any, **__: Any) -> NoReturn:
        instead = "Follow it with .reindex(columns=the training columns, fill_value=0), or use a OneHotEncoder."
        across_rows("the set of columns that get_dummies makes", instead)

    __array__ = __iter__ = _made_real

    @property
    def columns(self) -> Dummies:
        return self

    def __contains__(self, label: Any) -> bool:
        """Code asks this to add a column of zeros for a category that the batch lacks. Here there is one for each."""
        return self.fixed is not None and label in self.fixed or str(label).startswith(tuple(self.tests))

    def __setitem__(self, label: Any, x: Any) -> None:
        if self.fixed is None:
            self._made_real()
        self.fixed[label] = x
        self.twin[label] = real(x)

    def _value(self, label: Any, fill: Any) -> Value:
        if self.fixed is not None and label in self.fixed:
            return self.fixed[label].value  # type: ignore[no-any-return]
        starts = [start for start in self.tests if str(label).startswith(start)]
        if not starts:
            return constant(fill)
        if fill != 0:  # The column is then 0 or the filling, as the batch happens to hold its category.
            self._made_real()
        start = max(starts, key=len)
        return self.tests[start](str(label)[len(start) :])

    def reindex(self, labels: Any = None, *, columns: Any = None, axis: Any = None, fill_value: Any = None) -> Any:
        wanted = list(labels if columns is None else columns)
        twin = self.twin.reindex(columns=wanted, fill_value=fill_value)
        return wrap(twin, [self._value(label, fill_value) for label in wanted])

    def __getitem__(self, key: Any) -> Any:
        """Real code raises if the batch lacks a category, and otherwise gives these."""
        return (
            self.reindex(key, fill_value=0)
            if pd.api.types.is_list_like(key)
            else self.reindex([key], fill_value=0)[key]
        )

    def astype(self, dtype: Any) -> Dummies:
        def converted(test: Callable[[str], Value]) -> Callable[[str], Value]:
            return lambda rest: cast(test(rest), pd.api.types.pandas_dtype(real(dtype)))

        fixed = None if self.fixed is None else self.fixed.astype(dtype)
        return Dummies(fixed, self.twin.astype(real(dtype)), {start: converted(t) for start, t in self.tests.items()})

    def drop(self, *args: Any, **kwargs: Any) -> Dummies:
        if self.fixed is None or kwargs.get("inplace"):
            self._made_real()
        return Dummies(self.fixed.drop(*args, **kwargs), self.twin.drop(*args, **kwargs), self.tests)

    def add_prefix(self, prefix: str) -> Dummies:
        fixed = None if self.fixed is None else self.fixed.add_prefix(prefix)
        return Dummies(fixed, self.twin.add_prefix(prefix), {prefix + start: t for start, t in self.tests.items()})
