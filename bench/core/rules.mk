.PHONY: bench-cores

# One large call on one core, and split among all.
bench-cores: bench-data
	@build/bench-core -cores $(BENCH_DIR)/data
