.PHONY: test-frameworks

# Wrangler and Rollup need a newer Node than the package does.
NEW_NODE := $(CACHE)/node-24/bin

$(NEW_NODE)/node:
	micromamba create -q -y -p $(NEW_NODE:/bin=) -c conda-forge nodejs=24

js/frameworks/node_modules/.installed: js/frameworks/package-lock.json | $(NEW_NODE)/node
	cd js/frameworks && PATH="$(NEW_NODE):$$PATH" npm ci --no-audit --no-fund
	@touch $@

# Next.js, Rollup and Wrangler. They are a large download and take minutes, so this is not a part of "make test".
test-frameworks: js test-tools js/ecosystem/node_modules/.installed js/frameworks/node_modules/.installed
	PATH="$(NEW_NODE):$$PATH" node --test js/frameworks/frameworks.test.js
