.PHONY: page build/page.zip demo test-page test-web test-page-firefox bench-web

cli: page

build/page.zip: node_modules/.installed
	@mkdir -p build
	node web/demo/build.mjs $@

# The bundle is committed, like the module, so that Go alone builds a whole command.
page: build/page.zip
	@cmp -s $< web/demo/page.zip || cp $< web/demo/page.zip

demo: cli
	bin/skewless preview

js/ecosystem/node_modules/.installed: js/ecosystem/package-lock.json
	cd js/ecosystem && npm ci --no-audit --no-fund
	@touch $@

# This is checked with the module, before any suite, because building the command replaces a stale page.
test-module: test-page
test-page: build/page.zip
	@cmp -s $< web/demo/page.zip || { echo 'FAIL: web/demo/page.zip is stale: run "make page" and commit it'; exit 1; }

test-web: js cli test-tools js/ecosystem/node_modules/.installed
	node --test --test-concurrency=2 web/demo/test/*.test.js js/ecosystem/*.test.js

test-page-firefox: js cli test-tools js/ecosystem/node_modules/.installed
	BROWSER=firefox node --test --test-concurrency=1 web/demo/test/*.test.js

bench-web: js cli test-tools js/ecosystem/node_modules/.installed
	node web/demo/test/bench.js
	node js/ecosystem/bench.js
