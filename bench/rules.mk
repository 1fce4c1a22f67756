# "make bench" prints one JSON line for each figure, then the ratios. BENCH narrows it: make bench BENCH=main

BENCH ?= main predict cores shapes wide foundations ops training formats files
BENCH_DIR := build/bench
ONE_CORE := taskset -c 0
BENCH_PYTHON = PYTHONPATH=bench/peers/python:python $(PYTHON) -B

.PHONY: bench bench-data bench-main bench-shapes

bench:
	@mkdir -p $(BENCH_DIR)
	@$(MAKE) -s --no-print-directory build python-peers >&2
	@bash -o pipefail -c '$(MAKE) -s --no-print-directory $(BENCH:%=bench-%) | tee $(BENCH_DIR)/figures.jsonl'
	@node bench/ratios.mjs $(BENCH_DIR)/figures.jsonl $(BENCH_DIR)/ratios.svg

bench-data: js
	@node bench/peers/gen.mjs --out $(BENCH_DIR)/data
	@node bench/core/specs.mjs $(BENCH_DIR)/data
	@$(VECTOR_GO) build -o build/bench-core ./bench/core

# Each side runs straight after the other, since a shared machine's speed drifts.
bench-main: bench-data python-peers
	@$(MAKE) -s --no-print-directory python >&2
	@PYTHON=$(PYTHON) bench/peers/run.sh $(BENCH_DIR) python
	@$(ONE_CORE) env $(BENCH_PYTHON) bench/python/ours.py $(BENCH_DIR)/data
	@GOMAXPROCS=1 $(ONE_CORE) build/bench-core $(BENCH_DIR)/data
	@bench/peers/run.sh $(BENCH_DIR) go
	@bench/peers/run.sh $(BENCH_DIR) js
	@$(ONE_CORE) node bench/core/node.mjs $(BENCH_DIR)/data
	@$(ONE_CORE) node bench/core/shapes.mjs $(BENCH_DIR)/shapes million
	@$(ONE_CORE) node bench/core/startup.mjs $(BENCH_DIR)/data $(BENCH_DIR)/shapes
	@grep -h cold_ms $(BENCH_DIR)/results/js.jsonl | tail -n 2
	@node bench/core/chromium.mjs $(BENCH_DIR)/data

bench-shapes: bench-data
	@$(ONE_CORE) node bench/core/shapes.mjs $(BENCH_DIR)/shapes
	@GOMAXPROCS=1 $(ONE_CORE) build/bench-core -shapes -seconds 0.3 $(BENCH_DIR)/shapes
