// Package op has the operators, one to a file: parameters, type rule, kernel, and how it is fitted.
package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/json"
)

// Def defines an operator. The reference page and the JSON Schema are generated from it.
type Def struct {
	Name   string
	Doc    string
	Many   bool // Many says that it takes "inputs" rather than "input".
	Params []Param

	// OneOrMany says that it takes "input" or "inputs", and that "input" may be a list too.
	OneOrMany bool

	// TrainingReferences says that the op can do without what its Reference parameters name. If one of
	// them needs a training input that a batch lacks, the kernel is given none of them.
	TrainingReferences bool

	// Inputs, if set, finds the names of the inputs in the parameters, as an expression has them.
	Inputs func(b *Builder) []string
	// Build checks the parameters and the inputs' types, and returns the kernel.
	// It is called only when the op and all that feeds it are fitted.
	Build func(b *Builder) Op

	// Fit is nil if the op learns nothing. It is an interface, and not a function, so that
	// the linker drops it from a program that does not fit.
	Fit       Fitter
	FitParams []Param // FitParams are the keys of "fit".
}

// Param describes a parameter. Its type is checked before the op is built.
type Param struct {
	Name     string
	Type     ParamType
	Doc      string
	Choices  []string // Choices are the words that a Choice may be.
	Default  string   // Default is JSON, or is empty if there is none.
	Required bool
	Learned  bool // Learned says that a fit fills it in.

	// OnlyToFit says that what a Reference names is no operand once the feature is fitted.
	OnlyToFit bool
}

// ParamType is the JSON type of a parameter.
type ParamType uint8

// The types of parameter.
const (
	Any       ParamType = iota
	Number              // It may also be "Infinity" or "-Infinity".
	PerSlot             // It is a Number, or one for each slot of a vector. [Builder.PerSlot] reads it.
	Integer             // It may also be a decimal string.
	Flag                // It is true or false.
	Text                // It is a string.
	Choice              // It is one of the parameter's Choices.
	List                // It is an array.
	Table               // It is what [spec.Node.Table] reads.
	Reference           // It names an input or a feature, or is a list of such names and nulls. [Builder.References] reads it.
)

// Op is an operator bound to its parameters and input types. It is immutable, and is shared
// by every goroutine that runs the pipeline. Exactly one kind of kernel is set.
type Op struct {
	Type column.Type

	// Run computes a chunk.
	Run func(c *Call)
	// Map32 and Map64 compute each float of the one input, whose type is the result's, by itself.
	Map32 func(dst, src []float32)
	Map64 func(dst, src []float64)
	// Joins says that the result is the inputs side by side, which an output writes straight into place.
	Joins bool
	// ReadsParts says that Run takes its one input either whole or, if that Joins, as the parts in their
	// own types. The matrix then need not be built.
	ReadsParts bool

	// Elementwise says that Run, like a Map, computes each value of its one input by itself, rejects
	// nothing and keeps no state, so one call may do the work of many columns.
	Elementwise bool
	// ID, if set, gives what Run would for row i of a scalar. With it, one call can do
	// the work of many columns whose parameters differ.
	ID func(c *Call, i int) int64
	// Scatters says that all that Run does is take the one input's ids, one to a row, as the slots of a Sparse result.
	Scatters bool
	// Label names an id or a slot, as a vocabulary's token does. It may be nil.
	Label func(i int64) string
	// NamesSlots says that Label gives the whole name of a slot, which needs no feature's name before it.
	NamesSlots bool
	// Categorical says that the result's floats stand for categories, as a one-hot vector's do.
	Categorical bool
}

// Fitter makes the learner of an op that has learned parameters.
type Fitter interface {
	// NewLearner reads the options under "fit" and checks the inputs' types.
	NewLearner(b *Builder) Learner
}

// Learner gathers what an op needs from the training data. Its state can be merged, and
// what it learns does not depend on how rows were split.
type Learner interface {
	// Add takes a chunk of the op's inputs, in their own kinds and never Sparse.
	Add(in []*column.Column)
	AppendState(dst []byte) []byte
	MergeState(state []byte) error
	// Learn returns an object of learned parameters, and perhaps a note for the user. Parameters
	// that the pipeline already has are kept. An error is worded to follow the feature's name.
	Learn() (params json.Value, note string, err error)
}
