// Payment scores the request on standard input with a pipeline, and again after each reload of a later one.
//
//	payment pipeline.json [next.json ...] < request.json
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"

	"github.com/skewless/skewless/host"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: payment PIPELINE [LATER_PIPELINE ...] < REQUEST")
	}
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, paths []string) error {
	request, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	var p *host.Pipeline
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if p == nil {
			p, err = host.Load(ctx, text)
		} else {
			err = p.Reload(ctx, text) // It fails if the outputs are not the same as before.
		}
		if err != nil {
			return err
		}
		if err := score(ctx, p, request); err != nil {
			return err
		}
	}
	return p.Close(ctx)
}

func score(ctx context.Context, p *host.Pipeline, request []byte) error {
	results, err := p.TransformBatch(ctx, host.JSON(request), host.Envelope("instances"))
	if err != nil {
		return err
	}
	probabilities := results.Get("probabilities").Float32s
	fraud := make([]float32, results.Rows)
	for row := range fraud {
		fraud[row] = probabilities[2*row+1]
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"fraud": fraud})
}
