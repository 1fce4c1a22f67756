"""On every case of the conformance corpus, the package gives the bytes that the command gives."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import skewless

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("SKEWLESS_COMMAND", ROOT / "bin" / "skewless")  # the one that Go builds, not the wheel's
CASES = sorted(path.parent for path in (ROOT / "testdata" / "conformance").glob("*/*/expected.jsonl"))


def import_case(case, target):
    facts = json.loads((case / "case.json").read_bytes())
    arguments = [case / ("columns.json" if "feed" in facts else "fitted.json"), "-o", target]
    if case.parent.name == "keras":
        arguments[0] = case / "model.keras"
    for key, kind in facts["inputs"].items():
        width = facts.get("widths", {}).get(key)
        arguments += ["--type", f"{key}={kind}[{width}]" if width else f"{key}={kind}"]
    if "feed" in facts:
        arguments += ["--feed", facts["feed"]]
    if (case / "weights.json").exists():
        arguments += ["--weights", case / "weights.json"]
    subprocess.run([COMMAND, "import", *arguments], check=True, capture_output=True)


def bytes_of(values):
    return values.tolist() if values.dtype == object else (values.dtype, np.ma.filled(values, 0).tobytes())


def assert_same(features, table):
    assert list(features) == table.column_names
    for name, output in features.items():
        column = table[name].combine_chunks()
        if isinstance(output, skewless.Ragged):
            assert output.row_splits.tolist() == column.offsets.to_pylist()
            output = output.values
        if hasattr(column, "values"):
            column = column.values
        assert bytes_of(output.ravel()) == bytes_of(column.to_numpy(zero_copy_only=False)), name


def as_table(rows):
    """Returns None where no table can say what the rows do: it has no absent keys, and one type for a column."""
    if any(row.keys() != rows[0].keys() for row in rows):
        return None
    try:
        table = pa.Table.from_pylist(rows)
    except (pa.ArrowException, OverflowError):
        return None
    return table if json.dumps(table.to_pylist()) == json.dumps(rows) else None


@pytest.mark.parametrize("case", CASES, ids=[f"{case.parent.name}/{case.name}" for case in CASES])
def test_same_bytes_as_the_command(case, tmp_path):
    file, output = tmp_path / "pipeline.json", tmp_path / "features.arrow"
    import_case(case, file)
    subprocess.run([COMMAND, "transform", file, case / "rows.jsonl", "-o", output], check=True, capture_output=True)
    expected = pa.ipc.open_file(output).read_all()

    pipeline = skewless.load(file)
    rows = [json.loads(line) for line in (case / "rows.jsonl").read_bytes().split(b"\n") if line]
    batches = [skewless.jsonl(case / "rows.jsonl"), rows]
    table = as_table(rows)
    if table is not None:
        batches += [table, pl.from_arrow(table)]
    for batch in batches:
        assert_same(pipeline.transform(batch), expected)
