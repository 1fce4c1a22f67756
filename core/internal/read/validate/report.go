// Package validate reads a batch's columns as a pipeline's inputs, and reports what breaks their rules.
package validate

import "github.com/skewless/skewless/core/batch"

type (
	// Report says which rules a batch broke.
	Report = batch.Report
	// Violation is one rule that one column broke.
	Violation = batch.Violation
	// Example is a [batch.Example] that is being filled in.
	Example batch.Example
)
