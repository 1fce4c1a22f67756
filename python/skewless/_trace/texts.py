"""The methods of Python's str, on values."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from skewless._trace.recording import not_understood
from skewless._trace.values import (
    Value,
    all_of,
    any_of,
    binary,
    call,
    concat,
    constant,
    intern,
    is_missing,
    negation,
    operation,
    require,
    unsupported,
    where,
)
from skewless._trace.values import element as element_of


def text(x: Any) -> Value:
    value = constant(x)
    return value if value.kind in ("text", "gap") else unsupported("a method of text", value)


def length(value: Value) -> Value:
    if value.kind == "matches":
        return value.operands[0]
    if value.kind != "parts":
        return call("int", "length", text(value))
    whole = value.operands[0]
    separator, most, _ = value.detail
    if separator is None:
        count = where(is_missing(whole), None, call("int", "length", words(whole)))
    else:
        count = binary("int", call("int", "occurrences", whole, separator), "+", 1)
    return count if most < 0 else call("int", "min", count, most + 1)


def words(whole: Value) -> Value:
    return operation("other", "split", whole, by="unicode_whitespace")


def split(whole: Value, sep: str | None = None, maxsplit: int = -1, *, from_end: bool = False) -> Value:
    if from_end and sep is not None and len(set(sep)) < len(sep):
        not_understood("rsplit at a separator that may overlap itself")
    return intern(Value("parts", "expression", (sep, maxsplit, from_end), (text(whole),), whole.present))


def item(value: Value, key: Any) -> Value:
    """Gives `value[key]` for text or its parts, and a missing value where Python raises IndexError."""
    if isinstance(key, slice):
        if key.step not in (None, 1) or value.kind == "parts":
            not_understood("a slice with a step, or of a list,")
        return call("text", "substring", text(value), key.start or 0, *([] if key.stop is None else [key.stop]))
    if not isinstance(key, int):
        not_understood(f"the index {key!r}")
    if value.kind == "parts":
        return _part(value, key)
    exists = binary("bool", length(value), ">", key if key >= 0 else -key - 1)
    return where(exists, item(value, slice(key, key + 1 or None)), None)


def _part(parts: Value, place: int) -> Value:
    whole = parts.operands[0]
    separator, most, from_end = parts.detail
    if separator is None:
        if most >= 0 and (from_end or not 0 <= place < most):
            not_understood("the rest of a text that is split at white space")
        return element_of("text", words(whole), place)

    def piece(n: int) -> Value:
        return call("text", "split_part", whole, separator, n, total=n in (0, -1))

    if most < 0 or (-most <= place < 0 if from_end else 0 <= place < most):
        return piece(place)
    if most != 1 or place not in (-1, 0, 1):
        not_understood("this part of a split with a limit")
    has_separator = call("bool", "contains", whole, separator)
    if from_end and place == 1:
        return where(has_separator, piece(-1), None)
    skipped = binary("int", length(piece(-1 if from_end else 0)), "+", len(separator))
    rest = item(whole, slice(0, binary("int", length(whole), "-", skipped)) if from_end else slice(skipped, None))
    return where(has_separator, rest, None if place == 1 else whole)


def contains(value: Value, part: Any) -> Value:
    if value.kind != "parts":
        return call("bool", "contains", text(value), text(part))
    whole = value.operands[0]
    separator, most, _ = value.detail
    if most >= 0 or separator is not None and len(separator) > 1 or not isinstance(part, str):
        not_understood("a search in this split")
    if separator is None:
        return binary("bool", part, "in", words(whole))
    if separator in part:
        return constant(False)
    return contains(concat([constant(separator), whole, constant(separator)]), separator + part + separator)


def joined(parts: Value, separator: str) -> Value:
    whole = parts.operands[0]
    old, most, _ = parts.detail
    if most >= 0:
        not_understood("joining a split with a limit")
    if old is None:
        return replace_runs(call("text", "trim", whole), r"\s", separator)
    return call("text", "replace", whole, old, separator)


def set_has(characters: str, character: str) -> bool:
    """Tests a character against a set in the syntax of `replace_chars`."""
    escaped = re.sub(r"\\.|([][&|~])", lambda found: "\\" * bool(found[1]) + found[0], characters)
    return re.fullmatch(f"[{escaped}]", character) is not None


def replace_runs(value: Value, characters: str, new: str) -> Value:
    """Replaces each run of a set's characters. Each becomes a pair of marks, and those that touch cancel out."""
    if not new:
        return call("text", "replace_chars", value, characters, "")
    marks = [mark for mark in map(chr, [*range(32, 127), 9]) if set_has(characters, mark)][:2]
    if len(marks) < 2:  # The set's own characters cannot be mistaken for text, but these could.
        marks = ["\ufdd0", "\ufdd1"]
        has_mark = binary("bool", call("text", "replace_chars", value, "".join(marks), ""), "!=", value)
        require(negation(has_mark), "text holds a character that Unicode reserves")
    opens, closes = marks
    marked = call("text", "replace_chars", value, characters, opens + closes)
    return call("text", "replace", call("text", "replace", marked, closes + opens, ""), opens + closes, new)


def _trimmer(function: str) -> Callable[..., Value]:
    def trim(value: Value, characters: str | None = None) -> Value:
        return call("text", function, value, *([] if characters is None else [characters]))

    return trim


def _tester(function: str) -> Callable[..., Value]:
    def test(value: Value, parts: Any) -> Value:
        listed = parts if isinstance(parts, tuple) else [parts]
        return any_of(call("bool", function, value, text(part)) for part in listed)

    return test


