# "make test" runs every test, and fetches what they need. A rules.mk adds a suite with TEST_TARGETS += its-target.

TEST_TARGETS += test-go test-js test-wasip1 test-goos-js test-race test-checkptr test-web
GO_TEST_FLAGS ?=
# The battery runs the module through the Go host, and so cannot itself run as WebAssembly. The reference prints
# the operators' manual, which the module leaves out.
CORE ?= $(filter-out %/battery %/reference,$(shell go list ./core/... ./internal/json))
FUZZTIME ?= 30s

# Only the race detector needs cgo. Without it the command line is static, and every suite shares one build of the libraries.
export CGO_ENABLED ?= 0

.PHONY: test test-module test-go test-js test-docs test-wasip1 test-goos-js test-race test-checkptr test-tools fuzz bench-callers

# The module is checked first, because building the package replaces a stale one.
test: test-module test-tools
	@$(MAKE) --no-print-directory --keep-going $(TEST_TARGETS)

test-module: $(MODULES)
	@for module in $(notdir $(MODULES)); do \
		cmp -s build/$$module wasm/$$module || { echo "FAIL: wasm/$$module is stale: run 'make wasm' and commit it"; exit 1; }; \
	done

# golangci-lint runs vet, so the tests need not.
test-go: js test-tools
	go test $(GO_TEST_FLAGS) -vet=off ./...

test-js: js cli test-tools
	node --test $(wildcard js/test/*.test.mjs test/*.test.mjs)

# DOCS narrows this to some pages: make test-docs DOCS=cli
test-docs: js cli
	node --test --test-name-pattern='$(DOCS).*md' test/docs.test.mjs

test-wasip1: build/tools
	$(WASM_GO) test $(GO_TEST_FLAGS) -vet=off $(WASM_FLAGS) -exec 'sh $(CURDIR)/test/run-wasip1.sh' $(CORE)

# Node passes its environment on to the program, which has room for only a few kilobytes of it.
test-goos-js:
	GOOS=js GOARCH=wasm go test $(GO_TEST_FLAGS) -vet=off \
		-exec "env -i 'PATH=$(dir $(shell node -p process.execPath)):/usr/bin:/bin' bash '$$(go env GOROOT)/lib/wasm/go_js_wasm_exec'" $(CORE)

# Naming the files spares a second build of the Parquet reader, which other tests of the package import.
test-race: wasm test-tools
	CGO_ENABLED=1 go test $(GO_TEST_FLAGS) -vet=off -race -skip Thousand $(filter-out %_test.go,$(wildcard host/*.go)) host/runtime_test.go

# This checks every conversion of an unsafe pointer, in the packages that make them.
test-checkptr: js
	go test $(GO_TEST_FLAGS) -vet=off -gcflags=github.com/skewless/skewless/...=-d=checkptr ./core/... ./internal/json ./internal/wire ./host/dataset
	go test $(GO_TEST_FLAGS) -vet=off -gcflags=github.com/skewless/skewless/...=-d=checkptr -skip /wazero ./host

.PHONY: build/tools
build/tools:
	go build -o $@/ ./wasm/tighten github.com/tetratelabs/wazero/cmd/wazero

test-tools:
	@sh test/install-tools.sh

# Runs each fuzz target for FUZZTIME. FUZZ narrows them by name: make fuzz FUZZ=CSV FUZZTIME=10m
fuzz:
	@set -e; git grep -oE '^func Fuzz\w*$(FUZZ)\w*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$target in $$file"; go test -C "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x; \
	done

# Two callers of one runtime against one.
bench-callers: wasm
	go test -run '^$$' -bench Callers -cpu 1,2 -count 3 ./host

include test/lint.mk

# What is refused, and what grows, at and past each limit. LIMITS narrows it by name: make bench-limits LIMITS=keys
.PHONY: bench-limits
bench-limits: js cli
	go build -o build/limits ./test/limits
	build/limits $(LIMITS)

# Builds for the other systems that are supported. It runs nothing.
.PHONY: build-platforms
build-platforms:
	set -e; for platform in windows/amd64 darwin/arm64 linux/arm64; do GOOS=$${platform%/*} GOARCH=$${platform#*/} go build ./...; done
