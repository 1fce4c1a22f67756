// Package battery is one set of property tests, run on every example of every registered operator.
// A new operator is covered by its registry line and its file in core/internal/pipeline/op/examples.
package battery
