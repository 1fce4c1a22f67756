package op_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/pipeline/op/optest"
	"github.com/skewless/skewless/internal/json"
)

// The results are TensorFlow 2.19's, of safe_embedding_lookup_sparse and add_n.
func TestSumsAreRoundedAsTensorFlowsAre(t *testing.T) {
	var table []json.Value
	var firsts []float64
	for i := range 30 {
		var row []float64
		for j := range 5 {
			row = append(row, float64(1-i%2*2)/float64(5*i+j+3))
		}
		table = append(table, json.Of(row))
		firsts = append(firsts, row[0])
	}
	embed := func(combiner string) json.Value {
		return json.Members("op", "embed", "input", "id", "table", table, "combiner", combiner)
	}
	var turned []json.Value
	for k := range 19 {
		turned = append(turned, json.Of(slices.Concat(firsts[30-k:], firsts[:30-k])))
	}
	linear := json.Members("op", "linear", "inputs", slices.Repeat([]string{"id"}, 19), "tables", turned)
	for _, c := range []struct {
		feature json.Value
		ids     int
		want    string
	}{
		{embed("mean"), 7, "[0.03825255,0.027754508,0.021700682,0.017802827,0.015100981]"},
		{embed("sqrtn"), 9, "[0.08823596,0.06378927,0.049708992,0.040656224,0.034391314]"},
		{embed("mean"), 10, "[0.024387456,0.017095964,0.012912698,0.010236083,0.008394317]"},
		{embed("sum"), 27, "[0.25744036,0.18430755,0.1422646,0.115295365,0.096681446]"},
		{linear, 27, "4.771688"},
	} {
		ids := "99" // an unknown id is no term
		for id := range c.ids {
			ids += fmt.Sprint(",", id)
		}
		features := `{"id": {"op": "identity", "input": "n", "buckets": 30, "unknown_id": -1}, "y": ` + c.feature.String() + "}"
		_, got, err := optest.Values(`{"n": {"type": "int64", "list": true}}`, features, `{"n": [`+ids+"]}")
		if err != nil || strings.ReplaceAll(got[0], " ", "") != c.want {
			t.Errorf("%d ids: got %v, %v; want %s", c.ids, got, err, c.want)
		}
	}
}

func TestProjectionsOfAnyWidth(t *testing.T) {
	const features = `{"y": {"op": "project", "input": "x", "matrix": [[1, 2, 3, 4, 5, 6], [10, 20, 30, 40, 50, 60]]}}`
	_, got, err := optest.Values(`{"x": {"type": "float32", "shape": [2]}}`, features, `{"x": [1, 1]}`, `{"x": [-1, 2]}`)
	if want := []string{"[11,22,33,44,55,66]", "[19,38,57,76,95,114]"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
