.PHONY: bench-formats

# Each file reader and writer beside polars, pyarrow, NumPy or TensorFlow, and the command line on small files beside cp, on one core.
bench-formats: bench-data cli python-peers
	@$(VECTOR_GO) build -o build/bench-formats ./bench/formats
	@POLARS_MAX_THREADS=1 $(ONE_CORE) env $(BENCH_PYTHON) bench/formats/peer.py $(BENCH_DIR)/data $(BENCH_DIR)/formats
	@$(ONE_CORE) build/bench-formats -seconds 0.1 $(BENCH_DIR)/data $(BENCH_DIR)/formats bin/skewless
