.PHONY: bench-training

# Statistics and fit beside polars, loading beside a JSON parser, and how each feature grows with each dimension of its data.
bench-training: bench-data python-peers
	@$(VECTOR_GO) build -o build/bench-training ./bench/training
	@POLARS_MAX_THREADS=1 $(ONE_CORE) env $(BENCH_PYTHON) bench/training/peer.py $(BENCH_DIR)/data $(BENCH_DIR)/training
	@$(ONE_CORE) build/bench-training -seconds 0.15 $(BENCH_DIR)/training
	@$(ONE_CORE) node bench/training/node.mjs $(BENCH_DIR)/training
