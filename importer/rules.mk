# Runs the importers' tests on a corpus that the source libraries generate anew. SEED repeats an earlier run.
SEED ?= $(shell date +%s)

.PHONY: fresh-corpus test-live exported-corpus operator-examples
fresh-corpus: js python-peers
	cp -R testdata/conformance/. build/corpus
	$(PYTHON) testdata/conformance/generate.py --seed $(SEED) --out build/corpus
	SKEWLESS_CORPUS=$(CURDIR)/build/corpus go test -count=1 ./importer/...

# The older releases of scikit-learn that imports are tested on. The newest is that of $(PYTHON).
OLDER_SCIKIT_LEARNS := 1.3 1.5 1.6 1.7
OLDER_PYTHONS := $(OLDER_SCIKIT_LEARNS:%=$(CACHE)/scikit-learn-%/bin/python)

# scikit-learn 1.3 fails with later releases of SciPy.
$(CACHE)/scikit-learn-%/bin/python:
	micromamba create -q -y -p $(CACHE)/scikit-learn-$* -c conda-forge python=3.12 scikit-learn=$* $(if $(filter 1.3,$*),'scipy<1.14') \
		'pandas<3' polars category_encoders

# Writes every case from the live objects, in each release, with the corpus's seed and a fresh one.
# Each is then imported, and compared with its source natively, in wazero and in Node.
test-live: python-peers $(OLDER_PYTHONS) js
	rm -rf build/live
	TF_CPP_MIN_LOG_LEVEL=3 $(PYTHON) python/live build/live 1 $(SEED)
	for python in $(OLDER_PYTHONS); do $$python python/live build/live 1 $(SEED) --only releases sklearn || exit 1; done
	SKEWLESS_EXPORTED=$(CURDIR)/build/live go test -count=1 -run Exported ./importer

# Rewrites the part of those cases that is committed, and that "make test" runs.
exported-corpus: python-peers $(OLDER_PYTHONS)
	rm -rf testdata/conformance/exported
	TF_CPP_MIN_LOG_LEVEL=3 $(PYTHON) python/live testdata/conformance/exported 1 --committed
	for python in $(OLDER_PYTHONS); do $$python python/live testdata/conformance/exported 1 --committed --only releases || exit 1; done

# Rewrites the values that the operators' examples must give, from the source libraries.
operator-examples: python-peers
	cd testdata/conformance && TF_CPP_MIN_LOG_LEVEL=3 $(PYTHON) -B -m generator.operators $(wildcard $(CURDIR)/core/*/pipeline/op/examples/expected)
