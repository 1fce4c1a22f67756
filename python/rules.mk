# The Python package. Its extension uses only the stable ABI, so any Python's headers will do to build it.

TEST_TARGETS += test-python
PYTEST_FLAGS ?= -v

# The oldest Python and libraries that the package supports, and the newest Python. Neither has pyarrow.
OLD_PYTHON_PACKAGES := python=3.10 numpy=1.22 pandas=2.0 scikit-learn=1.6 pytest pip
NEW_PYTHON_PACKAGES := python=3.14 pandas=3 scikit-learn pytest pip
OLD_PYTHON := $(CACHE)/python-$(firstword $(shell echo $(OLD_PYTHON_PACKAGES) | cksum))/bin/python
NEW_PYTHON := $(CACHE)/python-$(firstword $(shell echo $(NEW_PYTHON_PACKAGES) | cksum))/bin/python
TESTS_WITHOUT_PYARROW := $(patsubst %,python/tests/test_%.py,api cases pandas process transformer) python/tests/tracing

.PHONY: python wheel test-python test-python-versions

# This builds in place, for PYTHONPATH=python.
python: python-peers
	$(PYTHON) -B python/build_backend.py

wheel: wasm python-peers
	rm -f dist/skewless-*.whl
	$(PYTHON) -B python/build_backend.py dist

# The manual's examples include Python's.
export SKEWLESS_PYTHON := $(PYTHON)
test-js test-docs: python

# $(call test-wheel,PYTHON,TESTS) installs the wheel outside the checkout, and runs those tests on it.
define test-wheel
	set -e; site=$$(mktemp -d); trap 'rm -rf "$$site"' EXIT; \
	$(1) -m pip install -q --root-user-action=ignore --no-index --no-deps --target "$$site" dist/skewless-*.whl; \
	PYTHONPATH="$$site" $(1) -B -m pytest -p no:cacheprovider $(PYTEST_FLAGS) $(2)
endef

test-python: wheel cli
	$(call test-wheel,$(PYTHON),python/tests)

# This also installs the package from the checkout and from its git URL.
test-python-versions: wheel $(OLD_PYTHON) $(NEW_PYTHON)
	$(call test-wheel,$(OLD_PYTHON),$(TESTS_WITHOUT_PYARROW))
	$(call test-wheel,$(NEW_PYTHON),$(TESTS_WITHOUT_PYARROW))
	set -e; for source in . 'git+file://$(CURDIR)'; do \
		site=$$(mktemp -d); \
		$(OLD_PYTHON) -m pip install -q --root-user-action=ignore --no-index --no-deps --target "$$site" "$$source"; \
		PYTHONPATH="$$site" "$$site/bin/skewless" infer examples/churn/train.csv >/dev/null; \
		rm -rf "$$site"; \
	done

$(OLD_PYTHON):
	micromamba create -q -y -p $(@:/bin/python=) -c conda-forge $(OLD_PYTHON_PACKAGES)

$(NEW_PYTHON):
	micromamba create -q -y -p $(@:/bin/python=) -c conda-forge $(NEW_PYTHON_PACKAGES)

# The library has the native vector kernels, which the other Go tests lack.
test-python: test-vectors

.PHONY: test-vectors
test-vectors:
	$(VECTOR_GO) test $(GO_TEST_FLAGS) -vet=off ./core/internal/base/vector
	GODEBUG=cpu.avx2=off $(VECTOR_GO) test $(GO_TEST_FLAGS) -vet=off -count=1 ./core/internal/base/vector
	GOARCH=arm64 $(VECTOR_GO) build ./core/internal/base/vector
