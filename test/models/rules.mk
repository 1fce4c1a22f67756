# The corpus of small trained models, which must give their libraries' answers with the same bits in every runtime.

TEST_TARGETS += test-models
MODEL_CORPUS ?= testdata/models

# Older releases of the libraries write the older forms of their files. These are Python's, XGBoost's and LightGBM's.
BOOSTER_RELEASES := 3.7-1.2-2.3 3.10-1.7-3.3 3.11-2.1-4.3 3.11-3.1-4.6
BOOSTER_PYTHONS := $(BOOSTER_RELEASES:%=$(CACHE)/boosters-%/bin/python)

.PHONY: test-models model-corpus fresh-models

test-models: js test-tools
	MODEL_CORPUS=$(MODEL_CORPUS) node --test test/models/runtimes.test.mjs

$(CACHE)/boosters-%/bin/python:
	micromamba create -q -y -p $(CACHE)/boosters-$* -c conda-forge 'pandas<3' 'numpy<2' \
		$(join python= py-xgboost= lightgbm=,$(subst -, ,$*))

# $(call write-models,DIR,SEED) trains the corpus with the live libraries.
define write-models
	mkdir -p $(1)
	SEED=$(2) PYTHONPATH=python:python/tests OMP_NUM_THREADS=1 $(PYTHON) -B test/models/converted.py $(1)
	for python in $(PYTHON) $(BOOSTER_PYTHONS); do SEED=$(2) OMP_NUM_THREADS=1 $$python -B test/models/saved.py $(1) || exit 1; done
endef

model-corpus: python $(BOOSTER_PYTHONS)
	rm -f testdata/models/*.jsonl.gz
	$(call write-models,testdata/models,0)

# This does the same with a new seed, and tests that. SEED repeats an earlier run.
fresh-models: python $(BOOSTER_PYTHONS)
	$(call write-models,build/models,$(SEED))
	$(MAKE) test-models MODEL_CORPUS=build/models
