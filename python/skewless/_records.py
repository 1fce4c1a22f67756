"""What the core replies, with the keys that it has in every runtime."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from skewless import _html

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.capitalize() for word in others)


class Record(dict[str, Any]):
    """A JSON object whose keys are also attributes: `record["invalidRows"]` is `record.invalid_rows`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[camel_case(name)]
        except KeyError:
            raise AttributeError(f"there is no {name!r}; the keys are {', '.join(self)}") from None


def parse(text: bytes | None) -> Any:
    return json.loads(text.decode(errors="replace"), object_hook=Record) if text else None


class Report(Record):
    """Which rules a batch broke."""

    ok: bool
    rows: int
    invalid_rows: int
    violations: list[Record]
    valid: NDArray[np.bool_]
    """Whether each row is valid. Only `validate` sets it."""

    def __bool__(self) -> bool:
        """Lets `if pipeline.validate(batch):` mean what it says."""
        return self.ok

    def __str__(self) -> str:
        return "\n".join([self._headline(), *(f"{v.severity}: {v.message}" for v in self.violations)])

    def _headline(self) -> str:
        return f"{self.rows - self.invalid_rows:,} of {self.rows:,} rows are valid."

    def _repr_html_(self) -> str:
        rows = [[v.severity, v.column, v.rule, f"{v.count:,}", v.message] for v in self.violations]
        return _html.section(self._headline(), _html.table(["Severity", "Column", "Rule", "Rows", "First"], rows))
