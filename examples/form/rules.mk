.PHONY: form-demo test-form example-models

TEST_TARGETS += test-form

form-demo: js
	node examples/form/serve.mjs

test-form: js test-tools
	node --test examples/form/form.test.mjs

# Trains the committed models of the form, the Worker, the service and the preview page again.
example-models: python
	PYTHONPATH=python $(PYTHON) -B examples/train.py
