"""What code learns about its whole batch: a column's mean, or whether any row has a gap.

Such a result may be printed. Whether any row meets a condition may also guard a `raise`, or a step that changes only
those rows. Any other use makes a row's result depend on the other rows.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from skewless._trace.recording import LEARN_IT, Refusal, current, stop
from skewless._trace.standin import Symbol
from skewless._trace.values import Value, any_of, coalesce, is_missing, negation, require


class Summary(Symbol):
    def __init__(self, what: str) -> None:
        self._refusal = Refusal(f"{what} depends on the other rows of the batch", LEARN_IT)

    def _made_real(self, *_: Any, **__: Any) -> NoReturn:
        stop(self._refusal)

    def __format__(self, spec: str) -> str:
        return "…"


for _name in "array array_ufunc array_function float int index bool iter contains getitem neg abs round invert".split():
    setattr(Summary, f"__{_name}__", Summary._made_real)
for _name in "eq ne lt le gt ge add radd sub rsub mul rmul truediv rtruediv floordiv pow and or".split():
    setattr(Summary, f"__{_name}__", Summary._made_real)


class Tally(Summary):
    """Any, all or sum of conditions over the rows. For `all`, the conditions are held negated."""

    def __init__(self, name: str, conditions: list[Value], *, by_column: bool) -> None:
        super().__init__(f"{name} over a column")
        self._name = name
        self._conditions = conditions
        self._by_column = by_column

    @classmethod
    def of(cls, name: str, values: list[Value], *, by_column: bool) -> Tally:
        conditions = [negation(coalesce(v, True)) if name == "all" else coalesce(v, False) for v in values]
        return cls(name, conditions, by_column=by_column)

    def _over_columns(self, name: str) -> Tally:
        if (name == "all") != (self._name == "all") or name == "sum" != self._name:
            self._made_real()
        return Tally(name, self._conditions, by_column=False)

    def any(self) -> Tally:
        return self._over_columns("any")

    def all(self) -> Tally:
        return self._over_columns("all")

    def sum(self) -> Tally:
        return self._over_columns("sum")

    def __bool__(self) -> bool:
        if self._by_column:
            self._made_real()
        return _holds_for_some_row(any_of(self._conditions), self._refusal) != (self._name == "all")

    def __gt__(self, other: Any) -> bool:
        return bool(self) if isinstance(other, int) and other == 0 else self._made_real()

    __ne__ = __gt__

    def __eq__(self, other: Any) -> bool:
        return not self > other


def _holds_for_some_row(condition: Value, refusal: Refusal) -> bool:
    if condition.is_constant:
        return bool(condition.detail)
    state = current()
    state.guards.setdefault(condition, refusal)
    return condition not in state.unmet_guards


def under_guards(run: Callable[[], list[Value]]) -> list[Value]:
    """Traces a batch in which each guard is met, then shows that a row which does not meet it gets the same without."""
    state = current()
    values = _past_raising_guards(run)
    rules = dict(state.rules)
    for condition, refusal in list(state.guards.items()):
        if condition in state.unmet_guards:
            continue
        state.unmet_guards.add(condition)
        try:
            others = run()
        except Exception:  # Without a result for such a batch, none can differ.
            others = values
        state.unmet_guards.remove(condition)
        false = _alternatives(condition)
        if len(others) != len(values) or not all(_is_same(a, b, false) for a, b in zip(values, others, strict=True)):
            stop(refusal)
    state.rules = rules
    return values


def _past_raising_guards(run: Callable[[], list[Value]]) -> list[Value]:
    state = current()
    while True:
        try:
            return run()
        except Exception as error:
            met = [condition for condition in state.guards if condition not in state.unmet_guards]
            if not met or isinstance(error, (TypeError, AttributeError)):
                raise
            state.unmet_guards.add(met[-1])
            require(negation(met[-1]), f"the code raises {type(error).__name__}")


def _alternatives(condition: Value) -> set[Value]:
    """Returns conditions that are all false if this one is."""
    is_or = condition.form == "expression" and " or " in condition.detail
    return {condition}.union(*map(_alternatives, condition.operands)) if is_or else {condition}


def _is_same(a: Value, b: Value, false: set[Value]) -> bool:
    """Reports whether two values are sure to be equal where those conditions are false."""
    if a is b:
        return True
    template = a.detail if a.form == "expression" else ""
    if template == "coalesce({}, {})" and is_missing(a.operands[0]) in false:
        return _is_same(a.operands[0], b, false)
    if template == "where({}, {}, {})" and a.operands[0] in false:
        return _is_same(a.operands[2], b, false)
    if template == "float64({})" and a.operands[0] is b:
        return True
    is_alike = (a.form, a.detail, len(a.operands)) == (b.form, b.detail, len(b.operands)) and a.operands
    return bool(is_alike) and all(_is_same(x, y, false) for x, y in zip(a.operands, b.operands, strict=True))
