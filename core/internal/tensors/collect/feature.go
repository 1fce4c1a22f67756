package collect

import (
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
	Numerical      Semantic = iota // float32
	Categorical                    // a string or an int64
	CategoricalSet                 // a list of either
	Hash                           // the FarmHash Fingerprint64 of a string, or of an integer's decimal text
	Boolean
)

// SemanticNames spells the semantics, in the order of their values.
var SemanticNames = []string{"numerical", "categorical", "categorical_set", "hash", "boolean"}

func (s Semantic) String() string { return SemanticNames[s] }

// inputKinds are the types that each semantic reads. The first is used until the data shows another.
var inputKinds = [...][]string{
	{"float32"}, {"string", "int64"}, {"string", "int64"}, {"string", "int64", "uint64"}, {"bool"},
}

// feature is one column of a model, in both splits.
type feature struct {
	name       string
	semantic   Semantic
	definition json.Value // as it was last given
	input      *spec.Input
	reader     *validate.Reader
	settled    bool // its type was stated, or a value has shown it
	direct     bool // a value of its type is stored as it is
	splits     [2]store
	appendID   int // of the last append that named it
}

func (f *feature) nameSize(model string) int { return len(model) + len(f.name) + 8 }

// define reads a semantic, or an object of a semantic and the settings of a pipeline's input.
// The kind is the type to read if neither the definition nor earlier values give one.
func (f *feature) define(definition json.Value, kind string, recorder *validate.Recorder) (err error) {
	defer func() {
		if e, ok := err.(*fault.Error); ok {
			e.Line = 0
			e.Column = 0 // they are places in a file that the caller never wrote
		}
	}()
	defer spec.Catch(&err)
	settings := definition
	if definition.Kind() != json.Object {
		settings = json.Members("semantic", definition)
	}
	node := spec.Node{Value: json.Members(f.name, settings), Path: "features"}.Fields().Values[0]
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
	fits := false
	for _, allowed := range kinds {
		fits = fits || allowed == kind
	}
	switch {
	case f.input != nil && semantic != f.semantic:
		node.Fail("the feature was collected as %s, and cannot become %s", f.semantic, semantic)
	case !fits:
		node.Fail("the type %s does not fit the semantic %s, which takes %s", stated.Describe(), semantic, kinds)
	case settings.Get("list").True() && semantic != CategoricalSet || settings.Get("shape").Exists() && semantic != Numerical:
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
	f.settled = f.settled || len(kinds) == 1 || stated.Exists() || input.Default != nil || input.NullValue != nil || input.Coerce
	f.direct = semantic != Hash && !input.Errors.Any && !input.Required && input.Default == nil && input.NullValue == nil && input.MissingValues == nil
	f.reader = validate.NewReader(input, validate.Subject{Name: f.name, Order: 1}, recorder, false)
	return nil
}

func parseInput(name string, settings json.Value) (*spec.Input, error) {
	file, err := spec.Parse(json.Members("skewless", spec.Version, "inputs", json.Members(name, settings)).String(), limit.Default)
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
		for i, end := cell.Range(); i < end; i++ {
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
		if cell.Float() != cell.Float() {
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