def _consists_of(value: Value, characters: str) -> Value:
    others = call("text", "replace_chars", value, characters, "")
    return all_of([binary("bool", value, "!=", ""), binary("bool", others, "==", "")])


def _class_tester(characters: str, certain: str) -> Callable[[Value], Value]:
    """Our tables lack some of Python's classes, so a row with a character that they cannot judge is invalid."""

    def test(value: Value) -> Value:
        doubtful = call("text", "replace_chars", value, certain, "")
        has_other_ascii = binary("bool", call("text", "replace_chars", value, "^" + _others(characters), ""), "!=", "")
        require(any_of([binary("bool", doubtful, "==", ""), has_other_ascii]), "a character's class is not known")
        return _consists_of(value, characters)

    return test


def _others(characters: str) -> str:
    """Returns the printable ASCII characters outside a set of digits or letters."""
    return " -/:-@[-`{-~" + ("" if "0-9" in characters else "0-9") + ("" if "a-z" in characters else "A-Za-z")


def _has_case(value: Value, same: str, other: str) -> Value:
    return all_of(
        [
            binary("bool", call("text", same, value), "==", value),
            binary("bool", call("text", other, value), "!=", value),
        ]
    )


def padded(value: Value, width: int, fill: str, *, at_start: bool) -> Value:
    padding = call("text", "substring", fill * width, length(value))
    return concat([padding, value] if at_start else [value, padding])


def _zfill(value: Value, width: int) -> Value:
    signed = concat([item(value, slice(0, 1)), padded(item(value, slice(1, None)), width - 1, "0", at_start=True)])
    return where(METHODS["startswith"](value, ("-", "+")), signed, padded(value, width, "0", at_start=True))


def is_ascii(value: Value) -> Value:
    return binary("bool", call("text", "replace_chars", value, "\t\n\r -~", ""), "==", "")


def _translate(value: Value, table: Any) -> Value:
    by_replacement: dict[str, str] = {}
    for code, new in table.items():
        replacement = chr(new) if isinstance(new, int) else new or ""
        by_replacement[replacement] = by_replacement.get(replacement, "") + re.sub(r"([-^\\])", r"\\\1", chr(code))
    # A replacement that the table would itself change must be made last.
    chained = [new for new in by_replacement if any(ord(character) in table for character in new)]
    if len(chained) > 1:
        not_understood("translate with a table that swaps characters")
    for new in sorted(by_replacement, key=chained.__contains__):
        value = call("text", "replace_chars", value, by_replacement[new], new)
    return value


def _casefold(value: Value) -> Value:
    odd = call("text", "replace_chars", value, "^ıᎠ-ᏽꭰ-ꮿ", "")  # These alone fold in another way.
    require(binary("bool", odd, "==", ""), "a letter's folded case is not known")
    round_trip = call("text", "lower", call("text", "upper", call("text", "lower", value)))
    return call("text", "replace", round_trip, "ς", "σ")


def _without(value: Value, affix: str, test: str, rest: slice) -> Value:
    return where(call("bool", test, value, affix), item(value, rest), value) if affix else value


_ASCII = "\x00-\x7f"
_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏΑ-ΡΣ-ωЀ-ҁぁ-ゖァ-ヺ一-鿿가-힣"

METHODS: dict[str, Callable[..., Value]] = {
    "lower": lambda s: call("text", "lower", s),
    "upper": lambda s: call("text", "upper", s),
    "casefold": _casefold,
    "translate": _translate,
    "title": lambda s: call("text", "title", s),
    "capitalize": lambda s: concat(
        [call("text", "title", item(s, slice(0, 1))), call("text", "lower", item(s, slice(1, None)))]
    ),
    "strip": _trimmer("trim"),
    "lstrip": _trimmer("trim_start"),
    "rstrip": _trimmer("trim_end"),
    "startswith": _tester("starts_with"),
    "endswith": _tester("ends_with"),
    "replace": lambda s, old, new: call("text", "replace", s, text(old), text(new)),
    "find": lambda s, sub: call("int", "find", s, text(sub)),
    "count": lambda s, sub: call("int", "occurrences", s, text(sub)),
    "split": split,
    "rsplit": lambda s, sep=None, maxsplit=-1: split(s, sep, maxsplit, from_end=True),
    "zfill": _zfill,
    "rjust": lambda s, width, fillchar=" ": padded(s, width, fillchar, at_start=True),
    "ljust": lambda s, width, fillchar=" ": padded(s, width, fillchar, at_start=False),
    "removeprefix": lambda s, prefix: _without(s, prefix, "starts_with", slice(len(prefix), None)),
    "removesuffix": lambda s, suffix: _without(s, suffix, "ends_with", slice(0, -len(suffix))),
    "isdecimal": lambda s: _consists_of(s, r"\d"),
    "isspace": lambda s: _consists_of(s, r"\s"),
    "isdigit": _class_tester(r"0-9\d", _ASCII + r"\d" + _LETTERS),
    "isnumeric": _class_tester(r"0-9\d", _ASCII + r"\dÀ-ɏ"),
    "isalpha": _class_tester(_LETTERS, _ASCII + r"\d" + _LETTERS),
    "isalnum": lambda s: all_of([_consists_of(s, r"\w"), binary("bool", call("int", "find", s, "_"), "<", 0)]),
    "isupper": lambda s: _has_case(s, "upper", "lower"),
    "islower": lambda s: _has_case(s, "lower", "upper"),
}
"""By name. Each takes the text, then the method's own arguments."""
