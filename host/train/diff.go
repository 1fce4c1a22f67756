package train

import (
	"context"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/internal/zones"
)

// Diff is [host.Diff] for the rows of files.
func Diff(ctx context.Context, before, after []byte, r *dataset.Reader, o Options) (*host.Difference, error) {
	var pipelines [2]*core.Pipeline
	for i, text := range [][]byte{before, after} {
		text, err := zones.Embed(text)
		if err != nil {
			return nil, err
		}
		pipelines[i], err = core.Load(text, o.Limits)
		if err != nil {
			return nil, err
		}
	}
	comparison := core.NewComparison(pipelines[0], pipelines[1])
	columns := comparison.Columns()
	err := dataset.Map(ctx, r, 1, func(_ int, b *dataset.Block) (struct{}, error) {
		b.Decode.Expected = columns
		return struct{}{}, comparison.Take(func(c batch.Consumer) error { return feed(b, c) })
	}, func(b *dataset.Block, _ struct{}) error {
		o.report(1, b)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return comparison.Difference(), nil
}
