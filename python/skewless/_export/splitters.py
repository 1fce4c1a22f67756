"""Recognises a vectorizer's tokenizer or analyzer that does nothing but split its text."""

from collections.abc import Callable
from typing import Any, NoReturn

from skewless._export.plain import Json


class _Opaque:
    """A value that cannot be looked into, so that a function cannot act on what it holds."""

    __hash__ = None  # type: ignore[assignment]

    def _refuse(self, *_: Any) -> NoReturn:
        raise TypeError("the value is not known")

    __bool__ = __eq__ = __ne__ = __str__ = __repr__ = _refuse


class _Pieces(_Opaque):
    def __init__(self, separator: str | None) -> None:
        self.separator = separator


class _Text(_Opaque):
    def split(self, sep: str | None = None) -> _Pieces:
        return _Pieces(sep)


def describe_splitter(function: Callable[[Any], Any]) -> Json | Callable[[Any], Any]:
    """Returns {"split": separator}, or the function itself if it does anything else. The importer refuses that."""
    if function is str.split:
        return {"split": None}
    try:
        result = function(_Text())
    except Exception:  # The user's code may fail in any way on a value that is no text.
        return function
    return {"split": result.separator} if isinstance(result, _Pieces) else function
