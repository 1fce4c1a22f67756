package host_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/host"
)

var pipelineJSON = []byte(`{
  "skewless": 1,
  "inputs": {"age": {"type": "float32", "min": 0}, "plan": {"type": "string"}},
  "features": {
    "age_z": {"op": "standardize", "input": "age", "mean": 40, "std": 10},
    "plan_id": {"op": "lookup", "input": "plan", "vocabulary": ["basic", "pro"], "oov_buckets": 1},
    "plan_hot": {"op": "one_hot", "input": "plan_id"},
    "x": {"op": "concat", "inputs": ["age_z", "plan_hot"]}
  },
  "outputs": ["x"]
}`)

// This pipeline holds an XGBoost model of the generated churn data.
func ExampleLoad() {
	ctx := context.Background()
	churnJSON, err := os.ReadFile("../examples/worker/pipeline.json")
	if err != nil {
		log.Fatal(err)
	}
	p, err := host.Load(ctx, churnJSON)
	if err != nil {
		log.Fatal(err)
	}
	customer := `{"age": 31, "country": "DE", "plan": "basic", "months": 3, "support_calls": 6}`
	outputs, err := p.TransformBatch(ctx, host.JSON([]byte(customer)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outputs.Get("prediction").Int32s)
	_ = p.Close(ctx)
	// Output: [1]
}

func ExamplePipeline_TransformBatch() {
	ctx := context.Background()
	p, err := host.Load(ctx, pipelineJSON)
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close(ctx)

	features, err := p.TransformBatch(ctx, host.JSON([]byte(`[{"age": 55, "plan": "pro"}, {"age": 30, "plan": "gold"}]`)))
	if err != nil {
		log.Fatal(err)
	}
	x := features.Get("x")
	fmt.Println(features.Rows, x.Width, x.Float32s)
	// Output: 2 4 [1.5 0 1 0 -1 0 0 1]
}

func ExamplePipeline_Transform() {
	ctx := context.Background()
	p, err := host.Load(ctx, pipelineJSON, host.Native())
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close(ctx)
	schema := arrow.NewSchema([]arrow.Field{{Name: "age", Type: arrow.PrimitiveTypes.Int8}, {Name: "plan", Type: arrow.BinaryTypes.String}}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"age": 55, "plan": "pro"}]`))
	if err != nil {
		log.Fatal(err)
	}
	defer record.Release()

	features, err := p.Transform(ctx, record)
	if err != nil {
		log.Fatal(err)
	}
	defer features.Release()
	fmt.Println(features.ColumnName(0), features.Column(0))
	// Output: x [[1.5 0 1 0]]
}

func ExampleInto() {
	ctx := context.Background()
	p, err := host.Load(ctx, pipelineJSON, host.Native())
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close(ctx)

	x := make([]float32, 4)
	_, err = p.TransformBatch(ctx, host.JSON([]byte(`{"age": 55, "plan": "pro"}`)), host.Into("x", x))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x)
	// Output: [1.5 0 1 0]
}

func ExampleInvalidError() {
	ctx := context.Background()
	p, err := host.Load(ctx, pipelineJSON)
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close(ctx)

	rows := host.Values([]map[string]any{{"age": 30, "plan": "pro"}, {"age": -1, "plan": "pro"}})
	_, err = p.TransformBatch(ctx, rows)
	if invalid, ok := errors.AsType[*host.InvalidError](err); ok {
		first := invalid.Report.Violations[0]
		fmt.Println(first.Column, first.Rule, first.Examples[0].Row)
	}

	var kept []int32
	_, err = p.TransformBatch(ctx, rows, host.SkipInvalid(&kept))
	fmt.Println(kept, err)
	// Output:
	// age min 1
	// [0] <nil>
}

func ExampleNewRuntime() {
	ctx := context.Background()
	retrained := []byte(strings.Replace(string(pipelineJSON), `"mean": 40`, `"mean": 50`, 1))

	rt, err := host.NewRuntime(ctx, host.MaxInstances(4), host.MemoryBudget(256<<20))
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close(ctx)
	p, err := rt.Load(ctx, pipelineJSON)
	if err != nil {
		log.Fatal(err)
	}
	if err := p.Reload(ctx, retrained); err != nil { // other goroutines may be calling p
		log.Print("keeping the old pipeline: ", err)
	}

	features, err := p.TransformBatch(ctx, host.CSV([]byte("age,plan\n55,pro\n")), host.Outputs("age_z"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(features.Get("age_z").Float32s)
	// Output: [0.5]
}
