package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/read/decode"
)

// The types that the core shares with its insides.
type (
	// Limits are the sizes past which work is refused. A zero field keeps its default.
	Limits = batch.Limits
	// TextOptions say how to read text.
	TextOptions = decode.Options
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
