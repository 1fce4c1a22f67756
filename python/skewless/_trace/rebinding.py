"""Makes a copy of the user's code that sees substitutes in place of the libraries.

`pd.to_datetime(x)` and `len(x)` give a stand-in no say, so they have to be intercepted. Patching the libraries would
disturb other threads. So the user's functions are made anew, from the same bytecode, with globals that hand out
substitutes. That needs no source text, and changes nothing that anyone else can see.
"""

from __future__ import annotations

import builtins
import datetime
import dis
import enum
import functools
import inspect
import logging
import random
import re
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace import (  # noqa: F401 - They register calls.
    estimators,
    numpy_calls,
    pandas_calls,
    python_calls,
    scipy_calls,
)
from skewless._trace.arrays import is_loop_result
from skewless._trace.cells import CELL_CALLS, Cell, Row, unmarked
from skewless._trace.containers import substitute_for
from skewless._trace.recording import TRACED_CODE, refuse
from skewless._trace.standin import CALLS, Substitute, Symbol, nested, on_twins, real, refuse_by_name

_LIBRARIES = {"numpy", "pandas", "scipy", "sklearn", "skewless", "category_encoders", "xgboost", "lightgbm", "joblib"}
_LIBRARIES |= {"pyarrow", "polars", "pytz", "dateutil", *sys.stdlib_module_names}

_CLOCKS = {"now", "utcnow", "today", "time", "time_ns", "perf_counter", "monotonic", "localtime", "gmtime"}
_LOG_LEVELS = ("debug", "info", "warning", "error")
_GENERATORS = (np.random.RandomState, np.random.Generator, random.Random)
_CONSTRUCTORS = (pd.DataFrame, pd.Series, np.array, np.asarray)


def is_users(x: Any) -> bool:
    """Reports whether a function or a class comes from outside the libraries that are understood as a whole."""
    module = x.__globals__.get("__name__") if isinstance(x, types.FunctionType) else x.__module__
    return str(module).split(".")[0] not in _LIBRARIES


def _is_users_class(kind: type) -> bool:
    return is_users(kind) and not issubclass(kind, (BaseException, enum.Enum, tuple, dict, list, set, Symbol))


class Rebinder:
    """Gives what traced code sees in place of any object. It is made for one run, so changes to objects do not last."""

    def __init__(self, describe: Callable[[Any, Any], Any]) -> None:
        self.describe = describe
        """Given a fitted transformer and some rows, returns its description for the importer."""
        self._made: dict[int, tuple[Any, Any]] = {}

    def _keep(self, x: Any, substitute: Any) -> Any:
        self._made[id(x)] = (x, substitute)
        self._made[id(substitute)] = (substitute, substitute)
        return substitute

    def __call__(self, x: Any) -> Any:
        if x is None or isinstance(x, (str, int, float, np.generic, Symbol, Substitute)):
            return x
        if id(x) not in self._made:
            self._keep(x, self._substitute(x))
        return self._made[id(x)][1]

    def _substitute(self, x: Any) -> Any:
        if isinstance(x, (dict, list, tuple, set, frozenset, np.ndarray, pd.Series, pd.Index, pd.DataFrame)):
            return substitute_for(x, self)
        if x is getattr or x is hasattr:  # A stand-in must see that it is the user's code that asks.
            return x
        if x is np.c_:
            return numpy_calls.Columns()
        if isinstance(x, types.FunctionType) and TRACED_CODE in x.__globals__:
            return x
        if isinstance(x, types.FunctionType) and is_users(x):
            return self._function(x)
        if isinstance(x, (types.FunctionType, functools._lru_cache_wrapper)) and _wraps_users_code(x):
            return self(x.__wrapped__)  # type: ignore[union-attr]
        if isinstance(x, types.MethodType) and (_is_users_class(type(x.__self__)) or is_users(x.__func__)):
            return types.MethodType(self(x.__func__), self(x.__self__))
        if isinstance(x, functools.partial):
            return functools.partial(self(x.func), *map(self, x.args), **{k: self(v) for k, v in x.keywords.items()})
        if isinstance(x, type):
            is_redirected = id(x) in CALLS or id(x) in CELL_CALLS or x in _OTHER_CLASSES or hasattr(x, "fit")
            is_redirected = is_redirected or x.__name__ in scipy_calls.FUNCTIONS
            return self._class(x) if _is_users_class(x) else Redirected(x, self) if is_redirected else x
        if isinstance(x, (types.ModuleType, np.vectorize, re.Pattern, logging.Logger, *_GENERATORS)):
            return Redirected(x, self)
        if _is_users_class(type(x)):
            return self._instance(x)
        return Redirected(x, self) if callable(x) or hasattr(x, "get_params") else x

    def _function(self, function: types.FunctionType) -> types.FunctionType:
        cells = tuple(types.CellType() for _ in function.__closure__ or ())
        copy = types.FunctionType(_with_texts(function.__code__), _Globals(function.__globals__, self), closure=cells)
        self._keep(function, copy)
        for name, cell, original in zip(function.__code__.co_freevars, cells, function.__closure__ or (), strict=True):
            if original != types.CellType():
                cell.cell_contents = original.cell_contents if name == "__class__" else self(original.cell_contents)
        copy.__defaults__ = tuple(map(self, function.__defaults__ or ()))
        copy.__kwdefaults__ = {name: self(x) for name, x in (function.__kwdefaults__ or {}).items()}
        return copy

    def _class(self, kind: type) -> type:
        """Makes a subclass in which every method and constant is what traced code should see."""
        subclass = self._keep(kind, types.new_class(kind.__name__, (kind,)))
        subclass.__module__ = kind.__module__
        names = {name for base in kind.__mro__ if is_users(base) for name in vars(base)}
        names |= {name for name in (*estimators.CHECKS, *estimators.QUESTIONS, "transform") if hasattr(kind, name)}
        for name in names:
            member = inspect.getattr_static(kind, name)
            if isinstance(member, (staticmethod, classmethod)):
                setattr(subclass, name, type(member)(self(member.__func__)))
            elif isinstance(member, property):
                setattr(subclass, name, property(self(member.fget), self(member.fset)))
            elif isinstance(member, types.FunctionType) or not name.startswith("__"):
                setattr(subclass, name, self(member))
        return subclass  # type: ignore[no-any-return]

    def _instance(self, x: Any) -> Any:
        if not hasattr(x, "__dict__") or hasattr(x, "__slots__") and x.__slots__:
            return x
        copy = self._keep(x, object.__new__(self(type(x))))
        vars(copy).update({name: self(attribute) for name, attribute in vars(x).items()})
        return copy

    def original_of(self, x: Any) -> Any:
        return next((original for original, made in self._made.values() if made is x and original is not x), x)


