package train

import (
	"context"
	"errors"
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/internal/zones"
)

// Fit learns a spec's missing parameters from files, which it reads once for each pass: open
// pipes with [dataset.Options.Reread]. The result does not depend on the workers, or on how
// the rows are split into files. Invalid rows fail it with a [*host.InvalidError] that covers all the files.
func Fit(ctx context.Context, spec []byte, r *dataset.Reader, how host.FitOptions, o Options) (*host.Fitted, error) {
	spec, err := zones.Embed(spec)
	if err != nil {
		return nil, err
	}
	f, err := core.NewFit(spec, how, o.Limits)
	if err != nil {
		return nil, err
	}
	f.Parallel = o.Parallel
	fitted, err := f.Run(func(number int) error { return runPass(ctx, f, r, number, o) })
	if failure, ok := errors.AsType[*core.Failure](err); ok && failure.Report != nil {
		return nil, host.NewInvalidError(failure.Report)
	}
	return fitted, err
}

// runPass gives a fit all the files once.
func runPass(ctx context.Context, f *core.Fit, r *dataset.Reader, number int, o Options) error {
	columns := f.Columns()
	reads, needs, err := f.Reads()
	if err != nil {
		return err
	}
	r.Rewind(needs)
	unread := slices.DeleteFunc(slices.Clone(columns), setOf(reads))
	workers := make([]*core.FitWorker, o.WorkerCount())
	for i := range workers {
		workers[i] = f.NewWorker()
	}
	var tally Tally
	err = dataset.Map(ctx, r, len(workers), func(worker int, b *dataset.Block) (*core.Report, error) {
		b.Decode.Expected = columns
		return workers[worker].Take(func(c batch.Consumer) error {
			if b.Record != nil {
				c = withPruned{c, unread}
			}
			return feed(b, c)
		})
	}, func(b *dataset.Block, report *core.Report) error {
		tally.Add(b, report)
		o.report(number, b)
		return nil
	})
	if err != nil {
		return err
	}
	f.Record(&tally.Report)
	for _, worker := range workers {
		if err := f.Merge(worker); err != nil {
			return err
		}
	}
	return nil
}

// withPruned offers a consumer the columns that were left out of a record because it does not read them, so that they do not seem absent.
type withPruned struct {
	batch.Consumer
	pruned []string
}

func (c withPruned) Select(names []string, keyed bool) ([]string, error) {
	return c.Consumer.Select(slices.Concat(names, c.pruned), keyed)
}

func setOf(names []string) func(string) bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return func(name string) bool { return set[name] }
}
