"""A Series's `.str`, `.dt` and `.cat`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from skewless._trace import tables, texts, times
from skewless._trace.computing import categorized
from skewless._trace.dummies import Dummies
from skewless._trace.patterns import Pattern
from skewless._trace.recording import across_rows, assuming, current, no_options, not_understood
from skewless._trace.standin import StandIn, each_column, elementwise, has_symbols, on_twins, real, wrap
from skewless._trace.values import Value, call, coalesce, concat, constant, unsupported

# Arrow, which pandas 3 may keep text in, gives these another case than Python does.
_ODD_LETTERS = "İΣßŉǰﬁﬂﬀ"


class _Accessor:
    _name: str

    def __init__(self, series: StandIn) -> None:
        getattr(series.twin, self._name)  # pandas says so if the column's type has none.
        self._series = series

    def _each(self, method: str, build: Callable[[Value], Value], /, *args: Any, **kwargs: Any) -> Any:
        """Makes the stand-in for a call of the real method with those arguments."""
        if has_symbols([args, kwargs]):
            not_understood(f"{self._name}.{method} with a column as an argument")

        def function(column: Any) -> Any:
            return on_twins(getattr(getattr(column, self._name), method), *args, **kwargs)

        return each_column(self._series, function, lambda _, value: build(value))

    def _unknown(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        getattr(getattr(self._series.twin, self._name), name)
        not_understood(f"{self._name}.{name}")


class Strings(_Accessor):
    _name = "str"

    def __getattr__(self, name: str) -> Any:
        if name not in texts.METHODS:
            return self._unknown(name)

        def method(*args: Any, **kwargs: Any) -> Any:
            own = [*args, *(x for key, x in kwargs.items() if key != "na")]
            return self._each(
                name, lambda s: texts.METHODS[name](self._cased(name, texts.text(s)), *own), *args, **kwargs
            )

        return method

    def _like(self, cells: list[str]) -> Any:
        dtype = self._series.twin.dtype
        return pd.Series(cells, dtype=dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype).str

    def _cased(self, method: str, value: Value) -> Value:
        """First changes the letters whose case the real method changes otherwise than Python."""
        if method in ("lower", "upper"):
            words = ["A" + letter for letter in _ODD_LETTERS]
            for word, changed in zip(words, getattr(self._like(words), method)(), strict=True):
                if changed != getattr(word, method)() and getattr(changed, method)() == changed:
                    value = call("text", "replace", value, word[1], changed[1:])
        return value

    def _pattern(self, pat: Any, probe: Callable[[Any], Any] | None, case: Any = True, flags: int = 0) -> Pattern:
        """The probe runs the real method on an Arabic digit, and tells whether \\d has matched it."""
        if isinstance(pat, re.Pattern):
            pat, flags, probe = pat.pattern, pat.flags & ~re.UNICODE, None
        no_options("a regular expression", flags=bool(flags & ~re.IGNORECASE))
        is_ascii = probe is not None and not probe(self._like(["٣"])).iloc[0]
        return Pattern(pat, ascii_classes=is_ascii, ignore_case=case is False or bool(flags))

    def len(self) -> Any:
        return self._each("len", texts.length)

    def __getitem__(self, key: Any) -> Any:
        return self._each("__getitem__", lambda value: texts.item(value, key), key)

    def get(self, i: int) -> Any:
        return self[i]

    def slice(self, start: int | None = None, stop: int | None = None, step: int | None = None) -> Any:
        return self[slice(start, stop, step)]

    def pad(self, width: int, side: str = "left", fillchar: str = " ") -> Any:
        return getattr(self, {"left": "rjust", "right": "ljust", "both": "center"}[side])(width, fillchar)

    def _search(self, method: str, pat: Any, case: bool, flags: int, options: Any, **anchors: bool) -> Any:
        pattern = self._pattern(pat, lambda s: getattr(s, method)(r"\d", case, flags), case, flags)
        return self._each(method, lambda s: pattern.search(texts.text(s), **anchors), pat, case, flags, **options)

    def contains(self, pat: Any, case: bool = True, flags: int = 0, regex: bool = True, **options: Any) -> Any:
        if self._series.value.kind == "parts":
            return self._each("contains", lambda parts: texts.contains(parts, pat), pat, regex=regex, **options)
        return self._search("contains", pat if regex else re.escape(pat), case, flags, options)

    def match(self, pat: Any, case: bool = True, flags: int = 0, **options: Any) -> Any:
        return self._search("match", pat, case, flags, options, at_start=True)

    def fullmatch(self, pat: Any, case: bool = True, flags: int = 0, **options: Any) -> Any:
        return self._search("fullmatch", pat, case, flags, options, at_start=True, at_end=True)

    def count(self, pat: Any, flags: int = 0) -> Any:
        pattern = self._pattern(pat, lambda s: s.count(r"\d", flags), flags=flags)
        return self._each("count", lambda s: pattern.count(texts.text(s)), pat, flags)

    def findall(self, pat: Any, flags: int = 0) -> Any:
        matches = self._pattern(pat, None, flags=flags).find_all(texts.text(self._series.value))
        return wrap(self._series.twin.str.findall(pat, flags), [matches], self._series.only)

    def replace(self, pat: Any, repl: Any, n: int = -1, case: Any = None, flags: int = 0, regex: bool = False) -> Any:
        no_options("str.replace", n=n >= 0)
        if not regex and case is not False:
            return self._each("replace", lambda s: texts.METHODS["replace"](s, pat, repl), pat, repl, regex=False)
        pattern = self._pattern(pat, lambda s: s.replace(r"\d", "", regex=True) == "", case, flags)
        return self._each("replace", lambda s: pattern.substitute(texts.text(s), repl), pat, repl, regex=True)

    def extract(self, pat: Any, flags: int = 0, expand: bool = True) -> Any:
        series = self._series
        pattern = self._pattern(pat, lambda s: s.extract(r"(\d)", expand=False).notna(), flags=flags)
        groups = [pattern.extract(texts.text(series.value), group + 1) for group in range(pattern.groups)]
        return wrap(series.twin.str.extract(pat, flags, expand), groups, series.only)

    def _split(self, method: str, pat: Any, n: Any, expand: bool, regex: Any = False) -> Any:
        series = self._series
        twin = getattr(series.twin.str, method)(
            pat, n=n, expand=expand, **({"regex": regex} if method == "split" else {})
        )
        if pat is not None and (regex or regex is None and len(pat) > 1):
            pat = Pattern(pat).literal()
        parts = texts.split(series.value, pat, n if n and n > 0 else -1, from_end=method == "rsplit")
        if not expand:
            return wrap(twin, [parts], series.only)
        if method == "rsplit":
            not_understood("rsplit with expand")
        return wrap(twin, [texts.item(parts, place) for place in range(twin.shape[1])], series.only)

    def split(self, pat: Any = None, n: Any = -1, expand: bool = False, regex: Any = None) -> Any:
        return self._split("split", pat, n, expand, regex)

    def rsplit(self, pat: Any = None, n: Any = -1, expand: bool = False) -> Any:
        return self._split("rsplit", pat, n, expand)

    def partition(self, sep: str = " ") -> Any:
        series = self._series
        parts = texts.split(series.value, sep, 1)
        head = texts.item(parts, 0)
        rest = texts.item(series.value, slice(texts.length(head), None))
        pieces = [head, texts.item(rest, slice(0, len(sep))), texts.item(rest, slice(len(sep), None))]
        return wrap(series.twin.str.partition(sep), pieces, series.only)

    def join(self, sep: str) -> Any:
        if self._series.value.kind != "parts":
            unsupported("str.join", self._series.value)
        return self._each("join", lambda parts: texts.joined(parts, sep), sep)

    def cat(self, others: Any = None, sep: str = "", na_rep: str | None = None) -> Any:
        if others is None:
            across_rows("str.cat of a whole column")
        listed = others if isinstance(others, list) else [others]
        columns = [c for x in listed for c in ([x] if x.ndim == 1 else [column for _, column in x.items()])]

        def build(dtype: Any, *row: Value) -> Value:
            pieces = [piece for value in row for piece in (constant(sep), coalesce(texts.text(value), na_rep))]
            return concat(pieces[1:])

        return elementwise(self._series.twin.str.cat(real(others), sep, na_rep), build, self._series, *columns)

    def get_dummies(self, sep: str = "|") -> Dummies:
        parts = texts.split(self._series.value, sep)
        twin = self._series.twin.str.get_dummies(sep)
        return Dummies(None, twin, {"": lambda label: coalesce(texts.contains(parts, label), False)})


class Times(_Accessor):
    _name = "dt"

    def __init__(self, series: StandIn) -> None:
        super().__init__(series)
        times.check_zone(series.value, getattr(series.twin.dtype, "tz", None))

    def __getattr__(self, name: str) -> Any:
        if name in times.METHODS:
            method = times.METHODS[name]
            return lambda *args, **kwargs: self._each(name, lambda t: method(t, *args, **kwargs), *args, **kwargs)
        if name in ("tz", "unit"):
            return getattr(self._series.twin.dt, name)
        if name.startswith("_"):
            raise AttributeError(name)
        with assuming(self._series.only):
            value = times.date_of(self._series.value) if name == "date" else times.attribute(self._series.value, name)
        if value is None:
            return self._unknown(name)
        return each_column(self._series, lambda column: getattr(column.dt, name), lambda *_: value)

    def isocalendar(self) -> Any:
        return wrap(self._series.twin.dt.isocalendar(), times.iso_calendar(self._series.value), self._series.only)


def fixed_categories(value: Value, dtype: Any, what: str) -> Any:
    if value not in current().fixed_categories:
        across_rows(f"{what} without a fixed list of categories", "Give one: pd.Categorical(x, categories=[…]).")
    return dtype.categories


class Categories(_Accessor):
    _name = "cat"

    def __getattr__(self, name: str) -> Any:
        return self._unknown(name)

    @property
    def categories(self) -> Any:
        return fixed_categories(self._series.value, self._series.twin.dtype, "a category's code")

    @property
    def codes(self) -> Any:
        code = tables.look_up(self._series.value, ((label, n) for n, label in enumerate(self.categories)), -1)
        return wrap(self._series.twin.cat.codes, [code], self._series.only)

    def set_categories(self, new_categories: Any, ordered: Any = None) -> Any:
        twin = self._series.twin.cat.set_categories(new_categories, ordered)
        return wrap(twin, [categorized(self._series.value, new_categories)], self._series.only)

    def rename_categories(self, new_categories: Any) -> Any:
        series = self._series
        twin = series.twin.cat.rename_categories(real(new_categories))
        if isinstance(new_categories, dict):
            value = tables.look_up(series.value, new_categories.items(), series.value)
        else:
            value = tables.look_up(series.value, zip(self.categories, twin.cat.categories, strict=True))
        return elementwise(twin, lambda _, __: value, series)

    def add_categories(self, new_categories: Any) -> Any:
        return elementwise(self._series.twin.cat.add_categories(new_categories), lambda _, value: value, self._series)
