package importer

import (
	"errors"
	"io/fs"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/importer/internal/model"
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// importPredictor adds the predictor of a description, which is given that matrix.
func importPredictor(matrix sklearn.Matrix, predictor json.Value) { model.Predict(matrix, predictor) }

// importModel imports the file of an XGBoost or LightGBM model.
func importModel(data []byte, options Options) (*Result, error) {
	imported, err := model.Import(data, model.Options{Features: options.Features, Sparse: options.Sparse})
	if err != nil {
		return nil, err
	}
	return finishModel(imported, options)
}

// importFolder imports a YDF or TF-DF model.
func importFolder(files fs.FS, options Options) (*Result, error) {
	imported, err := model.ImportFolder(files, model.Options{Features: options.Features})
	if err != nil {
		return nil, err
	}
	return finishModel(imported, options)
}

func finishModel(imported *model.Result, options Options) (*Result, error) {
	if len(options.Weights) > 0 || options.Feed != "" || len(options.Types) > 0 {
		return nil, errors.New("weights, a feed and types do not apply to a model. To read its inputs in another way, give it --features")
	}
	return finish(imported.Pipeline, json.Value{}, imported.Notes, options.KeepSample)
}

// importDescribedModel imports a description of the class "Model". That has a "predictor", and either the
// description of the "features" before it, or "leaves": true for a pipeline that gives the leaves of its trees.
func importDescribedModel(source json.Value, options Options) (*Result, error) {
	predictor := source.Get("predictor")
	if source.Get("leaves").True() {
		imported, err := model.Leaves(predictor)
		if err != nil {
			return nil, err
		}
		return finishModel(imported, options)
	}
	features, err := importDescription(draft.New(), source.Get("features"), Options{Dir: options.Dir, Types: options.Types})
	if err != nil {
		return nil, err
	}
	imported, err := model.PredictAfter(features.Pipeline, predictor)
	if err != nil {
		return nil, err
	}
	return finish(imported.Pipeline, source.Get("sample"), append(features.Notes, imported.Notes...), options.KeepSample)
}