_OTHER_CLASSES = (type, super, datetime.datetime, datetime.date, np.datetime64, np.vectorize, *_GENERATORS)


def _wraps_users_code(function: Any) -> bool:
    """scikit-learn wraps each `transform` for set_output, which changes no value, and a cache changes none either."""
    inner = inspect.unwrap(function)
    return inner is not function and isinstance(inner, types.FunctionType) and is_users(inner)


@functools.lru_cache(maxsize=1024)
def _joining_constants(code: types.CodeType) -> frozenset[str]:
    instructions = list(dis.get_instructions(code))
    pairs = zip(instructions, instructions[1:], strict=False)
    return frozenset(
        a.argval for a, b in pairs if a.opname == "LOAD_CONST" and b.argval == "join" and b.opname != a.opname
    )


def _with_texts(code: types.CodeType) -> types.CodeType:
    def change(x: Any) -> Any:
        if isinstance(x, types.CodeType):
            return _with_texts(x)
        return python_calls.Text(x) if isinstance(x, str) and x in _joining_constants(code) else x

    return code.replace(co_consts=tuple(map(change, code.co_consts)))


class _Globals(dict[str, Any]):
    """Python asks a dict's subclass for each global that the code reads."""

    def __init__(self, original: dict[str, Any], rebind: Rebinder) -> None:
        def import_module(*args: Any, **kwargs: Any) -> Any:
            return rebind(builtins.__import__(*args, **kwargs))

        super().__init__({name: original.get(name) for name in ("__name__", "__package__", "__spec__")})
        self[TRACED_CODE] = True
        self["__builtins__"] = vars(builtins) | {"__import__": import_module}
        self._original = original
        self._rebind = rebind

    def __missing__(self, name: str) -> Any:
        return self._rebind(self._original[name] if name in self._original else vars(builtins)[name])


