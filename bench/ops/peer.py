"""python peer.py DIRECTORY [OP...]: writes the data and a pipeline for each operator, and times the peers."""

import json
import sys
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import tensorflow as tf
from cases import COLUMNS, DATA, ROWS, WIDTH, Case, other_cases, scikit_learn_cases, tensorflow_cases
from expressions import expression_cases
from keyed import keyed_cases
from models import model_cases
from timing import measure

SAMPLE_ROWS = 64


def plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return value.decode() if isinstance(value, bytes) else value.tolist()


def by_row(result: Any) -> list[Any]:
    if isinstance(result, tf.RaggedTensor):
        return list(result.to_list())
    if isinstance(result, list):
        return result
    return list(np.asarray(result.toarray() if hasattr(result, "toarray") else result).reshape(SAMPLE_ROWS, -1))


def pipeline_of(case: Case) -> dict[str, Any]:
    """The pipeline has the first peer's outputs as its sample, so that each runtime is checked before it is timed."""
    pipeline = {
        "skewless": 1,
        "inputs": {name: DATA[name][0] for name in case.reads},
        "features": case.before | {"y": case.feature},
        "outputs": [{"name": "y", "layout": case.layout}],
    }
    for peer in case.peers[:1]:
        columns = [COLUMNS[name][:SAMPLE_ROWS] for name in case.reads]
        cells = [[None if isinstance(v, float) and np.isnan(v) else v for v in column] for column in columns]
        pipeline["sample"] = {
            "rows": [dict(zip(case.reads, row, strict=True)) for row in zip(*cells, strict=True)],
            "expected": [{"y": row} for row in by_row(peer.run(peer.prepare(*columns)))],
        }
    return pipeline


def main(directory: Path, only: list[str]) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    table = pa.table(COLUMNS | {"v": pa.FixedSizeListArray.from_arrays(COLUMNS["v"].ravel(), WIDTH)})
    with pa.ipc.new_stream(directory / "data.arrows", table.schema) as writer:
        writer.write_table(table)
    cases = scikit_learn_cases() + tensorflow_cases() + other_cases() + expression_cases()
    for case in cases + keyed_cases() + model_cases():
        name = case.name or case.feature["op"]
        (directory / f"{name}.json").write_text(json.dumps(pipeline_of(case), default=plain))
        if only and name not in only:
            continue
        for peer, rows in product(case.peers, (1, 128, ROWS)):
            batch = peer.prepare(*(COLUMNS[column][:rows] for column in case.reads))
            peer.run(batch)  # TensorFlow traces its graph
            measure(peer.name, f"op-{name}", rows, peer.run, [[batch]], 0.1)


main(Path(sys.argv[1]), sys.argv[2:])
