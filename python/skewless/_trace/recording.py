"""The state of one trace, and the ways in which a trace is refused."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import FrameType, FunctionType
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from skewless._trace.values import Value

TRACED_CODE = "__traced_by_skewless__"
"""A key of the globals of the user's code while it is traced."""

_LIBRARIES = {"numpy", "pandas", "scipy", "sklearn", "skewless", "category_encoders", "xgboost", "lightgbm", "joblib"}
_LIBRARIES |= {"pyarrow", "polars", "pytz", "dateutil", *sys.stdlib_module_names}

LEARN_IT = (
    "That is skew, as serving has other batches than training. Learn the value in fit, and keep it as an attribute."
)
REWRITE_IT = "Write it with what docs/tracing.md lists."


class Refusal(BaseException):
    """The code cannot be traced. This is no Exception, so that the user's own handlers let it through."""

    def __init__(self, what: str, instead: str) -> None:
        super().__init__(what)
        self.what = what
        self.instead = instead
        frame = users_frame()
        self.place = None if frame is None else (frame.f_code.co_filename, frame.f_lineno)


@dataclass
class Recording:
    rows: int
    """How many rows the twins of the stand-ins have."""
    interned: dict[Any, Value] = field(default_factory=dict)
    names: dict[Value, str] = field(default_factory=dict)
    rules: dict[Value, str] = field(default_factory=dict)
    assumptions: list[Value] = field(default_factory=list)
    """The conditions that hold for the rows which reach the code that is running."""
    explorations: list[Any] = field(default_factory=list)
    fixed_categories: set[Value] = field(default_factory=set)
    """The categorical values whose list of categories does not come from the batch."""
    guards: dict[Value, Refusal] = field(default_factory=dict)
    """The conditions of which the code has asked whether any row meets them, with the refusal if that matters."""
    unmet_guards: set[Value] = field(default_factory=set)
    formatted: list[Value] = field(default_factory=list)
    """The values that f-strings hold, by the number in their mark."""
    loops_over_rows: bool = False
    refusal: Refusal | None = None


_current: ContextVar[Recording] = ContextVar("recording")


def current() -> Recording:
    recording = _current.get(None)
    if recording is None:
        raise Refusal("a stand-in was used in another thread, or after its trace", REWRITE_IT)
    return recording


@contextmanager
def recording(rows: int) -> Iterator[Recording]:
    state = Recording(rows)
    token = _current.set(state)
    try:
        yield state
    finally:
        _current.reset(token)


@contextmanager
def assuming(condition: Value | None) -> Iterator[None]:
    """Rules that are made meanwhile apply only to the rows for which the condition holds."""
    assumptions = current().assumptions
    before = len(assumptions)
    if condition is not None:
        assumptions.append(condition)
    try:
        yield
    finally:
        del assumptions[before:]


def is_users(x: Any) -> bool:
    """Reports whether a function or a class comes from outside the libraries that are understood as a whole."""
    module = x.__globals__.get("__name__") if isinstance(x, FunctionType) else x.__module__
    package = str(module).split(".")[0]
    return package not in _LIBRARIES and not package.startswith("_cython")  # A compiled function's class is Cython's.


def users_frame() -> FrameType | None:
    frame = inspect.currentframe()
    while frame is not None and TRACED_CODE not in frame.f_globals:
        frame = frame.f_back
    return frame


def is_users_call() -> bool:
    """Reports whether the function that asks was called straight from the user's code."""
    return TRACED_CODE in sys._getframe(2).f_globals


def stop(refusal: Refusal) -> NoReturn:
    """Ends the trace, even if a bare `except:` swallows the refusal."""
    state = current()
    state.refusal = state.refusal or refusal
    raise refusal


def refuse(what: str, instead: str = REWRITE_IT) -> NoReturn:
    stop(Refusal(what, instead))


def not_understood(what: str) -> NoReturn:
    refuse(f"{what} is not understood")


def across_rows(what: str, instead: str = LEARN_IT) -> NoReturn:
    refuse(f"{what} depends on the other rows of the batch", instead)


def moves_rows(what: str) -> NoReturn:
    instead = "A pipeline gives one row for each row. Filter or sort the data before it, or fill the gaps."
    refuse(f"{what} drops, adds or reorders rows", instead)


def no_options(function: str, **options: Any) -> None:
    """Refuses each option that was given."""
    for name, value in options.items():
        if value is not None and value is not False:
            not_understood(f"{function} with the option {name}")
