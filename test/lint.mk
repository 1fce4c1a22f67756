# "make lint" runs every linter and type checker; "make format" mends what can be mended by rule.
# ONLY narrows both to some directories: make lint ONLY="host js".

GOLANGCI_LINT_VERSION := 2.12.2
RUFF_VERSION := 0.16.9
MYPY_VERSION := 2.3.0
LINTERS := $(CACHE)/linters-$(GOLANGCI_LINT_VERSION)-$(RUFF_VERSION)-$(MYPY_VERSION)/bin

# Cached findings keep the paths of the checkout that made them, so checkouts must not share a cache.
export GOLANGCI_LINT_CACHE := $(CURDIR)/build/lint-cache

ONLY ?= .
sources = $(shell git ls-files --cached --others --exclude-standard -- $(foreach dir,$(ONLY),$(foreach name,$(1),'$(dir)/$(name)')))
GO_MODULES = $(dir $(shell git ls-files '*/go.mod'))
PYTHON_SOURCES = $(filter-out $(call sources,*_test.py *test_*.py),$(call sources,*.py))

.PHONY: lint lint-go lint-js lint-python format

lint: lint-go lint-js lint-python

# The "unused" linter does not know that go:wasmexport uses a function.
lint-go: $(LINTERS)/golangci-lint
	@go run ./test/plain $(call sources,*.go)
ifeq ($(ONLY),.)
	$(LINTERS)/golangci-lint run ./...
	GOOS=wasip1 GOARCH=wasm $(LINTERS)/golangci-lint run --disable unused ./wasm/module
	set -e; for module in $(GO_MODULES); do (cd $$module && $(LINTERS)/golangci-lint run ./...); done
else
	$(if $(call sources,*.go),$(LINTERS)/golangci-lint run $(ONLY:%=./%/...))
endif

# Code that imports the package is checked against its built declarations.
lint-js: node_modules/.installed $(if $(filter .,$(ONLY)),js)
	npx biome check --error-on-warnings --no-errors-on-unmatched --max-diagnostics=none $(ONLY)
	set -e; for project in $(call sources,*tsconfig.json); do npx tsc -p $$project --noEmit --emitDeclarationOnly false; done

# Scripts in different directories may share a name, so mypy takes one directory at a time.
lint-python: $(LINTERS)/golangci-lint
	$(LINTERS)/ruff check --no-cache $(ONLY)
	$(LINTERS)/ruff format --no-cache --check $(ONLY)
	set -e; $(foreach dir,$(sort $(dir $(PYTHON_SOURCES))),$(LINTERS)/mypy $(filter $(wildcard $(dir)*.py),$(PYTHON_SOURCES));)

format: $(LINTERS)/golangci-lint node_modules/.installed
	@$(if $(call sources,*.go),gofmt -w $(call sources,*.go))
	$(LINTERS)/ruff format --no-cache $(ONLY)
	$(LINTERS)/ruff check --no-cache --fix $(ONLY)
	npx biome check --write --no-errors-on-unmatched $(ONLY)

$(LINTERS)/golangci-lint:
	micromamba create -q -y -p $(LINTERS:/bin=) -c conda-forge \
		golangci-lint=$(GOLANGCI_LINT_VERSION) ruff=$(RUFF_VERSION) mypy=$(MYPY_VERSION)
