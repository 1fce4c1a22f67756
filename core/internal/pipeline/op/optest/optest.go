// Package optest runs features on JSON Lines, for tests.
package optest

import (
	"strings"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
)

// Invalid stands for the value of a row that broke a rule.
const Invalid = "invalid"

// Pipeline returns a pipeline file whose output is the feature "y".
func Pipeline(inputs, features string) string {
	return `{"skewless": 1, "inputs": ` + inputs + `, "features": ` + features + `, "outputs": ["y"]}`
}

// Observer shows what the feature "y" is for each row. It keeps its memory from one batch to the next.
type Observer struct {
	*graph.Run
	values []string
}

// Observe returns an observer of a pipeline.
func Observe(p *graph.Pipeline) (*Observer, error) {
	run, err := p.NewRun(graph.Request{Mode: graph.Observe, Outputs: []string{"y"}, SkipInvalid: true})
	return &Observer{Run: run}, err
}

// Values takes a batch, and returns each row's value as JSON, or as Invalid.
func (o *Observer) Values(rows ...string) ([]string, error) {
	o.values = nil
	if err := o.Begin(0); err != nil {
		return nil, err
	}
	err := profiletest.Feed(o, decode.JSONLines, strings.Join(rows, "\n"))
	if err == nil {
		_, err = o.End()
	}
	return o.values, err
}

// Consume takes a chunk.
func (o *Observer) Consume(chunk *batch.Chunk) error {
	if err := o.Run.Consume(chunk); err != nil {
		return err
	}
	for row := range chunk.Rows {
		value := Invalid
		if invalid := o.Invalid(); len(invalid) == 0 || !invalid[row] {
			value = rowOf(o.Column(0), row).String()
		}
		o.values = append(o.values, value)
	}
	return nil
}

func rowOf(c *column.Column, row int) json.Value {
	if c.Layout == column.Scalar {
		return spec.ValueOf(c, row)
	}
	var values []json.Value
	for i, end := c.Row(row); i < end; i++ {
		values = append(values, spec.ValueOf(c, i))
	}
	return json.Of(values)
}

// Values loads a pipeline of those inputs and features, and returns the type of "y" and its value for each row.
func Values(inputs, features string, rows ...string) (column.Type, []string, error) {
	p, err := graph.Load(Pipeline(inputs, features), limit.Default)
	if err != nil {
		return column.Type{}, nil, err
	}
	o, err := Observe(p)
	if err != nil {
		return column.Type{}, nil, err
	}
	values, err := o.Values(rows...)
	return p.Node("y").Type, values, err
}
