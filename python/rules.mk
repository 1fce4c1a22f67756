# The Python package. The extension uses only the stable ABI, so any Python's headers will do.

.PHONY: python wheel

# Builds in place, for PYTHONPATH=python.
python: python-peers
	$(PYTHON) -B python/build_backend.py

wheel: wasm
	rm -f dist/skewless-*.whl
	python3 -B python/build_backend.py dist
