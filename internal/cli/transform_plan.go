package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
)

// A block holds no more rows than fill blockOutputBytes, so that wide outputs take no more memory than narrow ones.
const (
	blockOutputBytes = 16 << 20
	mostBlockRows    = 1 << 15
)

// plan settles the options of each call, and returns how to read the data and the names of the outputs' slots.
func (t *transformation) plan(ctx context.Context, f *transformFlags, text []byte) (reading dataset.Options, slots map[string][]string, err error) {
	description, err := t.pipeline.Describe(ctx)
	if err != nil {
		return reading, nil, err
	}
	loaded, err := core.Load(text, f.data.limits.Limits)
	if err != nil {
		return reading, nil, err
	}
	reading, err = f.call.reading(ctx, t.pipeline, loaded)
	if err != nil {
		return reading, nil, err
	}
	t.options, err = f.call.options()
	t.options = append(t.options, host.Warnings())
	slots = map[string][]string{}
	rowBytes := 1
	for _, out := range wantedOutputs(description, f.call.outputs) {
		switch {
		case out.List && (out.Layout == "padded" || out.Layout == "coo"): // these depend on where a batch ends
			t.options = append(t.options, host.Layout(out.Name, "ragged"))
		case out.Layout == "coo":
			t.options = append(t.options, host.Layout(out.Name, "sparse"))
		case out.Layout != "sparse":
			slots[out.Name] = out.Slots
			rowBytes += 4 * out.Width
		}
	}
	reading.BlockRows = max(1, min(blockOutputBytes/rowBytes, mostBlockRows))
	// A description names only the slots of the pipeline's own outputs.
	for name, known := range slots {
		if known == nil && len(loaded.Unfitted()) == 0 {
			slots[name] = loaded.Slots(name)
		}
	}
	return reading, slots, err
}

// reading says how to read data for the call: of a table, only the columns that bear on its outputs.
func (f *callFlags) reading(ctx context.Context, p *host.Pipeline, loaded *core.Pipeline) (dataset.Options, error) {
	plan, err := p.Explain(ctx, f.outputs, f.supplied, nil)
	if err != nil {
		return dataset.Options{}, err
	}
	isSkipped := map[string]bool{}
	for _, node := range plan.Nodes {
		isSkipped[node.Name] = node.Status == "skipped"
	}
	needed := slices.Clone(f.supplied)
	for _, input := range loaded.Inputs() {
		if !isSkipped[input.Name] {
			needed = append(needed, input.Column)
		}
	}
	expected := slices.Concat(loaded.Columns(), f.supplied)
	return dataset.Options{Decode: core.TextOptions{Expected: expected}, Needed: loaded.Needs(needed)}, nil
}

// wantedOutputs describes what those names stand for, or the pipeline's own outputs if there are none.
func wantedOutputs(d *host.Description, names []string) []host.NodeInfo {
	if names == nil {
		return d.Outputs
	}
	var wanted []host.NodeInfo
	all := slices.Concat(d.Outputs, d.Features, d.Inputs)
	for _, name := range names {
		if at := slices.IndexFunc(all, func(node host.NodeInfo) bool { return node.Name == name }); at >= 0 {
			wanted = append(wanted, all[at])
		}
	}
	return wanted
}

// createOutput starts a file, or writes to standard output.
func createOutput(path string, o dataset.WriteOptions) (*dataset.Writer, error) {
	if !isStandardOutput(path) {
		return dataset.Create(path, o)
	}
	binary := []dataset.Format{dataset.Parquet, dataset.Arrow, dataset.ArrowStream, dataset.TFRecord, dataset.NPY}
	if slices.Contains(binary, o.Format) && isTerminal(os.Stdout) {
		return nil, fmt.Errorf("%s is not text: name a file with -o, or redirect the output", o.Format)
	}
	return dataset.NewWriter(resultStream(), o)
}

var keptSchema = arrow.NewSchema([]arrow.Field{{Name: "row", Type: arrow.PrimitiveTypes.Int64}}, nil)

// keptRecord lists the rows of a block that were written. The block starts at the row first.
func keptRecord(first int, result transformed) arrow.Record {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, keptSchema)
	rows := builder.Field(0).(*array.Int64Builder)
	if result.report.InvalidRows == 0 {
		for row := range result.report.Rows {
			rows.Append(int64(first + row))
		}
	} else {
		for _, row := range result.kept {
			rows.Append(int64(first) + int64(row))
		}
	}
	return builder.NewRecord()
}
