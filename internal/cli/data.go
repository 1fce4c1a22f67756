package cli

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/core/inside/read/decode"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

// dataHelp ends the help of a command that reads data.
const dataHelp = `

DATA is a file, a directory, a pattern, or - for standard input: CSV, TSV, JSON Lines, a JSON
array, Parquet, Arrow or TFRecord, plain or in gzip.`

// dataFlags are the flags of every command that reads data.
type dataFlags struct {
	format, encoding, separator string

	decode  decode.Options
	limits  limitsFlag
	threads uint8
}

func addDataFlags(cmd *cobra.Command) *dataFlags {
	f := &dataFlags{}
	flags := cmd.Flags()
	flags.StringVar(&f.format, "input-format", "", "read the data as this `FORMAT`: csv, tsv, jsonl, json, parquet, arrow or tfrecord")
	flags.StringVar(&f.encoding, "encoding", "", "the `NAME` of the encoding, such as windows-1252, if it is not UTF-8")
	flags.StringVar(&f.separator, "separator", "", "the `CHARACTER` between CSV cells, or \"tab\"; by default it is found")
	flags.StringSliceVar(&f.decode.Columns, "columns", nil, "the `NAMES` of the columns of a CSV file that has no header")
	flags.IntVar(&f.decode.HeaderLine, "header-line", 0, "the `LINE` that a CSV header is on; by default it is found")
	flags.BoolVar(&f.decode.Verbatim, "verbatim", false, "keep spaces around CSV cells, rows of empty cells and a last row of totals")
	flags.Uint8Var(&f.threads, "threads", 0, "work on `N` blocks at once; by default one for each core")
	f.limits.addTo(cmd)
	return f
}

// workers is how many blocks are worked on at once.
func (f *dataFlags) workers() int {
	if f.threads == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return int(f.threads)
}

// open opens data files as the flags say. The options give the rest, such as Needed and Decode.Expected.
func (f *dataFlags) open(paths []string, o dataset.Options) (*dataset.Reader, error) {
	settings := f.decode.JSON()
	switch f.separator {
	case "":
	case "tab", `\t`:
		settings = settings.With("separator", "\t")
	default:
		settings = settings.With("separator", f.separator)
	}
	options, err := decode.ParseOptions(settings)
	if err != nil {
		return nil, err
	}
	options.Expected = o.Decode.Expected
	options.Limits = f.limits.Limits
	o.Format = dataset.Format(f.format)
	o.Encoding = f.encoding
	o.Decode = options
	return dataset.Open(paths, o)
}

// closeData is for a defer: files that were only read have nothing to lose.
func closeData(r *dataset.Reader) { _ = r.Close() }

// batchOf returns a block as a pipeline takes it.
func batchOf(b *dataset.Block) host.Batch {
	if b.Record != nil {
		return host.Record(b.Record)
	}
	return host.Text(b.Data, b.Decode)
}

// eachBlock is [dataset.Map], with a progress bar of that label.
func eachBlock[T any](ctx context.Context, label string, r *dataset.Reader, workers int,
	work func(worker int, b *dataset.Block) (T, error), collect func(b *dataset.Block, result T) error) error {
	advance, done := showProgress(label, r.Size())
	defer done()
	return dataset.Map(ctx, r, workers, work, func(b *dataset.Block, result T) error {
		advance(b.BytesRead)
		return collect(b, result)
	})
}

// training returns the options of package train, with a progress bar of that label for each pass. Calling done wipes it.
func (f *dataFlags) training(label string, r *dataset.Reader) (o train.Options, done func()) {
	advance, wipe := showProgress(label, r.Size())
	shown := 1
	return train.Options{Workers: int(f.threads), Limits: f.limits.Limits, Progress: func(pass int, b *dataset.Block) {
		if pass != shown {
			wipe()
			shown = pass
			advance, wipe = showProgress(fmt.Sprintf("%s, pass %d", label, pass), r.Size())
		}
		advance(b.BytesRead)
	}}, func() { wipe() }
}
