package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// features is a fitted pipeline that a model is to follow.
type features struct {
	file   json.Value
	loaded *core.Pipeline
	// output names the matrix, and from is its feature.
	output, from string
	typ          core.ValueType
}

// readFeatures finds a pipeline's matrix: the output "x", or else "all_features", or else its only output.
func readFeatures(text []byte) (*features, error) {
	loaded, err := core.Load(text, core.Limits{SpecBytes: math.MaxInt32})
	if err != nil {
		return nil, fmt.Errorf("in the features: %s", err.Error())
	}
	if unfitted := loaded.Unfitted(); len(unfitted) > 0 {
		return nil, fmt.Errorf(`the feature %q has not been fitted. Run "skewless fit" first`, unfitted[0])
	}
	f := &features{loaded: loaded}
	f.file, _ = json.Parse(string(text)) // It has just been loaded.

	from := map[string]string{}
	for _, output := range f.file.Get("outputs").Items() {
		f.output = output.Text() + output.Get("name").Text()
		from[f.output] = f.output
		if output.Get("from").Exists() {
			from[f.output] = output.Get("from").Text()
		}
	}
	switch {
	case from["x"] != "":
		f.output = "x"
	case from["all_features"] != "":
		f.output = "all_features"
	case len(from) != 1:
		return nil, errors.New(`the features have no output "x"`)
	}
	f.from = from[f.output]
	f.typ, _ = loaded.TypeOf(f.from)
	if f.typ.List || f.typ.Name == "string" {
		return nil, fmt.Errorf("the output %q of the features is not a matrix of numbers", f.output)
	}
	return f, nil
}

// followedBy returns the pipeline with the features and the outputs that add gives it.
func (f *features) followedBy(add func(sklearn.Matrix)) (*Result, error) {
	d := draft.New()
	for _, section := range []string{"inputs", "features", "tables"} {
		for c := f.file.Get(section).Walk(); c.Next(); {
			d.Reserve(c.Key.Text())
		}
	}
	d.Reserve(f.loaded.Columns()...)
	add(sklearn.MatrixOf(d, sklearn.Block{Feature: f.from, Kind: f.typ.Name, Width: f.typ.Width, IsVector: !f.typ.Scalar}))
	added, err := d.Pipeline()
	if err != nil {
		return nil, err
	}
	// The sample, if there is one, is of the outputs that the model's replace.
	pipeline := f.file.With("sample", json.Value{}).With("outputs", added.Get("outputs"))
	for _, section := range []string{"features", "tables"} {
		var members json.Builder
		for _, object := range []json.Value{f.file.Get(section), added.Get(section)} {
			for c := object.Walk(); c.Next(); {
				members.Add(c.Key.Text(), c.Value)
			}
		}
		joined := members.Object()
		pipeline = pipeline.With(section, json.If(joined.Len() > 0, joined))
	}
	return &Result{Pipeline: pipeline, Notes: d.Notes}, nil
}

// after returns the pipeline of the options' features, followed by the estimator.
func (e *estimator) after(options Options) (*Result, error) {
	f, err := readFeatures(options.Features)
	if err != nil {
		return nil, err
	}
	if f.typ.Width != e.width {
		return nil, fmt.Errorf("the model takes %d features, but the output %q has %d slots", e.width, f.output, f.typ.Width)
	}
	if err := e.checkNames(f.output, f.loaded.Slots(f.output)); err != nil {
		return nil, err
	}
	if !options.Sparse && e.forest.sparseParams != nil && e.splitsOnPresence(f.oneHotSlots()) {
		options.Sparse = true
		e.notes = append(e.notes, "the model's splits show that it was trained on a sparse matrix, so a zero is missing, as with --sparse")
	}
	return f.followedBy(func(matrix sklearn.Matrix) {
		b := builder{Matrix: matrix, place: "the model"}
		b.output(b.add(e, options.Sparse))
	})
}

// oneHotSlots marks the slots of the matrix that can only be 0 or 1.
func (f *features) oneHotSlots() []bool {
	definitions := f.file.Get("features")
	var marks []bool
	for _, part := range definitions.Get(f.from).Get("inputs").Texts() {
		definition := definitions.Get(part)
		isOneHot := definition.Get("op").Text() == "one_hot" && !definition.Get("weights").Exists() && !definition.Get("counts").True()
		typ, _ := f.loaded.TypeOf(part)
		marks = append(marks, slices.Repeat([]bool{isOneHot}, typ.Width)...)
	}
	if definitions.Get(f.from).Get("op").Text() != "concat" {
		return nil
	}
	return marks
}

// splitsOnPresence reports whether a split sends 0 and 1 the same way on a one-hot slot. It could only have parted ones from gaps.
func (e *estimator) splitsOnPresence(isOneHot []bool) bool {
	for _, t := range e.forest.trees {
		for _, n := range t.nodes {
			if n.values == nil && !n.isSet && n.slot >= 0 && n.slot < len(isOneHot) && isOneHot[n.slot] && (n.threshold > 1 || n.threshold <= 0) {
				return true
			}
		}
	}
	return false
}
