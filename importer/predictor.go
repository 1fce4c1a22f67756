package importer

import (
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// importPredictor adds the predictor of a description, which is given that matrix.
func importPredictor(matrix sklearn.Matrix, predictor json.Value) {
	matrix.Refuse(predictor.Get("class").Text(), "this predictor is not known", "Leave it out.")
}
