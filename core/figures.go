package core

// Summary describes a dataset.
type Summary struct {
	Version       int             `json:"skewless_statistics"` // The format of saved statistics.
	Rows          int64           `json:"rows"`
	MalformedRows int64           `json:"malformedRows"` // Rows that could not be split into cells, and are not counted as rows.
	Columns       []ColumnSummary `json:"columns"`
}

// SavedStatistics is a summary, and the state that merging and drift read.
type SavedStatistics struct {
	Summary
	State string `json:"state,omitzero"`
}

// ColumnSummary describes a column. The figures of a list are those of its items.
type ColumnSummary struct {
	Name          string   `json:"name"`
	Type          string   `json:"type" values:"number time bool text other empty"`
	Count         int64    `json:"count"`   // The values that are not missing.
	Missing       int64    `json:"missing"` // The rows without a value.
	MissingTokens []string `json:"missingTokens,omitzero"`
	Distinct      int64    `json:"distinct"`
	Exact         bool     `json:"exact"` // The counts of distinct and of frequent values are exact.

	Numbers  *Distribution `json:"numbers,omitzero"` // The numbers, or the times in microseconds since 1970.
	Lengths  *Distribution `json:"lengths,omitzero"` // The lengths of text, in characters.
	Items    *Distribution `json:"items,omitzero"`   // The lengths of lists.
	Frequent []ValueCount  `json:"frequent"`
}

// ValueCount says how often a value occurs.
type ValueCount struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// Distribution describes the finite values of some numbers.
type Distribution struct {
	Min      float64 `json:"min"`
	Max      float64 `json:"max"`
	Mean     float64 `json:"mean"`
	Std      float64 `json:"std"` // The standard deviation of the population.
	Infinite int64   `json:"infinite"`

	Quantiles     map[string]float64 `json:"quantiles"`     // The keys are p1, p5, p25, p50, p75, p95 and p99.
	RelativeError float64            `json:"relativeError"` // The most by which a quantile is off, or 0 if they are exact.
	Histogram     Histogram          `json:"histogram"`
}

// Histogram counts the values from each edge up to, but not including, the next.
type Histogram struct {
	Edges  []float64 `json:"edges"`
	Counts []int64   `json:"counts"`
}

// Drift says how a dataset differs from a baseline.
type Drift struct {
	OK           bool          `json:"ok"`
	Drifted      []string      `json:"drifted"` // The names of the columns that drifted.
	Added        []string      `json:"added"`   // Columns that the baseline lacks, which are no drift.
	BaselineRows int64         `json:"baselineRows"`
	CurrentRows  int64         `json:"currentRows"`
	Columns      []ColumnDrift `json:"columns"`
}

// ColumnDrift holds a column's checks, and the figures of the one that matters most.
type ColumnDrift struct {
	Name string `json:"name"`
	DriftMeasure
	// Undecided says that it has not drifted, but has too few values to tell even a large drift from chance.
	Undecided bool         `json:"undecided"`
	Checks    []DriftCheck `json:"checks"`
}

// DriftMeasure is a distance between two samples, from 0 to 1, and its verdict.
type DriftMeasure struct {
	Drifted   bool    `json:"drifted"`
	Aspect    string  `json:"aspect" values:"values tail missing type lengths items share"`
	Measure   string  `json:"measure" values:"kolmogorov-smirnov total-variation"`
	Distance  float64 `json:"distance"`
	Threshold float64 `json:"threshold"`
}

// DriftCheck compares one aspect of a column.
type DriftCheck struct {
	DriftMeasure
	Bins []DriftBin `json:"bins"`
}

// DriftBin counts a category, or the numbers from Low up to High, in both samples.
type DriftBin struct {
	Label    string   `json:"label"`
	Low      *float64 `json:"low,omitzero"`
	High     *float64 `json:"high,omitzero"`
	Baseline int64    `json:"baseline"`
	Current  int64    `json:"current"`
}

// InferOptions settle what the data cannot.
type InferOptions struct {
	Label     string `json:"label,omitzero"`                      // The column to predict, if there is one.
	DateOrder string `json:"dateOrder,omitzero" values:"dmy mdy"` // How to read dates that can be read both ways.
	Decimal   string `json:"decimal,omitzero" values:". ,"`       // The decimal mark of numbers that can be read both ways.
}

// Draft is an inferred spec, with the reasons for it.
type Draft struct {
	Spec    []byte   `json:"-"` // A pipeline file, not yet fitted.
	Columns []Choice `json:"columns"`
	Notes   []Note   `json:"notes"`
}

// Choice says what was made of a column, and why.
type Choice struct {
	Name string `json:"name"`
	Type string `json:"type"` // The type of its input, or "" if it has none.
	Role string `json:"role"` // What it was taken for, such as number, category, date, id or label.
	Why  string `json:"why"`
	Use  string `json:"use"`
}

// Note is something about a column or a feature that deserves a look.
type Note struct {
	Name    string `json:"name"`
	Message string `json:"message"`
}
