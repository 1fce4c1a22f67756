// Package importer turns another tool's fitted preprocessing, or its schema, into a pipeline file that gives the
// same results. It reads plain descriptions and never runs their code.
package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/pipeline/graph"
	"github.com/skewless/skewless/core/inside/pipeline/verify"
	"github.com/skewless/skewless/importer/internal/columns"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/importer/internal/keras"
	"github.com/skewless/skewless/importer/internal/schema"
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// Options give what a source's file leaves out.
type Options struct {
	// Weights is the contents of a weights file, for feature columns with embeddings or a linear model.
	Weights []byte
	// Feed says how TensorFlow was given its rows: "example" (the default), "sparse" or "dense".
	Feed string
	// Types are the types of inputs, as "n=int64", "v=float32[3]" or "tags=string[]".
	Types []string
	// Dir is the directory that vocabulary files are named relative to.
	Dir string
	// KeepSample leaves the source's sample in the pipeline. It is checked in any case, but it is users' data.
	KeepSample bool
}

// Result is an imported pipeline.
type Result struct {
	Pipeline []byte   // the pipeline file
	Notes    []string // remarks for the user
}

// Refusal is the error that lists everything an import cannot reproduce.
type Refusal = draft.Refusal

// Problem is an entry of a [Refusal].
type Problem = draft.Problem

// File imports a file. Its vocabulary files are found beside it, unless the options name a directory.
func File(path string, options Options) (*Result, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if options.Dir == "" {
		options.Dir = filepath.Dir(path)
	}
	result, err := Import(data, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

const useExporter = "Describe the fitted object with the Python exporter, and import the file that it writes"

// Import recognises a source by its contents: serialized TensorFlow feature columns, the description of Keras or
// scikit-learn preprocessing, a .keras model, a TFX schema, a YDF data spec or the text of a tensor_forest one.
func Import(data []byte, options Options) (*Result, error) {
	text := bytes.TrimLeft(bytes.TrimPrefix(data, []byte("\ufeff")), " \t\r\n")
	switch {
	case bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("[")):
		source, err := json.Parse(string(bytes.TrimPrefix(data, []byte("\ufeff"))))
		if err != nil && !schema.Recognize(data) { // a binary data spec can start as JSON does
			return nil, err
		}
		if err == nil {
			return importDescription(draft.New(), source, options)
		}
	case keras.IsArchive(data):
		d := draft.New()
		source, err := keras.Describe(d, data)
		if err != nil {
			return nil, err
		}
		return importDescription(d, source, options)
	case len(data) > 1 && data[0] == 0x80 && data[1] <= 5:
		return nil, errors.New("this is a pickle, which is never loaded as it can run any code. " + useExporter)
	case !schema.Recognize(data):
		return nil, errors.New("this is not a form that can be imported. " + useExporter)
	}
	pipeline, notes, err := schema.Import(data)
	if err != nil {
		return nil, err
	}
	return &Result{Pipeline: pipeline, Notes: notes}, nil
}

func importDescription(d *draft.Draft, source json.Value, options Options) (*Result, error) {
	if err := setTypes(d, source.Get("types"), options.Types); err != nil {
		return nil, err
	}
	switch class := source.Get("class").Text(); {
	case source.Get("skewless").Exists() && class == "":
		return nil, errors.New("this is already a pipeline")
	case source.Kind() == json.Array || class == "FeatureColumns":
		if err := importColumns(d, source, options); err != nil {
			return nil, err
		}
	case len(options.Weights) > 0 || options.Feed != "":
		return nil, errors.New("weights and a feed apply only to feature columns")
	case class == "":
		return nil, errors.New("this JSON is neither a list of feature columns nor a fitted object with a \"class\". " + useExporter)
	case class == "Functional" || class == "FeatureSpace":
		keras.Import(d, source)
	default:
		sklearn.Import(d, source)
	}
	pipeline, err := d.Pipeline()
	if err != nil {
		return nil, err
	}
	notes := append(d.Notes, unreadKeys(pipeline.Get("inputs"), options.Types)...)
	return finish(pipeline, source.Get("sample"), notes, options.KeepSample)
}

// unreadKeys notes the typed keys that no input has: columns that the source drops, or else misspellings.
func unreadKeys(inputs json.Value, types []string) (notes []string) {
	var keys []string
	for c := inputs.Walk(); c.Next(); {
		keys = append(keys, cmp.Or(c.Value.Get("column").Text(), c.Key.Text()))
	}
	for _, entry := range types {
		if key := entry[:strings.LastIndex(entry, "=")]; !slices.Contains(keys, key) {
			notes = append(notes, strings.TrimSpace(fmt.Sprintf("a type is given for %q, which is not read. %s", key, fault.Suggest(key, keys))))
		}
	}
	return notes
}

// finish proves that a pipeline loads, and that it gives the outputs of its source's sample.
func finish(pipeline, sample json.Value, notes []string, keepSample bool) (*Result, error) {
	limits := limit.Default
	limits.SpecBytes = math.MaxInt32
	withSample := pipeline.With("sample", sample)
	loaded, err := graph.Load(withSample.String(), limits)
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		failure.Line = 0
		failure.Column = 0 // of a file that nobody will see
		return nil, fmt.Errorf("this gives a pipeline that does not load: %w", err)
	} else if err != nil {
		return nil, err
	}
	if sample.Exists() {
		checked, err := verify.Run(loaded)
		if err != nil {
			return nil, err
		}
		notes = append(notes, fmt.Sprintf("the sample agrees with its source (rows: %s, cells: %s)", checked.Get("rows"), checked.Get("cells")))
	}
	if keepSample && !sample.Exists() {
		return nil, errors.New("there is no sample to keep. Give the exporter one")
	} else if keepSample {
		pipeline = withSample
	}
	text := json.Indent(pipeline)
	if len(text) > limit.Default.SpecBytes {
		notes = append(notes, fmt.Sprintf("the pipeline has %d bytes: raise the limit specBytes to load it", len(text)))
	}
	return &Result{Pipeline: []byte(text), Notes: notes}, nil
}

func importColumns(d *draft.Draft, file json.Value, options Options) (err error) {
	source := columns.Source{Columns: file, Weights: file.Get("weights"), Feed: cmp.Or(options.Feed, file.Get("feed").Text(), "example"), Dir: options.Dir}
	if file.Kind() == json.Object {
		source.Columns = file.Get("columns")
	}
	if !slices.Contains(columns.Feeds, source.Feed) {
		return fmt.Errorf("the feed is %q, expected one of %s", source.Feed, strings.Join(columns.Feeds, ", "))
	}
	if options.Weights != nil {
		source.Weights, err = json.Parse(string(options.Weights))
		if err != nil {
			return fmt.Errorf("in the weights: %w", err)
		}
		if !source.Weights.Get("embeddings").Exists() && !source.Weights.Get("linear").Exists() {
			return errors.New(`the weights have neither "embeddings" nor "linear"`)
		}
	}
	columns.Import(d, source)
	return nil
}

// setTypes takes the types that the exporter recorded, then those of the options, which win.
func setTypes(d *draft.Draft, recorded json.Value, given []string) error {
	var all []string
	for c := recorded.Walk(); c.Next(); {
		all = append(all, c.Key.Text()+"="+c.Value.Text())
	}
	for _, entry := range append(all, given...) {
		at := strings.LastIndex(entry, "=")
		if at < 0 {
			return fmt.Errorf("the type %q is not of the form KEY=TYPE", entry)
		}
		t, err := draft.ParseType(entry[at+1:])
		if err != nil {
			return err
		}
		d.SetType(entry[:at], t)
	}
	return nil
}
