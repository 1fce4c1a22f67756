.PHONY: bench-ops

# Every operator at three batch sizes, in each runtime and in its source library, on one core. OPS="power quantile" times only those.
bench-ops: js python-peers
	@$(VECTOR_GO) build -o build/bench-ops ./bench/ops
	@TF_CPP_MIN_LOG_LEVEL=3 $(ONE_CORE) env $(BENCH_PYTHON) bench/ops/peer.py build/ops $(OPS)
	@$(ONE_CORE) build/bench-ops -seconds 0.1 build/ops $(OPS)
	@$(ONE_CORE) node bench/ops/node.mjs build/ops $(OPS)
