.PHONY: onnx-demo onnx-train test-onnx

TEST_TARGETS += test-onnx

examples/onnx/node_modules/.installed: examples/onnx/package-lock.json
	cd examples/onnx && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

onnx-demo: js examples/onnx/node_modules/.installed
	node examples/onnx/serve.mjs

test-onnx: js examples/onnx/node_modules/.installed
	node --test examples/onnx/form.test.mjs

# Writes the committed model, pipeline and predictions again.
onnx-train: python-peers cli
	PYTHONPATH=python $(PYTHON) examples/onnx/train.py
	bin/skewless import examples/onnx/fitted.json --keep-sample -o examples/onnx/public/pipeline.json
