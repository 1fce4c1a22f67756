package collect

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/json"
)

// Semantic says what a feature means to a model, and so how it is stored.
type Semantic int

// The semantics.
const (
	Numerical      Semantic = iota // It is stored as a float32.
	Categorical                    // It is stored as a string or an int64.
	CategoricalSet                 // It is stored as a list of strings or of int64.
	Hash                           // It is stored as the FarmHash Fingerprint64 of a string, or of an integer's decimal text.
	Boolean
)

// SemanticNames spells the semantics, in the order of their values.
var SemanticNames = []string{"numerical", "categorical", "categorical_set", "hash", "boolean"}

func (s Semantic) String() string { return SemanticNames[s] }

// inputKinds are the types that each semantic reads. The first is used until the data shows another.
var inputKinds = [...][]string{
	Numerical:      {"float32"},
	Categorical:    {"string", "int64"},
	CategoricalSet: {"string", "int64"},
	Hash:           {"string", "int64", "uint64"},
	Boolean:        {"bool"},
}

// feature is one column of a model, in both splits.
type feature struct {
	name       string
	semantic   Semantic
	definition json.Value // It is the one that was last given.
	input      *spec.Input
	reader     *validate.Reader
	settled    bool // Its type was stated, or a value has shown it.
	direct     bool // A value of its type is stored as it is.
	splits     [2]store
	appendID   int // This is the id of the last append that named it.
}

// nameSize is what a feature counts against the limit before it has any rows.
func (f *feature) nameSize(model string) int { return len(model) + len(f.name) + 8 }

// define reads a semantic, or an object of a semantic and the settings of a pipeline's input.
// The kind is the type to read if neither the definition nor earlier values give one.
func (f *feature) define(definition json.Value, kind string, recorder *validate.Recorder) (err error) {
	defer func() {
		if e, ok := err.(*fault.Error); ok {
			// These are places in a file that the caller never wrote.
			e.Line = 0
			e.Column = 0
		}
	}()
	defer spec.Catch(&err)
	settings := definition
	if definition.Kind() != json.Object {
		settings = json.Members("semantic", definition)
	}
	node := spec.Detached(json.Members("features", json.Members(f.name, settings))).Fields().Values[0].Fields().Values[0]
	word := node.Fields().Get("semantic")
	word.Expect(word.Exists(), `a semantic such as "numerical"`)
	semantic := Semantic(word.Choice(SemanticNames...))
	kinds := inputKinds[semantic]
	stated := settings.Get("type")
	switch {
	case stated.Exists():
		kind = stated.Text()
	case f.settled:
		kind = f.input.Type.Kind.String()
	case kind == "":
		kind = kinds[0]
	}
	wrongList := settings.Get("list").True() && semantic != CategoricalSet
	wrongShape := settings.Get("shape").Exists() && semantic != Numerical
	switch {
	case f.input != nil && semantic != f.semantic:
		node.Fail("the feature was collected as %s, and cannot become %s", f.semantic, semantic)
	case !slices.Contains(kinds, kind):
		node.Fail("the type %s does not fit the semantic %s, which takes %s", stated.Describe(), semantic, kinds)
	case wrongList || wrongShape:
		node.Fail(`the semantic %s takes no such list: "list" is for categorical_set, and "shape" for numerical`, semantic)
	case settings.Get("not_missing").Exists():
		node.Fail(`"not_missing" does not apply: a collected NaN or "" is always missing`)
	}
	settings = settings.With("semantic", json.Value{}).With("type", kind).With("list", semantic == CategoricalSet)
	input, err := parseInput(f.name, settings)
	if err != nil {
		return err
	}
	if f.settled && input.Type != f.input.Type {
		node.Fail("the %s feature was collected as %s, and cannot become %s", semantic, f.input.Type, input.Type)
	}
	f.semantic = semantic
	f.definition = definition
	f.input = input
	fillsGaps := input.Default != nil || input.NullValue != nil
	hasRules := input.Errors.Any || input.Required || input.MissingValues != nil
	f.settled = f.settled || len(kinds) == 1 || stated.Exists() || fillsGaps || input.Coerce
	f.direct = semantic != Hash && !hasRules && !fillsGaps
	f.reader = validate.NewReader(input, validate.Subject{Name: f.name, Order: 1}, recorder, false)
	return nil
}

// parseInput reads settings as the one input of a pipeline, and words an error for the caller's "features".
func parseInput(name string, settings json.Value) (*spec.Input, error) {
	pipeline := json.Members("skewless", spec.Version, "inputs", json.Members(name, settings))
	file, err := spec.Parse(pipeline.String(), limit.Default)
	if e, ok := err.(*fault.Error); ok {
		e.Path = "features" + e.Path[min(len("inputs"), len(e.Path)):]
	}
	if err != nil {
		return nil, err
	}
	return file.Inputs[0], nil
}

// kindOf returns the type that the first value of some cells calls for, or "" if all are missing.
func kindOf(cells *batch.Cells) string {
	for row := range cells.Tags {
		cell := cells.At(row)
		if cell.Tag != batch.List {
			if kind := kindOfCell(cell); kind != "" {
				return kind
			}
			continue
		}
		start, end := cell.Range()
		for i := start; i < end; i++ {
			if kind := kindOfCell(cells.Item(i)); kind != "" {
				return kind
			}
		}
	}
	return ""
}

func kindOfCell(cell batch.Cell) string {
	start, end := cell.Range()
	switch cell.Tag {
	case batch.Absent, batch.Null:
		return ""
	case batch.Float, batch.Single:
		if math.IsNaN(cell.Float()) {
			return ""
		}
		return "int64"
	case batch.Int, batch.Uint, batch.Numeral, batch.Bool:
		return "int64"
	case batch.String, batch.Field:
		if start == end {
			return ""
		}
	}
	return "string"
}

// storedKind is the type of the values that are read back.
func (f *feature) storedKind() column.Kind {
	if f.semantic == Hash {
		return column.Uint64
	}
	return f.input.Type.Kind
}
