"""Makes a copy of the user's code that sees substitutes in place of the libraries.

`pd.to_datetime(x)` and `len(x)` give a stand-in no say, so they have to be intercepted. Patching the libraries would
disturb other threads. So the user's functions are made anew, from the same bytecode, with globals that hand out
substitutes. That needs no source text, and changes nothing that anyone else can see.
"""

from __future__ import annotations

import builtins
import enum
import functools
import inspect
import types
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from skewless._trace import estimators, numpy_calls, python_calls
from skewless._trace.bytecode import text_makers
from skewless._trace.containers import substitute_for
from skewless._trace.recording import TRACED_CODE, is_users
from skewless._trace.redirects import Redirected, needs_redirecting
from skewless._trace.standin import Substitute, Symbol

_ALLOWS_SUBCLASSES = 1 << 10  # This is CPython's Py_TPFLAGS_BASETYPE.


def _is_users_class(kind: type) -> bool:
    can_be_subclassed = kind.__flags__ & _ALLOWS_SUBCLASSES
    return (
        is_users(kind)
        and bool(can_be_subclassed)
        and not issubclass(kind, (BaseException, enum.Enum, tuple, dict, list, set, Symbol))
    )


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
        if isinstance(x, type) and _is_users_class(x):
            return self._class(x)
        if isinstance(x, types.SimpleNamespace):
            return types.SimpleNamespace(**{name: self(attribute) for name, attribute in vars(x).items()})
        if _is_users_class(type(x)):
            return self._instance(x)
        return Redirected(x, self) if needs_redirecting(x) else x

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


def _wraps_users_code(function: Any) -> bool:
    """scikit-learn wraps each `transform` for set_output, which changes no value, and a cache changes none either."""
    inner = inspect.unwrap(function)
    return inner is not function and isinstance(inner, types.FunctionType) and is_users(inner)


def _with_texts(code: types.CodeType) -> types.CodeType:
    makers = text_makers(code)

    def change(x: Any) -> Any:
        if isinstance(x, types.CodeType):
            return _with_texts(x)
        return python_calls.Text(x) if isinstance(x, str) and x in makers else x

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
