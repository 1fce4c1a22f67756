# core/protocol_generated.go, js/src/protocol.ts and docs/abi.md, from the request types of package core.
.PHONY: protocol
protocol:
	go run ./internal/abi .
