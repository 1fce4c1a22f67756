package train

import (
	"cmp"
	"context"
	"slices"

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
	workers := o.workers()
	parts := make([]*Statistics, workers+1)
	for i := range parts {
		parts[i] = like.Like()
		parts[i].Parallel = nil
	}
	// The last part takes the records that have columns enough to keep all workers busy. It needs no merging,
	// and its tables stay in the cache for a whole column of a block.
	wide := parts[workers]
	wide.Parallel = o.parallel
	isWide := func(b *dataset.Block) bool { return b.Record != nil && int(b.Record.NumCols()) >= 2*workers }
	fileNumbers := map[string]int64{}
	for i, name := range r.Files() {
		fileNumbers[name] = int64(i)
	}
	err = dataset.Map(ctx, r, workers, func(worker int, b *dataset.Block) (struct{}, error) {
		if isWide(b) {
			return struct{}{}, nil
		}
		return struct{}{}, addBlock(parts[worker], b, fileNumbers[b.File])
	}, func(b *dataset.Block, _ struct{}) (err error) {
		if isWide(b) {
			err = addBlock(wide, b, fileNumbers[b.File])
		}
		o.report(1, b)
		return err
	})
	if err != nil {
		return nil, err
	}
	return mergeAll(parts, o)
}

func addBlock(s *Statistics, b *dataset.Block, fileNumber int64) error {
	place := fileNumber<<28 + min(b.FirstRow+int64(b.Decode.FirstLine), 1<<28-1)
	if b.Record == nil {
		return feed(b, s.Consumer(place))
	}
	columns, err := host.TableColumns(b.Record)
	if err == nil {
		err = s.AddTable(place, b.Record.NumRows(), columns)
	}
	return inFile(b.File, err)
}

// mergeAll merges the parts into the largest, and lets go of each as soon as it can.
func mergeAll(parts []*Statistics, o Options) (*Statistics, error) {
	slices.SortStableFunc(parts, func(a, b *Statistics) int { return cmp.Compare(b.Rows(), a.Rows()) })
	all := parts[0]
	all.Parallel = o.parallel
	for i := 1; i < len(parts); i++ {
		if err := all.Merge(parts[i]); err != nil {
			return nil, err
		}
		parts[i] = nil
	}
	return all, nil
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
	all.Parallel = Options{}.parallel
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
