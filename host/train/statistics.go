package train

import (
	"context"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
)

// Statistics are those of some files. They are what a [host.Statistics] holds in its engine.
type Statistics = core.Statistics

// Gather reads the files once. If like is not nil, only its columns are read, in the way that it read them.
func Gather(ctx context.Context, r *dataset.Reader, like *Statistics, o Options) (_ *Statistics, err error) {
	if like == nil {
		like, err = core.NewStatistics(nil, o.Limits)
		if err != nil {
			return nil, err
		}
	}
	// Blocks are decoded at once, but added in order, with the work shared out by column.
	// So the result does not depend on the workers, and neither does the memory.
	all := like.Like()
	all.Parallel = o.Parallel
	err = dataset.Map(ctx, r, o.WorkerCount(), func(_ int, b *dataset.Block) (*Statistics, error) {
		if b.Record != nil {
			return nil, nil
		}
		decoded := like.Deferring(b.Data)
		return decoded, feed(b, decoded.Consumer())
	}, func(b *dataset.Block, decoded *Statistics) error {
		defer o.report(1, b)
		if decoded != nil {
			return all.Merge(decoded)
		}
		return addRecord(all, b)
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

func addRecord(s *Statistics, b *dataset.Block) error {
	columns, err := host.TableColumns(b.Record)
	if err == nil {
		err = s.AddTable(b.Record.NumRows(), columns)
	}
	return inFile(b.File, err)
}

// SavedFile is a file of statistics, or a fitted pipeline that carries some.
type SavedFile struct {
	Name string // It is used in messages.
	Text []byte
}

// ReadStatistics merges saved statistics.
func ReadStatistics(files ...SavedFile) (*Statistics, error) {
	all, err := core.NewStatistics(nil, host.Limits{})
	if err != nil {
		return nil, err
	}
	all.Parallel = Options{}.Parallel
	for _, file := range files {
		saved, err := core.ParseStatistics(file.Text)
		if err == nil {
			err = all.Merge(saved)
		}
		if err != nil {
			return nil, inFile(file.Name, err)
		}
	}
	return all, nil
}

// Infer reads the files once, and drafts a spec for them.
func Infer(ctx context.Context, r *dataset.Reader, choices host.InferOptions, o Options) (*host.Draft, error) {
	if err := choices.Check(); err != nil {
		return nil, err
	}
	s, err := Gather(ctx, r, nil, o)
	if err != nil {
		return nil, err
	}
	return s.Infer(choices)
}
