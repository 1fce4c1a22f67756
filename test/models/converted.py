"""python converted.py DIR: converts each model of the zoo, and writes its pipeline with some rows of its proof."""

import gzip
import json
import os
import sys
import warnings
from pathlib import Path

import skewless
from model_zoo import ZOO, Data

ROWS = 24

warnings.simplefilter("ignore")
data = Data(int(os.environ["SEED"]))
lines = []
for name, (rows, train) in ZOO.items():
    spec = skewless.convert(train(data), sample=getattr(data, rows)[:12], keep_sample=True).spec
    sample = spec.pop("sample")
    step = max(1, len(sample["rows"]) // ROWS)
    sample |= {"rows": sample["rows"][::step], "expected": sample["expected"][::step]}
    lines.append(json.dumps({"name": name, "pipeline": spec, "sample": sample}) + "\n")
Path(sys.argv[1], "converted.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
