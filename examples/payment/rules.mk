.PHONY: payment

test-web: python-peers

payment: cli python-peers
	@mkdir -p build/payment
	cd build/payment && PATH='$(CURDIR)/bin':"$$PATH" PYTHON='$(PYTHON)' '$(CURDIR)/examples/payment/build.sh'
	go run ./examples/payment build/payment/pipeline.json <build/payment/request.json >build/payment/fraud.json
	@echo "The predictions are in build/payment/fraud.json."
