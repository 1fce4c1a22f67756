"""The substitute for a library's module, function, class or object. It sends calls with stand-ins to a handler."""

from __future__ import annotations

import datetime
import functools
import inspect
import logging
import operator
import random
import re
import sys
import types
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from skewless._trace import estimators, numpy_calls, python_calls, scipy_calls
from skewless._trace import pandas_calls as _  # noqa: F401 - Importing it registers its handlers.
from skewless._trace.arrays import is_loop_result
from skewless._trace.cells import CELL_CALLS, Cell, Row, unmarked
from skewless._trace.recording import across_rows, current, is_users, refuse
from skewless._trace.standin import CALLS, RowCount, Substitute, Symbol, nested, on_twins, real, refuse_by_name

if TYPE_CHECKING:
    from skewless._trace.rebinding import Rebinder

_CLOCKS = {"now", "utcnow", "today", "time", "time_ns", "perf_counter", "monotonic", "localtime", "gmtime"}
_GENERATORS = (np.random.RandomState, np.random.Generator, random.Random)
_OVER_ITEMS = {"len", "sum", "min", "max", "any", "all", "sorted", "set", "mean", "median", "std", "var"}
_LOG_LEVELS = ("debug", "info", "warning", "error")
_CONSTRUCTORS = (pd.DataFrame, pd.Series, np.array, np.asarray)
_WATCHED_CLASSES = (type, super, datetime.datetime, datetime.date, np.datetime64, np.vectorize, *_GENERATORS)
_WATCHED_OBJECTS = (types.ModuleType, np.vectorize, re.Pattern, logging.Logger, *_GENERATORS)

# The functions of these modules call what they are given, and reach a stand-in only through its own methods.
_PLAIN_MODULES = ("builtins", "math", "_operator", "_functools", "functools", "copy", "itertools")


def needs_redirecting(x: Any) -> bool:
    """Other classes and objects are left as they are, as code may test them by identity or inherit from them."""
    if not isinstance(x, type):
        return isinstance(x, _WATCHED_OBJECTS) or callable(x) or hasattr(x, "get_params")
    has_handler = id(x) in CALLS or id(x) in CELL_CALLS or x.__name__ in scipy_calls.FUNCTIONS
    return has_handler or x in _WATCHED_CLASSES or hasattr(x, "fit")


def _library_of(x: Any) -> str:
    return str(getattr(x, "__module__", None) or "").split(".")[0]


