package host

import "github.com/skewless/skewless/core"

// What a pipeline says of itself. Package core declares these, and documents their fields.
type (
	// Description is what a pipeline takes and gives.
	Description = core.Description
	// NodeInfo describes an input, a feature or an output.
	NodeInfo = core.NodeInfo
	// Plan says what a call would do with each input and feature.
	Plan = core.Plan
	// PlanNode is an input or a feature in a [Plan].
	PlanNode = core.PlanNode
	// Verification says what was compared with a pipeline's source.
	Verification = core.Verification
)

// The options and the results of training.
type (
	// InferOptions settle what the data cannot.
	InferOptions = core.InferOptions
	// Draft is an inferred spec, with the reasons for it.
	Draft = core.Draft
	// Choice says what was made of a column, and why.
	Choice = core.Choice
	// Note is something about a column or a feature that deserves a look.
	Note = core.Note
	// FitOptions say how to fit.
	FitOptions = core.FitOptions
	// Fitted is a pipeline whose parameters have been learned.
	Fitted = core.Fitted
)

// The figures of statistics.
type (
	// Summary describes a dataset.
	Summary = core.Summary
	// ColumnSummary describes a column.
	ColumnSummary = core.ColumnSummary
	// ValueCount says how often a value occurs.
	ValueCount = core.ValueCount
	// Distribution describes the finite values of some numbers.
	Distribution = core.Distribution
	// Histogram counts the values from each edge up to, but not including, the next.
	Histogram = core.Histogram
	// Drift says how a dataset differs from a baseline.
	Drift = core.Drift
	// ColumnDrift holds a column's checks, and the figures of the one that matters most.
	ColumnDrift = core.ColumnDrift
	// DriftMeasure is a distance between two samples, from 0 to 1, and its verdict.
	DriftMeasure = core.DriftMeasure
	// DriftCheck compares one aspect of a column.
	DriftCheck = core.DriftCheck
	// DriftBin counts a category, or the numbers from Low up to High, in both samples.
	DriftBin = core.DriftBin
)
