package skewbeam

import (
	"os"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/ptest"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

func TestMain(m *testing.M) {
	ptest.MainWithDefault(m, "prism")
}

func trimmed(text string) string { return strings.TrimSpace(text) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const (
	data = "../examples/churn/train.csv"
	spec = `{"skewless": 1,
		"inputs": {"age": {"type": "float32", "min": 0}, "country": {"type": "string"}, "devices": {"type": "string", "list": true, "separator": "|"}},
		"features": {
			"filled": {"op": "impute", "input": "age", "fit": {"method": "median"}}, "z": {"op": "standardize", "input": "filled"},
			"band": {"op": "bucketize", "input": "z"}, "country_id": {"op": "lookup", "input": "country", "fit": {"min_count": 3}},
			"device_ids": {"op": "lookup", "input": "devices"}},
		"outputs": ["z", "band", "country_id", "device_ids"]}`
)

// shards makes a collection that is several bundles, so that their states must be merged.
func shards(s beam.Scope, lines []string) beam.PCollection {
	return beam.Flatten(s, beam.CreateList(s, lines[:10]), beam.CreateList(s, lines[10:400]), beam.CreateList(s, lines[400:]))
}

func TestBeamGivesTheResultsOfALocalRun(t *testing.T) {
	ctx := t.Context()
	text := must(os.ReadFile(data))
	open := func() *dataset.Reader { return must(dataset.Open([]string{data}, dataset.Options{})) }
	local := must(train.Fit(ctx, []byte(spec), open(), host.FitOptions{Statistics: true}, train.Options{})).Pipeline
	features := must(must(host.Load(ctx, local, host.Native())).TransformBatch(ctx, host.CSV(text)))

	lines := strings.Split(trimmed(string(text)), "\n")
	job, s := beam.NewPipelineWithRoot()
	rows := shards(s, lines)
	format := Format{Header: lines[0]}
	pipeline := must(Fit(s, spec, rows, format, FitOptions{Statistics: true}))
	passert.Equals(s, pipeline, string(local))
	passert.EqualsList(s, Transform(s, pipeline, rows, format, TransformOptions{}), strings.Split(trimmed(must(jsonLines(features))), "\n"))
	passert.Equals(s, Statistics(s, rows, format), string(must(train.Gather(ctx, open(), nil, train.Options{})).Save(true)))
	ptest.RunAndValidate(t, job)
}

func TestAnInvalidRowFailsTheJobUnlessItIsSkipped(t *testing.T) {
	for _, skip := range []bool{false, true} {
		job, s := beam.NewPipelineWithRoot()
		rows := beam.Create(s, `{"age": -1}`, `{"age": 30, "country": "NO", "devices": ["tv"]}`)
		pipeline := must(Fit(s, spec, rows, Format{}, FitOptions{SkipInvalid: skip}))
		passert.Count(s, Transform(s, pipeline, rows, Format{}, TransformOptions{SkipInvalid: true}), "rows", 1)
		if err := ptest.Run(job); skip != (err == nil) || !skip && !strings.Contains(err.Error(), `"age" is -1`) {
			t.Errorf("skipping %v: %v", skip, err)
		}
	}
}

// A shell's "$(head -1 file)" keeps the carriage return and the byte order mark.
func TestAHeaderIsKnownWhateverItsLineEndAndByteOrderMark(t *testing.T) {
	const spec = `{"skewless": 1, "inputs": {"plan": {"type": "string"}}, "features": {"id": {"op": "lookup", "input": "plan"}}, "outputs": ["id"]}`
	local := must(host.Fit(t.Context(), []byte(spec), []host.Batch{host.CSV([]byte("n,plan\n1,pro\n2,free\n"))}, host.FitOptions{}, host.Native()))
	job, s := beam.NewPipelineWithRoot()
	rows := beam.Create(s, "\ufeffn,plan\r", "1,pro\r", "n,plan", "2,free\r")
	for _, header := range []string{"\ufeffn,plan\r", "n,plan\r", "n,plan"} {
		pipeline := must(Fit(s, spec, rows, Format{Header: header}, FitOptions{}))
		passert.Equals(s, pipeline, string(local.Pipeline))
		passert.Count(s, Transform(s, pipeline, rows, Format{Header: header}, TransformOptions{}), "rows", 2)
	}
	ptest.RunAndValidate(t, job)
}

func TestAggregatesAreFittedAsInALocalRun(t *testing.T) {
	const spec = `{"skewless": 1, "inputs": {"plan": {"type": "string"}, "spend": {"type": "float64"}},
		"features": {
			"count": {"op": "aggregate", "input": "plan", "statistic": "count"},
			"mean": {"op": "aggregate", "input": "plan", "value": "spend", "statistic": "mean"},
			"std": {"op": "aggregate", "input": "plan", "value": "spend", "statistic": "std"},
			"median": {"op": "aggregate", "input": "plan", "value": "spend", "statistic": "median"},
			"distinct": {"op": "aggregate", "input": "plan", "value": "spend", "statistic": "distinct"}},
		"outputs": ["count", "mean", "std", "median", "distinct"]}`
	text := host.CSV([]byte("plan,spend\na,10\na,30\na,200\nb,5\n"))
	local := must(host.Fit(t.Context(), []byte(spec), []host.Batch{text}, host.FitOptions{}, host.Native()))

	job, s := beam.NewPipelineWithRoot()
	rows := beam.Flatten(s, beam.Create(s, "a,200", "b,5"), beam.Create(s, "a,10", "a,30"))
	pipeline := must(Fit(s, spec, rows, Format{Header: "plan,spend"}, FitOptions{}))
	passert.Equals(s, pipeline, string(local.Pipeline))
	options := TransformOptions{Outputs: []string{"count", "mean", "median", "distinct"}}
	features := Transform(s, pipeline, beam.Create(s, `{"plan": "a"}`), Format{}, options)
	passert.Equals(s, features, `{"count":3,"mean":80,"median":30,"distinct":3}`)
	ptest.RunAndValidate(t, job)
}
