.PHONY: bench-predict

PREDICT_DIR = $(BENCH_DIR)/predict
# The directory with adult_train.csv and adult_test.csv, which hold UCI's Adult data.
ADULT ?= ../shared/data/adult

# Three trained models from raw rows to probabilities, beside their own libraries, onnxruntime and Go's leaves.
bench-predict: js python-peers
	@$(MAKE) -s --no-print-directory python >&2
	@mkdir -p $(PREDICT_DIR)
	@cp bench/peers/js/package.json $(PREDICT_DIR)
	@cd $(PREDICT_DIR) && npm install --ignore-scripts --no-audit --no-fund >&2
	@$(VECTOR_GO) build -o build/bench-predict ./bench/predict
	@go -C bench/peers/go build -o $(CURDIR)/build/bench-leaves ./leaves
	@$(BENCH_PYTHON) bench/predict/train.py $(ADULT) $(PREDICT_DIR)
	@$(ONE_CORE) env $(BENCH_PYTHON) bench/predict/time_python.py $(PREDICT_DIR)
	@GOMAXPROCS=1 $(ONE_CORE) build/bench-predict -seconds 0.5 $(PREDICT_DIR)
	@GOMAXPROCS=1 $(ONE_CORE) build/bench-leaves $(PREDICT_DIR)
	@$(ONE_CORE) node bench/predict/node.mjs $(PREDICT_DIR)
	@$(ONE_CORE) node bench/predict/load.mjs $(PREDICT_DIR)/million.json
