"""A fitted object with rows to serve, and the file in which the importer's tests find it."""

import io
import json
import re
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skewless._export import Json, plain, source_of
from skewless._export.tables import columns_of, flatten, is_nan, rows_of


@dataclass
class Case:
    """What a user exports, and what the pipeline is then served. The source's own library gives the answers."""

    name: str
    fitted: Any
    sample: Any = None
    served: Any = None
    """A table of rows that the sample lacks. They are served as JSON, in which NaN is an absent key."""
    nan_as_null: bool = False
    """Serves NaN as null, as Parquet and pandas's own JSON do."""
    csv: str | None = None
    """Serves this file in place of a table. The source is given what `read` makes of it."""
    read: Callable[[io.StringIO], Any] | None = None
    answer: Callable[[Any], Any] | None = None
    """Returns the source's matrix for some rows. By default it is the fitted object's `transform`."""
    output: str = "all_features"
    tolerance: float = 0
    refused: str | None = None
    """A phrase of the error with which the import must fail."""
    archive: bool = False
    """Imports the file that Keras saves, and not a description."""
    options: dict[str, Any] = field(default_factory=dict)

    def write(self, directory: Path) -> None:
        """Writes the source's file and case.json."""
        directory.mkdir(parents=True, exist_ok=True)
        if self.archive:
            self._write_archive(directory / "model.keras")
        else:
            source = source_of(self.fitted, self.sample, beside=directory / "fitted.json", **self.options)
            description = source.describe()
            if self.sample is not None:
                description["sample"] = source.record(self.sample)
            write_json(directory / "fitted.json", description)
        write_json(directory / "case.json", {"refused": self.refused} if self.refused else self._serving())

    def _write_archive(self, target: Path) -> None:
        """Leaves out what changes from run to run, and the file of weights, as no layer of these cases has any."""
        with tempfile.TemporaryDirectory() as scratch:
            saved = Path(scratch, "model.keras")
            self.fitted.save(saved)
            with zipfile.ZipFile(saved) as whole, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as kept:
                for name in whole.namelist():
                    if not name.endswith(".h5"):
                        steady = re.sub(
                            rb'(?<="shared_object_id": )\d+|(?<="date_saved": )"[^"]*"', b"0", whole.read(name)
                        )
                        kept.writestr(zipfile.ZipInfo(name), steady, zipfile.ZIP_DEFLATED)

    def _serving(self) -> Json:
        if self.csv is not None and self.read is not None:
            table = self.read(io.StringIO(self.csv))
            rows: Json = {"csv": self.csv}
        elif self.served is not None:
            table = self.served
            rows = {"rows": self._json_rows()}
        else:
            return {}
        expected = [self._answer(table[row : row + 1]) for row in range(len(table))]
        return rows | {"output": self.output, "expected": expected, "tolerance": self.tolerance}

    def _json_rows(self) -> list[Json]:
        columns = columns_of(self.served)
        if columns is None:
            return [{"features": row} for row in self.served]
        if self.nan_as_null:
            return [{key: None if is_nan(cell) else cell for key, cell in row.items()} for row in rows_of(columns)]
        return [{key: cell for key, cell in row.items() if not is_nan(cell)} for row in rows_of(columns)]

    def _answer(self, row: Any) -> list[float] | None:
        """Returns the source's numbers for one row, or None if it refuses the row."""
        try:
            matrix = (self.answer or self.fitted.transform)(row)
        except ValueError:
            return None
        for method in ("toarray", "to_numpy", "numpy"):
            matrix = getattr(matrix, method)() if hasattr(matrix, method) else matrix
        return flatten(matrix.astype(float))


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(plain(value), separators=(",", ":")) + "\n")
