#!/bin/sh
# Makes the example's files in the current directory. It needs skewless, and a $PYTHON with pandas and XGBoost.
set -eu
here=$(dirname "$0")
cp "$here/spec.json" .
"${PYTHON:-python3}" "$here/generate.py"
"${PYTHON:-python3}" "$here/in_pandas.py"

# The fitted features hold the time zone's rules, the aggregates and the table of shops. The model joins them.
skewless validate spec.json march.jsonl --strict
skewless fit spec.json march.jsonl -o features.json
skewless import model.json --features features.json -o pipeline.json

# November's rows would reorder the domains' slots under the model. --like keeps them, and fits the aggregates anew.
skewless fit spec.json november.jsonl -o reordered.json
skewless diff features.json reordered.json || echo "As expected, that refit cannot serve this model."
skewless fit spec.json november.jsonl --like features.json -o refitted.json
skewless diff features.json refitted.json november.jsonl
skewless import model.json --features refitted.json -o next.json
