.PHONY: reference unicode-tables

# docs/operators.md and docs/pipeline.schema.json, from the registry of operators.
reference:
	go run ./core/inside/pipeline/reference
	@$(MAKE) --no-print-directory page # which has the schema in it

unicode-tables: python-peers
	$(PYTHON) core/inside/base/text/generate.py
