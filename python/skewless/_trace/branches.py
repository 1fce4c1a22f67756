"""Follows each branch of a function's `if` statements, by running it once for each way through."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from skewless._trace.recording import assuming, current, refuse
from skewless._trace.values import NOT, Value, constant, negation, require, unsupported, where

MOST_PATHS = 256


@dataclass
class _Path:
    planned: list[bool]
    """The answers to the first questions. Each later one is answered with yes."""
    answers: dict[Value, bool] = field(default_factory=dict)
    expects_errors: bool = False


def decide(condition: Value) -> bool:
    """Answers whether a condition, which is never missing, holds on the path that is being followed."""
    if condition.kind != "bool":
        unsupported("the truth", condition)
    if condition.is_constant:
        return bool(condition.detail)
    if condition.level == NOT:
        return not decide(negation(condition))
    state = current()
    for earlier in state.explorations:
        if condition in earlier.answers:
            return bool(earlier.answers[condition])
    path = state.explorations[-1]
    asked = len(path.answers)
    answer: bool = path.planned[asked] if asked < len(path.planned) else True
    path.answers[condition] = answer
    state.assumptions.append(condition if answer else negation(condition))
    return answer


def expect_errors() -> None:
    """Notes that this path holds a real NaN, on which the user's code may rightly fail."""
    current().explorations[-1].expects_errors = True


def explore(run: Callable[[], list[Value]]) -> list[Value]:
    """Returns what `run` gives, whichever way a row takes through it. A row for which it raises is invalid."""
    state = current()
    paths = 0
    errors: list[Exception] = []

    def follow(planned: list[bool]) -> list[Value] | None:
        nonlocal paths
        paths += 1
        path = _Path(planned)
        state.explorations.append(path)
        try:
            with assuming(None):
                result = attempt(path)
        finally:
            state.explorations.pop()
        conditions, answers = list(path.answers), list(path.answers.values())
        for place in reversed(range(len(planned), len(conditions))):
            if paths >= MOST_PATHS:
                instead = "Split it into several functions, or look the value up in a dictionary."
                refuse(f"there are more than {MOST_PATHS} ways through this code", instead)
            result = _merge(conditions[place], result, follow([*answers[:place], False]))
        return result

    def attempt(path: _Path) -> list[Value] | None:
        try:
            return run()
        except Exception as error:
            is_about_stand_ins = isinstance(error, (TypeError, AttributeError)) and not path.expects_errors
            if is_about_stand_ins or not path.answers:
                raise
            errors.append(error)
            require(constant(False), f"the code raises {type(error).__name__}")
            return None

    result = follow([])
    if result is None:
        raise errors[-1]
    return result


def _merge(condition: Value, yes: list[Value] | None, no: list[Value] | None) -> list[Value] | None:
    if yes is None or no is None:
        return no if yes is None else yes
    if len(yes) != len(no):
        refuse("the number of columns depends on the row")
    return [where(condition, a, b) for a, b in zip(yes, no, strict=True)]
