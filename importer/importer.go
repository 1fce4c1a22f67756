// Package importer turns another tool's fitted preprocessing, its trained model or its schema into a pipeline file that gives the
// same results. It reads plain descriptions and never runs their code.
package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/importer/internal/keras"
	"github.com/skewless/skewless/importer/internal/model"
	"github.com/skewless/skewless/importer/internal/schema"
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
	// Features is a fitted pipeline, whose output "x" a model file takes. Without it, the model's features are the inputs.
	Features []byte
	// Sparse says that an XGBoost model was trained on a sparse matrix, so that a zero is missing.
	Sparse bool
}

// Result is an imported pipeline.
type Result struct {
	Pipeline []byte   // Pipeline is the pipeline file.
	Notes    []string // Notes are remarks for the user.
}

// Refusal is the error that lists everything an import cannot reproduce.
type Refusal = draft.Refusal

// Problem is an entry of a [Refusal].
type Problem = draft.Problem

// File imports a file, or the folder of a YDF or TF-DF model. A file's vocabulary files are found beside it, unless the options name a directory.
func File(path string, options Options) (*Result, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	var result *Result
	if info.IsDir() {
		result, err = importFolder(os.DirFS(path), options)
	} else {
		data, unreadable := os.ReadFile(path)
		if unreadable != nil {
			return nil, unreadable
		}
		options.Dir = cmp.Or(options.Dir, filepath.Dir(path))
		result, err = Import(data, options)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

const useExporter = "Describe the fitted object with the Python exporter, and import the file that it writes"

// Import recognises a source by its contents: serialized TensorFlow feature columns, the description of Keras or
// scikit-learn preprocessing, a .keras model, a model of XGBoost or LightGBM, a TFX schema, a YDF data spec or the
// text of a tensor_forest one.
func Import(data []byte, options Options) (*Result, error) {
	text := bytes.TrimLeft(bytes.TrimPrefix(data, []byte("\ufeff")), " \t\r\n")
	switch {
	case model.Recognize(data):
		return importModel(data, options)
	case options.Features != nil || options.Sparse:
		return nil, errors.New("--features and --sparse apply only to a model of XGBoost, LightGBM or YDF, and this is none")
	case bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("[")):
		source, err := json.Parse(string(bytes.TrimPrefix(data, []byte("\ufeff"))))
		if err != nil && !schema.Recognize(data) { // A binary data spec can start as JSON does.
			return nil, err
		}
		if source.Get("class").Text() == "Model" {
			return importDescribedModel(source, options)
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
