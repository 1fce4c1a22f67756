# Runs the importers' tests on a corpus that the source libraries generate anew. SEED repeats an earlier run.
SEED ?= $(shell date +%s)

.PHONY: fresh-corpus
fresh-corpus: js python-peers
	$(PYTHON) testdata/conformance/generate.py --seed $(SEED) --out build/corpus
	SKEWLESS_CORPUS=$(CURDIR)/build/corpus go test -count=1 ./importer/...

.PHONY: test-live

# Exports every conformance case, and more, from the live objects with the corpus's seed and a fresh one.
# Each is then imported, and verified against its source natively, in wazero and in Node.
LIVE_SEED ?= $(shell date +%s)

test-live: python-peers js
	rm -rf build/live
	TF_CPP_MIN_LOG_LEVEL=3 $(PYTHON) python/live.py build/live 1 $(LIVE_SEED)
	go test -count=1 -tags live -run TestLive ./importer/internal/sklearn
