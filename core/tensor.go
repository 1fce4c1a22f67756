package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/pipeline/graph"
	"github.com/skewless/skewless/core/inside/pipeline/spec"
	"github.com/skewless/skewless/core/inside/tensors/tensor"
	"github.com/skewless/skewless/internal/json"
)

var tensorMethods = append([]method{
	{"checkTensors", checkTensors},
	{"tensorLayouts", tensorLayouts},
	{"dataSpec", loadDataSpec},
	{"slot", findSlot},
}, collectMethods...)

// checkTensors takes an outline as its payload. A broken rule is part of the reply, since a
// failure has no fields for the rule, the list and the index.
func checkTensors(r *Request) (json.Value, error) {
	size, broken := tensor.Check(readOutline(r.Payload), int64(r.Int("batchSize")))
	if broken == nil {
		return json.Members("batchSize", size), nil
	}
	failure := Failure{Fault: broken.Fault()}
	return json.Members("failure", failure.JSON(), "rule", broken.Rule, "list", broken.List, "index", broken.Index, "detail", broken.Message), nil
}

func readOutline(payload []byte) *tensor.Outline {
	defer func() {
		if recover() != nil {
			panic(batch.Misplaced("message"))
		}
	}()
	var outline tensor.Outline
	outline.ReadWords(column.Cast[int64](payload))
	return &outline
}

// tensorLayouts gives the layouts in which a request's outputs are a batch of tensors: floats
// stay dense unless they are lists or were asked for as sparse, and all else is COO.
func tensorLayouts(r *Request) (json.Value, error) {
	p := object[*graph.Pipeline](r, "pipeline")
	var layouts json.Builder
	add := func(name, from, layout string) {
		n := p.Node(from)
		if n == nil || n.Unfitted != nil {
			return // the transform says what is wrong
		}
		if n.Type.Kind == column.String || n.Type.Kind == column.Uint64 {
			panic(fault.New(fault.Usage, "the output %q is %s, which no tensor of a batch can hold", name, n.Type).
				WithHint(`Put a "lookup" or a "hash" before it, or ask for other outputs.`))
		}
		if asked := r.Args.Get("layouts").Get(name); asked.Exists() {
			layout = asked.Text()
		}
		if !n.Type.Kind.IsFloat() || n.Type.Layout == column.List || layout == "sparse" {
			layout = "coo"
		}
		layouts.Add(name, json.If(layout != "", layout))
	}
	names := r.Args.Get("outputs")
	for i := 0; !names.Exists() && i < len(p.File.Outputs); i++ {
		out := &p.File.Outputs[i]
		add(out.Name, out.From.Text(), out.Layout)
	}
	for _, name := range names.Texts() {
		if out := outputNamed(p.File.Outputs, name); out != nil {
			add(name, out.From.Text(), out.Layout)
		} else {
			add(name, name, "")
		}
	}
	return layouts.Object(), nil
}

func outputNamed(outputs []spec.Output, name string) *spec.Output {
	for i := range outputs {
		if outputs[i].Name == name {
			return &outputs[i]
		}
	}
	return nil
}