class Redirected(Substitute):
    """A library's module, function, class or object. It is the original, until it is called with stand-ins."""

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
        is_logger = isinstance(self._owner, logging.Logger) or getattr(function, "__module__", None) == "logging"
        if is_logger and function.__name__ in _LOG_LEVELS:
            return None
        self._check_purity(args, kwargs)
        args = tuple(map(unmarked, args))
        symbols = [x for x in nested([args, kwargs]) if isinstance(x, Symbol)]
        is_constructor = any(function is constructor for constructor in _CONSTRUCTORS)
        if is_constructor and (function is pd.DataFrame and not args and not kwargs or _holds_loop_result(args)):
            return CALLS[id(function)](function, *args, **kwargs)
        if symbols:
            return self._call_with_symbols(symbols, args, kwargs)
        if _passes_functions_on(function):
            return function(*args, **kwargs)
        result = on_twins(function, *args, **kwargs)
        is_used_on_data = isinstance(result, (np.ndarray, np.vectorize, re.Pattern)) or hasattr(result, "fit")
        return self._rebind(result) if is_used_on_data else result

    def _check_purity(self, args: Any, kwargs: Any) -> None:
        function, owner = self.original, getattr(self.original, "__self__", self._owner)
        name = getattr(function, "__name__", "")
        home = str(getattr(function, "__module__", None) or getattr(owner, "__module__", "")).split(".")[0]
        reads_time = function in (pd.Timestamp, pd.to_datetime, np.datetime64) and any(
            isinstance(x, str) and x in ("now", "today") for x in args
        )
        if reads_time or name in _CLOCKS and (home == "time" or isinstance(owner, type)):
            refuse("this reads the clock", "That is skew. Put the time in a column, or keep a fixed one from fit.")
        lacks_seed = function in (*_GENERATORS, np.random.default_rng) and not any(
            x is not None for x in (*args, *kwargs.values())
        )
        if lacks_seed or isinstance(owner, _GENERATORS) or home in ("secrets", "uuid") or name == "urandom":
            refuse("this depends on chance", "That is skew. Draw the numbers in fit, or add noise only in training.")

    def _call_with_symbols(self, symbols: list[Symbol], args: Any, kwargs: Any) -> Any:
        function, owner = self.original, self._owner
        name = getattr(function, "__name__", "")
        is_on_cells = all(isinstance(symbol, (Cell, Row)) for symbol in symbols)
        if is_on_cells and id(function) in CELL_CALLS:
            return CELL_CALLS[id(function)](*args, **kwargs)
        if not is_on_cells and id(function) in CALLS:
            return CALLS[id(function)](function, *args, **kwargs)
        if isinstance(function, np.vectorize):
            return numpy_calls.vectorized(function, self._rebind(function.pyfunc), *args)
        if name in estimators.CHECKS:
            return estimators.checked(function, *args, **kwargs)
        if name in estimators.QUESTIONS:
            return on_twins(function, *args, **kwargs)
        if type(owner).__name__ == "norm_gen" and name in scipy_calls.NORMAL_METHODS:
            return scipy_calls.NORMAL_METHODS[name](*args, **kwargs)
        if name == "predict" and hasattr(owner, "cluster_centers_") and hasattr(owner, "inertia_"):
            return self._rebind(owner).transform(*args).argmin(axis=1)
        if owner is None:
            return self._call_unknown(name, args, kwargs)
        if name == "transform" and hasattr(owner, "get_params"):
            estimator = _as_library_class(self._rebind.original_of(owner))
            data = args[0] if args else next(iter(kwargs.values()))
            return estimators.transformed(estimator, self._rebind.describe, data)
        if isinstance(owner, np.ufunc) and name == "reduce" and isinstance(args[0], (list, tuple)):
            return functools.reduce(owner, args[0])
        if isinstance(owner, re.Pattern) and id(getattr(re, name)) in CELL_CALLS:
            return CELL_CALLS[id(getattr(re, name))](owner, *args, **kwargs)
        if owner is datetime.datetime and name in python_calls.DATETIME_METHODS:
            return python_calls.DATETIME_METHODS[name](*args, **kwargs)
        if isinstance(owner, type) and args and isinstance(args[0], Symbol):
            return getattr(args[0], name)(*args[1:], **kwargs)
        refuse_by_name(name, f"{getattr(owner, '__name__', type(owner).__name__)}.{name}")

    def _call_unknown(self, name: str, args: Any, kwargs: Any) -> Any:
        """Python's own functions and ufuncs reach a stand-in through its methods. Any other may not be trusted to."""
        function = self.original
        home = str(getattr(function, "__module__", "")).split(".")[0]
        if home in ("scipy", "sklearn") and name in scipy_calls.FUNCTIONS:
            return scipy_calls.FUNCTIONS[name](function, *args, **kwargs)
        if not isinstance(function, np.ufunc) and home not in (
            "builtins",
            "math",
            "_operator",
            "_functools",
            "copy",
            "itertools",
        ):
            refuse_by_name(name, f"the function {name}")
        return function(*args, **kwargs)


def _passes_functions_on(function: Any) -> bool:
    """These keep their arguments or call them, so they must be given the substitutes."""
    return (
        getattr(function, "__module__", None) in ("builtins", "_functools", "functools") and function is not issubclass
    )


def _holds_loop_result(args: Any) -> bool:
    data = args[0] if args else None
    return any(map(is_loop_result, data.values() if isinstance(data, dict) else [data]))


def _as_library_class(estimator: Any) -> Any:
    """Returns the part of a user's subclass that `super().transform` works on."""
    kind = next(base for base in type(estimator).__mro__ if not is_users(base) and "transform" in vars(base))
    if not is_users(type(estimator)):
        return estimator
    plain = object.__new__(kind)
    vars(plain).update({name: p.default for name, p in inspect.signature(kind).parameters.items()} | vars(estimator))
    return plain


class _Super:
    """Takes the place of `super()`, so that a parent's method is traced too."""

    def __init__(self, rebind: Rebinder, frame: types.FrameType, args: Any) -> None:
        self._rebind = rebind
        kind, instance = args or (frame.f_locals["__class__"], frame.f_locals[frame.f_code.co_varnames[0]])
        self._instance = instance
        self._parent = super(rebind.original_of(kind), instance)

    def __getattribute__(self, name: str) -> Any:
        rebind, parent, instance = (object.__getattribute__(self, key) for key in ("_rebind", "_parent", "_instance"))
        member = getattr(parent, name)
        return rebind(member.__func__).__get__(instance) if isinstance(member, types.MethodType) else member