class Redirected(Substitute):
    """It is the original, until it is called with stand-ins. If it is a method, `owner` is what it was found on."""

    def __init__(self, original: Any, rebind: Rebinder, owner: Any = None) -> None:
        self.original = original
        self._rebind = rebind
        self._owner = owner

    def __getattr__(self, name: str) -> Any:
        if name == "dtype" and isinstance(self.original, type):
            return np.dtype(self.original)  # So NumPy takes this for the type, as in table.astype(float).
        attribute = getattr(self.original, name)
        if inspect.isroutine(attribute) and not isinstance(self.original, types.ModuleType):
            return Redirected(attribute, self._rebind, self.original)
        return self._rebind(attribute)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None or not isinstance(self.original, types.FunctionType):
            return self
        return Redirected(self.original.__get__(instance), self._rebind, instance)

    def __getitem__(self, key: Any) -> Any:
        return self._rebind(self.original[real(key)])

    def __eq__(self, other: Any) -> Any:
        return self.original == real(other)

    def __hash__(self) -> int:
        return hash(self.original)

    def __or__(self, other: Any) -> Any:
        return self.original | real(other)

    def __repr__(self) -> str:
        return repr(self.original)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        function = self.original
        if function is isinstance:
            return python_calls.is_instance(*args)
        if function is type and len(args) == 1:
            return self._rebind(python_calls.type_of(args[0]))
        if function is super:
            return _Super(self._rebind, sys._getframe(1), args)
        if _library_of(function) == "logging" and function.__name__ in _LOG_LEVELS:
            return None
        self._refuse_clock(args)
        self._refuse_chance([*args, *kwargs.values()])

        args = tuple(map(unmarked, args))
        if _builds_stand_in(function, args, kwargs):
            return CALLS[id(function)](function, *args, **kwargs)
        symbols = [x for x in nested([args, kwargs]) if isinstance(x, Symbol)]
        if symbols:
            return self._call_with_symbols(symbols, args, kwargs)
        if _library_of(function) in _PLAIN_MODULES and function is not issubclass:
            return function(*args, **kwargs)
        result = on_twins(function, *args, **kwargs)
        is_used_on_data = isinstance(result, (np.ndarray, np.vectorize, re.Pattern)) or hasattr(result, "fit")
        return self._rebind(result) if is_used_on_data else result

    @property
    def _name(self) -> str:
        return getattr(self.original, "__name__", type(self.original).__name__)

    def _refuse_clock(self, args: Any) -> None:
        function = self.original
        is_of_class = isinstance(getattr(function, "__self__", self._owner), type)
        is_clock = self._name in _CLOCKS and (is_of_class or _library_of(function) == "time")
        says_now = any(isinstance(x, str) and x in ("now", "today") for x in args)
        if is_clock or says_now and function in (pd.Timestamp, pd.to_datetime, np.datetime64):
            refuse("this reads the clock", "That is skew. Put the time in a column, or keep a fixed one from fit.")

    def _refuse_chance(self, arguments: list[Any]) -> None:
        function = self.original
        lacks_seed = function in (*_GENERATORS, np.random.default_rng) and all(x is None for x in arguments)
        draws = isinstance(getattr(function, "__self__", self._owner), _GENERATORS)
        if lacks_seed or draws or _library_of(function) in ("secrets", "uuid") or self._name == "urandom":
            refuse("this depends on chance", "That is skew. Draw the numbers in fit, or add noise only in training.")

    def _call_with_symbols(self, symbols: list[Symbol], args: Any, kwargs: Any) -> Any:
        function = self.original
        if args and is_loop_result(args[0]) and isinstance(args[0], list) and self._name in _OVER_ITEMS:
            return RowCount(current().rows) if function is len else across_rows(f"{self._name} of a list of the rows")
        is_on_cells = all(isinstance(symbol, (Cell, Row)) for symbol in symbols)
        if is_on_cells and id(function) in CELL_CALLS:
            return CELL_CALLS[id(function)](*args, **kwargs)
        if not is_on_cells and id(function) in CALLS:
            return CALLS[id(function)](function, *args, **kwargs)
        if self._name in estimators.CHECKS:
            return estimators.checked(function, *args, **kwargs)
        if self._name in estimators.QUESTIONS:
            return on_twins(function, *args, **kwargs)
        return self._call_function(args, kwargs) if self._owner is None else self._call_method(args, kwargs)

    def _call_function(self, args: Any, kwargs: Any) -> Any:
        function = self.original
        if isinstance(function, np.vectorize):
            return numpy_calls.vectorized(function, self._rebind(function.pyfunc), *args)
        if getattr(function, "__qualname__", "").startswith(("DataFrame.", "NDFrame.", "Series.")):
            return getattr(args[0], self._name)(*args[1:], **kwargs)
        if _library_of(function) in ("scipy", "sklearn") and self._name in scipy_calls.FUNCTIONS:
            return scipy_calls.FUNCTIONS[self._name](function, *args, **kwargs)
        asks_stand_in = isinstance(function, (np.ufunc, operator.itemgetter, operator.methodcaller))
        if asks_stand_in or _library_of(function) in _PLAIN_MODULES:
            return function(*args, **kwargs)
        refuse_by_name(self._name, f"the function {self._name}", kwargs)

    def _call_method(self, args: Any, kwargs: Any) -> Any:
        owner = self._owner
        name = self._name
        if name == "transform" and hasattr(owner, "get_params"):
            estimator = _as_library_class(self._rebind.original_of(owner))
            return estimators.transformed(estimator, self._rebind.describe, *args, *kwargs.values())
        if name == "predict" and type(owner).__name__ in ("KMeans", "MiniBatchKMeans"):
            return self._rebind(owner).transform(*args).argmin(axis=1)
        if type(owner).__name__ == "norm_gen" and name in scipy_calls.NORMAL_METHODS:
            return scipy_calls.NORMAL_METHODS[name](*args, **kwargs)
        if isinstance(owner, np.ufunc) and name == "reduce" and isinstance(args[0], (list, tuple)):
            return functools.reduce(owner, args[0])
        if isinstance(owner, re.Pattern) and id(getattr(re, name)) in CELL_CALLS:
            return CELL_CALLS[id(getattr(re, name))](owner, *args, **kwargs)
        if owner is datetime.datetime and name in python_calls.DATETIME_METHODS:
            return python_calls.DATETIME_METHODS[name](*args, **kwargs)
        if isinstance(owner, type) and args and isinstance(args[0], Symbol):
            return getattr(args[0], name)(*args[1:], **kwargs)
        refuse_by_name(name, f"{getattr(owner, '__name__', type(owner).__name__)}.{name}", kwargs)


def _builds_stand_in(function: Any, args: Any, kwargs: Any) -> bool:
    """An empty frame is about to get columns, and a loop's list is a column even if this path gave it a constant."""
    if function is pd.DataFrame and not args and not kwargs:
        return True
    if not args or not any(function is constructor for constructor in _CONSTRUCTORS):
        return False
    return any(map(is_loop_result, args[0].values() if isinstance(args[0], dict) else args[:1]))


def _as_library_class(estimator: Any) -> Any:
    """Returns the part of a user's subclass that `super().transform` works on."""
    if not is_users(type(estimator)):
        return estimator
    kind = next(base for base in type(estimator).__mro__ if not is_users(base) and "transform" in vars(base))
    defaults = {name: parameter.default for name, parameter in inspect.signature(kind).parameters.items()}
    plain: Any = object.__new__(kind)
    vars(plain).update(defaults | vars(estimator))
    return plain


class _Super:
    """Takes the place of `super()`, so that a parent's method is traced too."""

    def __init__(self, rebind: Rebinder, frame: types.FrameType, args: Any) -> None:
        kind, instance = args or (frame.f_locals["__class__"], frame.f_locals[frame.f_code.co_varnames[0]])
        self.state = (rebind, super(rebind.original_of(kind), instance), instance)

    def __getattribute__(self, name: str) -> Any:
        rebind, parent, instance = object.__getattribute__(self, "state")
        member = getattr(parent, name)
        return rebind(member.__func__).__get__(instance) if isinstance(member, types.MethodType) else member
