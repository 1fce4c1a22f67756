//go:build linux

package main

import (
	"bytes"
	"context"
	"log"
	"os"

	"github.com/skewless/skewless/host"
)

const (
	smallSpec = `{"skewless": 1, "inputs": {"c": {"type": "string"}}, "outputs": ["c"]}`
	smallRow  = `{"c": "a"}`
)

// serve does a job on the files "spec" and "data" in one instance, which must then serve another call.
// Its status is 1 if the job was refused, and 3 if anything else failed. serve.mjs does the same in Node.
func serve(job string) (status int) {
	ctx := context.Background()
	options := []host.Option{host.CacheDir("cache"), host.MaxInstances(1)}
	if job == "capped" || job == "tensors" {
		options = append(options, host.MemoryBudget(refusalBytes))
	}
	rt := must(host.NewRuntime(ctx, options...))
	next := must(rt.Load(ctx, []byte(smallSpec)))
	spec := must(os.ReadFile("spec"))
	data := must(os.ReadFile("data"))
	batch := host.CSV(data)
	if bytes.HasPrefix(data, []byte("{")) {
		batch = host.JSON(data)
	}
	var err error
	switch job {
	case "fit":
		_, err = host.Fit(ctx, spec, []host.Batch{batch}, host.FitOptions{}, options...)
	case "tensors":
		_, err = rt.CheckTensors(ctx, host.TensorLists{DenseFloat: []host.FloatTensor{{Shape: []int64{1 << 40, 1 << 40}}}}, host.InferBatchSize)
	case "dataspec":
		_, err = host.ParseDataSpec(string(spec))
	default:
		var p *host.Pipeline
		p, err = rt.Load(ctx, spec)
		if err == nil {
			_, err = p.TransformBatch(ctx, batch)
		}
	}
	must(next.TransformBatch(ctx, host.JSON([]byte(smallRow))))
	if err != nil {
		log.Print(err)
		return 1
	}
	return 0
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Print(err)
		os.Exit(3)
	}
	return v
}
