# "make run" and "make test" set up all that they need. Other directories add their targets in a rules.mk.

.DEFAULT_GOAL := build
.DELETE_ON_ERROR:

# One pinned toolchain has the vector instructions, and makes the module's build reproducible.
TOOLCHAIN := go1.27.3
VECTOR_GO := GOTOOLCHAIN=$(TOOLCHAIN) GOEXPERIMENT=simd go

# The other experiments are larger parts of the runtime that one thread gains nothing from.
WASM_EXPERIMENTS := simd,nosizespecializedmalloc,nogreenteagc,norandomizedheapbase64
WASM_GO := GOTOOLCHAIN=$(TOOLCHAIN) GOEXPERIMENT=$(WASM_EXPERIMENTS) GOOS=wasip1 GOARCH=wasm GOFLAGS=-buildvcs=false CGO_ENABLED=0 go
# An export never yields, so a concurrent collector would fall behind. This one finishes each cycle at once.
# It never shrinks a stack, which wasm/tighten relies on.
WASM_FLAGS := -trimpath -ldflags='-s=false -w -buildid= -X=runtime.godebugDefault=gcstoptheworld=2,gcshrinkstackoff=1'
WASM_BUILD := $(WASM_GO) build -buildmode=c-shared $(WASM_FLAGS)

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/skewless
# The directory is named after the list of packages, so a change of that list makes a new environment.
PYTHON_ENV := $(CACHE)/python-$(firstword $(shell cksum test/python-packages.txt))
PYTHON ?= $(PYTHON_ENV)/bin/python

.PHONY: build build/skewless.wasm build/skewless-serve.wasm link-wasm wasm js cli python-peers

build: wasm js cli

# Go's cache makes linking quick when nothing has changed. Tightening is skipped if its program and its input are as last time.
define tighten
	go build -buildvcs=false -o build/tighten ./wasm/tighten || exit; \
	sum=$$(cat build/tighten $(1) | cksum); \
	[ -f $@ ] && [ "$$sum" = "$$(cat $@.sum 2>/dev/null)" ] || { build/tighten $(1) $@ && echo "$$sum" >$@.sum; }
endef

build/skewless.wasm:
	@mkdir -p build
	$(WASM_BUILD) -o build/linked.wasm ./wasm/module
	@$(call tighten,build/linked.wasm)

# The serving module is the same source without training, tensors and the preview's methods.
build/skewless-serve.wasm:
	@mkdir -p build
	$(WASM_BUILD) -tags serve -o build/linked-serve.wasm ./wasm/module
	@$(call tighten,build/linked-serve.wasm)

# The tests of wasm/tighten link programs of their own.
link-wasm:
	$(WASM_GO) build -buildmode=$(MODE) $(WASM_FLAGS) -o $(LINKED) $(PACKAGE)

# Both are committed, so that Go users and an install from git need no build step.
MODULES := build/skewless.wasm build/skewless-serve.wasm
wasm: $(MODULES)
	@for module in $(^F); do cmp -s build/$$module wasm/$$module || cp build/$$module wasm/; done

js: wasm node_modules/.installed
	node js/build.mjs

cli: wasm
	$(VECTOR_GO) build -o bin/skewless ./cmd/skewless

node_modules/.installed: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

python-peers: $(PYTHON)

$(PYTHON_ENV)/bin/python:
	micromamba create -q -y -p $(PYTHON_ENV) -c conda-forge -f test/python-packages.txt

-include $(wildcard */rules.mk */*/rules.mk)
