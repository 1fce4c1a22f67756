.PHONY: reference unicode-tables

# docs/operators.md and docs/pipeline.schema.json, from the registry of operators.
reference:
	go run ./core/internal/pipeline/reference
	@$(MAKE) --no-print-directory page # which has the schema in it

unicode-tables: python-peers
	$(PYTHON) core/internal/base/text/generate.py
