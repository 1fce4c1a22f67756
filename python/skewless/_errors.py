"""The package's errors. The core words them, so they read alike in every runtime."""

import difflib
from collections.abc import Collection, Iterable

from skewless._records import Report, parse


class SkewlessError(ValueError):
    """Any error of this package. The pipeline still works after it."""

    code = "internal"
    path: str | None = None
    line: int | None = None
    column: int | None = None
    hint: str | None = None


class SpecError(SkewlessError):
    """The pipeline file is wrong; see `path`, `line` and `column`."""

    code = "spec"


class DataError(SkewlessError):
    """The batch cannot be read at all."""

    code = "data"


class InvalidError(SkewlessError):
    """The data breaks a rule; see `report`."""

    code = "invalid"
    report: Report | None = None


class LimitError(SkewlessError):
    """A limit was passed."""

    code = "limit"


class UsageError(SkewlessError, TypeError):
    """The call is wrong."""

    code = "usage"


class InternalError(SkewlessError):
    """A bug in skewless."""


class ConversionError(SkewlessError):
    """`convert` met something that it cannot reproduce."""

    code = "spec"


class MismatchError(ConversionError):
    """`convert` made a pipeline, but it differs from the live object on some row."""

    code = "invalid"


_BY_CODE = {kind.code: kind for kind in (SpecError, DataError, InvalidError, LimitError, UsageError, InternalError)}


def error_of(failure_text: bytes) -> SkewlessError:
    failure = parse(failure_text)
    error = _BY_CODE[failure.code](failure.message)
    vars(error).update({key: failure[key] for key in ("path", "line", "column", "hint") if key in failure})
    if "report" in failure:
        vars(error)["report"] = Report(failure.report)
    return error


def check_options(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            nearest = difflib.get_close_matches(name, known, n=1)
            hint = f'Did you mean "{nearest[0]}"?' if nearest else f"The options are {', '.join(known)}."
            raise UsageError(f'no option is named "{name}". {hint}')
