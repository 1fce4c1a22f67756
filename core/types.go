package core

import (
	"github.com/skewless/skewless/core/batch"
)

// These are declared in package batch, since the core's insides use them too.
type (
	// Limits are the sizes past which work is refused. A zero field keeps its default.
	Limits = batch.Limits
	// TextOptions say how to read text.
	TextOptions = batch.TextOptions
	// Report says which rules a batch broke.
	Report = batch.Report
	// Violation is one rule that one column broke.
	Violation = batch.Violation
	// Example is one place where a rule was broken.
	Example = batch.Example
	// RawJSON is the text of any JSON value.
	RawJSON = batch.RawJSON
)

// RuleColumn is the [Violation.Rule] of a column that the batch lacks.
const RuleColumn = batch.RuleColumn
