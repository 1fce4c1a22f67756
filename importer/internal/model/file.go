package model

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// Options say what a model is given, which its file does not.
type Options struct {
	// Features is a pipeline whose matrix the model takes. Without it, each of the model's features is an input.
	Features []byte
	// Sparse says that the model was trained on a sparse matrix.
	Sparse bool
}

// Result is a pipeline that ends in a model, with remarks for the user.
type Result struct {
	Pipeline json.Value
	Notes    []string
}

// lookalikes are files of models that cannot be imported, each with what to do instead.
var lookalikes = []struct {
	start   *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`^binf`), `this is XGBoost's old binary format. Save the model again under a name that ends in ".json" or ".ubj"`},
	{regexp.MustCompile(`^(booster\[0\]:|\s*\[\s*\{\s*"nodeid")`), "this is a dump of XGBoost's trees, which lacks the objective. Use save_model"},
	{regexp.MustCompile(`^\s*\{\s*"name"\s*:\s*"tree"`), "this is LightGBM's dump_model. Use save_model"},
	{regexp.MustCompile(`^CBM1`), "this is a CatBoost model, which cannot be imported. Export it to ONNX, and give it a pipeline's features"},
	{regexp.MustCompile(`(?s)^\x08.\x12.{1,4}(onnx|pytorch|Onnx|kl2onnx)`), "this is an ONNX model, which cannot be imported. Run it beside a pipeline, or convert the model that it came from"},
}

// Recognize reports whether a file holds a trained model.
func Recognize(data []byte) bool {
	return isXGBoost(data) || isLightGBM(data) || lookalike(data) != nil
}

func lookalike(data []byte) error {
	for _, other := range lookalikes {
		if other.start.Match(data[:min(len(data), 256)]) {
			return errors.New(other.message)
		}
	}
	return nil
}

// Import reads XGBoost's JSON or UBJSON, or LightGBM's text.
func Import(data []byte, options Options) (*Result, error) {
	err := lookalike(data)
	if err != nil {
		return nil, err
	}
	var e *estimator
	if isLightGBM(data) {
		e, err = readLightGBM(string(data), nil)
	} else {
		e, err = readXGBoost(bytes.TrimPrefix(data, []byte("\ufeff")), 0)
	}
	if err != nil {
		return nil, err
	}
	if e.lacks != nil {
		return nil, e.lacks
	}
	if options.Features != nil {
		return e.after(options)
	}
	if e.width > mostInputs {
		return nil, fmt.Errorf("the model has %d features, which are too many to be inputs. Give it a pipeline with --features", e.width)
	}
	return e.alone(options, e.declare)
}

// ImportFolder reads the boosted trees of YDF or TF-DF.
func ImportFolder(files fs.FS, options Options) (*Result, error) {
	e, y, err := readYDF(files)
	if err != nil {
		return nil, err
	}
	if options.Features == nil {
		return e.alone(options, y.declare)
	}
	for i, column := range y.inputs {
		if column.integer(columnType) == ydfCategorical {
			return nil, fmt.Errorf("the model reads the categories of %s itself, so it cannot follow a matrix of numbers. Leave out --features", e.nameOf(i))
		}
	}
	return e.after(options)
}

// mostInputs is the default limit on a pipeline's inputs.
const mostInputs = 100_000

// alone returns a pipeline that has only the model, and the inputs that declare adds.
func (e *estimator) alone(options Options, declare func(*draft.Draft) []sklearn.Block) (*Result, error) {
	if e.names == nil {
		for i := range e.width {
			e.names = append(e.names, "f"+strconv.Itoa(i))
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(e.names)))) != len(e.names) || slices.Contains(e.names, "") || e.width == 0 {
		return nil, damaged("its features do not each have a name of their own")
	}
	d := draft.New()
	d.Reserve(e.names...)
	b := builder{Matrix: sklearn.MatrixOf(d, declare(d)...), place: "the model"}
	b.output(b.add(e, options.Sparse))
	pipeline, err := d.Pipeline()
	return &Result{Pipeline: pipeline, Notes: d.Notes}, err
}

// declare adds an input for each feature: a number, unless the file shows it to be something else.
func (e *estimator) declare(d *draft.Draft) []sklearn.Block {
	blocks := make([]sklearn.Block, e.width)
	for i, name := range e.names {
		kind := "float64"
		categories, isCategorical := e.categories[i]
		if isCategorical {
			kind = kindOf(categories)
		} else if e.flags[i] {
			kind = "bool"
		}
		hasEmpty := slices.ContainsFunc(categories, func(v json.Value) bool { return v.String() == `""` })
		input := d.Input(name, draft.Type{Kind: kind}, "not_missing", json.If(hasEmpty, []string{"empty"}))
		blocks[i] = sklearn.Block{Feature: input, Kind: kind, Width: 1}
	}
	return blocks
}

var (
	madeUpName = regexp.MustCompile(`^(f|x|Column_)?\d+$`)
	// Libraries forbid or replace some signs in names, each in its own way.
	signs = regexp.MustCompile(`[\s_\[\]<>{}":,=]+`)
)

// checkNames compares the model's names for its features with those of a matrix's slots.
func (e *estimator) checkNames(output string, slots []string) error {
	if len(slots) != len(e.names) || !slices.ContainsFunc(e.names, func(name string) bool { return !madeUpName.MatchString(name) }) {
		return nil
	}
	plain := func(name string) string { return strings.Trim(signs.ReplaceAllString(name, "_"), "_") }
	for i, name := range e.names {
		if plain(name) != plain(slots[i]) {
			return fmt.Errorf(`the model's feature %d is %q, but slot %d of %q is %q. If they are the same, give that output the model's names as its "slots"`,
				i, name, i, output, slots[i])
		}
	}
	return nil
}
