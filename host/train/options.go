// Package train infers, fits and gathers statistics on files of any size, natively and on all
// cores. Its results are those of the functions in package host, which take batches in memory.
package train

import (
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
)

// Options say how to go through the files.
type Options struct {
	// Workers is how many blocks are worked on at once. Zero means one on each core, up to eight.
	Workers int
	// Progress, if set, is told of each block that is done, in order. Passes count from 1.
	Progress func(pass int, b *dataset.Block)
	// Limits apply to the pipeline.
	Limits host.Limits
}

// WorkerCount returns Workers, or its default.
func (o Options) WorkerCount() int {
	if o.Workers > 0 {
		return o.Workers
	}
	return min(runtime.GOMAXPROCS(0), 8)
}

func (o Options) report(pass int, b *dataset.Block) {
	if o.Progress != nil {
		o.Progress(pass, b)
	}
}

// feed gives a block to a job that has no result for each row.
func feed(b *dataset.Block, c batch.Consumer) error {
	if b.Record != nil {
		return inFile(b.File, host.Record(b.Record).Feed(c))
	}
	b.Decode = b.Decode.SkippingEmptyRows()
	return b.Feed(c)
}

// Parallel runs tasks on the workers, and returns the first error.
func (o Options) Parallel(tasks []func() error) error {
	var group errgroup.Group
	group.SetLimit(o.WorkerCount())
	for _, task := range tasks {
		group.Go(task)
	}
	return group.Wait()
}

// inFile names the file that an error is about.
func inFile(name string, err error) error {
	if failure, ok := errors.AsType[*host.Error](err); ok {
		failure.File = name
	}
	return err
}
