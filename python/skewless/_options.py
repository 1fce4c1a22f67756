"""The options of a call, and the arguments that they are to the core."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from skewless._errors import UsageError, check_options
from skewless._records import camel_case

LayoutName = Literal["dense", "ragged", "padded", "coo", "sparse"]
OnInvalid = Literal["fail", "skip"]


class Options(TypedDict, total=False):
    """What `transform`, `validate` and `explain` take. docs/python.md describes each."""

    outputs: Sequence[str] | None
    supplied: Sequence[str] | None
    context: Mapping[str, Any] | None
    envelope: str | None
    on_invalid: OnInvalid
    layout: LayoutName | Mapping[str, LayoutName] | None
    ids: Literal["int64"] | None
    allow_missing: bool
    allow_infinite: bool
    warnings: bool
    into: Mapping[str, Any] | None


def arguments_of(options: Mapping[str, Any]) -> dict[str, Any]:
    check_options(options, Options.__annotations__)
    arguments: dict[str, Any] = {}
    for name, value in options.items():
        if value is None or name in ("envelope", "into"):
            continue
        if name == "context":
            if not isinstance(value, Mapping):
                raise UsageError(f"the context is of the type {type(value).__name__}, expected one row as a dict")
            arguments["context"] = list(value)
        elif name == "on_invalid":
            arguments["skipInvalid"] = skips(value)
        elif name == "layout":
            arguments["layouts"] = {"": value} if isinstance(value, str) else value
        elif name == "ids":
            arguments["wideIds"] = _choice(name, value, "int64") == "int64"
        else:
            arguments[camel_case(name)] = value
    return arguments


def skips(on_invalid: str) -> bool:
    return _choice("on_invalid", on_invalid, "fail", "skip") == "skip"


def _choice(name: str, value: str, *choices: str) -> str:
    if value not in choices:
        raise UsageError(f"{name} is {value!r}, expected {' or '.join(map(repr, choices))}")
    return value


def limits_of(limits: Mapping[str, int] | None) -> dict[str, int] | None:
    return None if limits is None else {camel_case(name): size for name, size in limits.items()}
