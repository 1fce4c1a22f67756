package host

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/json"
)

// CallOption changes one call of Validate or Transform.
type CallOption struct {
	key     string
	value   json.Value
	kept    *[]int32
	context *Batch
}

// Outputs asks for some outputs, features or inputs by name. Only what they need is read and computed.
func Outputs(names ...string) CallOption { return CallOption{key: "outputs", value: json.Of(names)} }

// SkipInvalid leaves out the rows that break a rule, and sets *kept, if kept is not nil, to the indexes of the others.
func SkipInvalid(kept *[]int32) CallOption {
	if kept == nil {
		kept = new([]int32)
	}
	return CallOption{key: "skipInvalid", value: json.Of(true), kept: kept}
}

// AllowMissing lets missing numbers reach the outputs, as NaN or null.
func AllowMissing() CallOption { return CallOption{key: "allowMissing", value: json.Of(true)} }

// AllowInfinite lets infinities reach the outputs.
func AllowInfinite() CallOption { return CallOption{key: "allowInfinite", value: json.Of(true)} }

// Supplied names features that the batch holds already computed.
func Supplied(names ...string) CallOption { return CallOption{key: "supplied", value: json.Of(names)} }

// Warnings makes [Pipeline.TransformBatch] also check the rules that are warnings, and list them in [Features.Report].
func Warnings() CallOption { return CallOption{key: "warnings", value: json.Of(true)} }

// WideIDs makes every id an int64. By default an id is an int32 if all of its feature's fit.
func WideIDs() CallOption { return CallOption{key: "wideIds", value: json.Of(true)} }

// Layout asks for an output as "dense", "ragged", "padded", "coo" or "sparse".
// With an empty name it applies to every output that is a list and, if it is "sparse", to every matrix.
func Layout(output, layout string) CallOption {
	return CallOption{key: "layouts", value: json.Members(output, layout)}
}

// Context gives the columns that all rows share, as a batch of one row: a user's
// features, say, where the rows are candidates. What depends on them alone is computed once.
func Context(row Batch) CallOption { return CallOption{key: "context", context: &row} }

var noOptions = json.Members()

// requestOf returns the options as the engine takes them, and the context's row if there is one.
func requestOf(options []CallOption) (request json.Value, context *batch.Chunk, err error) {
	request = noOptions
	for _, option := range options {
		value := option.value
		switch option.key {
		case "context":
			var row oneRow
			if err := row.read(*option.context); err != nil {
				return request, nil, err
			}
			value = json.Of(row.names)
			context = &row.chunk
		case "layouts":
			value = request.Get("layouts")
			for c := option.value.Walk(); c.Next(); {
				value = value.With(c.Key.Text(), c.Value)
			}
		}
		request = request.With(option.key, value)
	}
	return request, context, nil
}

func keptOf(options []CallOption) (kept *[]int32) {
	for _, option := range options {
		if option.kept != nil {
			kept = option.kept
		}
	}
	return kept
}
