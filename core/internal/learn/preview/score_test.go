package preview

import (
	"math"
	"testing"

	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/read/decode"
)

const classifier = `{"skewless": 1,
 "inputs": {"p": {"type": "float64"}, "y": {"type": "bool", "training": true}},
 "features": {
  "q": {"op": "expr", "expr": "1 - p"},
  "probabilities": {"op": "concat", "inputs": ["q", "p"], "type": "float64"},
  "prediction": {"op": "class", "input": "probabilities", "classes": [0, 1], "type": "int64"}},
 "outputs": ["prediction", {"name": "probabilities", "slots": ["0", "1"]}]}`

const regressor = `{"skewless": 1,
 "inputs": {"p": {"type": "float64"}, "y": {"type": "float64", "training": true}},
 "outputs": [{"name": "prediction", "from": "p"}]}`

// The expected values are those of sklearn.metrics. A row without a label is left out.
func TestScoresEqualScikitLearns(t *testing.T) {
	for _, c := range []struct {
		pipeline, rows string
		want           map[string]float64
	}{
		{classifier, "p,y\n0.1,false\n0.4,false\n0.4,true\n0.35,true\n0.8,true\n0.8,false\n0.9,\n0.7,true\n",
			map[string]float64{"accuracy": 0.5714285714285714, "AUC": 0.5833333333333334, "log loss": 0.6816507719262418}},
		{regressor, "p,y\n2.5,3\n0,-0.5\n2,2\n8,7\n1,\n",
			map[string]float64{"RMSE": 0.6123724356957945, "MAE": 0.5, "R²": 0.9486081370449679}},
	} {
		p, err := graph.Load(c.pipeline, limit.Default)
		if err != nil {
			t.Fatal(err)
		}
		measures := look(t, New(p), decode.CSV, c.rows).Get("score").Get("measures").Items()
		if len(measures) != len(c.want) {
			t.Errorf("the measures are %v, expected %v", measures, c.want)
		}
		for _, measure := range measures {
			name := measure.Get("name").Text()
			got, _ := measure.Get("value").Float()
			if math.Abs(got-c.want[name]) > 1e-12 {
				t.Errorf("%s is %v, expected %v", name, got, c.want[name])
			}
		}
	}
}
