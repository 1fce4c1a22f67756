package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/core"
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
	emptyRows, quoting          *choice

	text    core.TextOptions
	limits  limitsFlag
	threads uint8
}

func addDataFlags(cmd *cobra.Command) *dataFlags {
	f := &dataFlags{}
	flags := cmd.Flags()
	flags.StringVar(&f.format, "input-format", "", "read the data as this `FORMAT`: csv, tsv, jsonl, json, parquet, arrow or tfrecord")
	flags.StringVar(&f.encoding, "encoding", "", "the `NAME` of the encoding, such as windows-1252, if it is not UTF-8")
	flags.StringVar(&f.separator, "separator", "", "the `CHARACTER` between CSV cells, \"tab\", or \"spaces\" for runs of them; by default it is found")
	flags.StringSliceVar(&f.text.Columns, "columns", nil, "the `NAMES` of the columns of a CSV file; with --header-line, they replace its header")
	flags.IntVar(&f.text.HeaderLine, "header-line", 0, "the `LINE` that a CSV header is on; by default it is found")
	flags.BoolVar(&f.text.Verbatim, "verbatim", false, "keep spaces around CSV cells, empty rows, a repeated header and a last row of totals")
	f.emptyRows = addChoice(cmd, "empty-rows", "what to do about CSV rows that have nothing but separators", "", "keep", "skip")
	f.quoting = addChoice(cmd, "quoting", "whether quotes enclose CSV cells always, or never", "", "on", "off")
	flags.StringVar(&f.text.Envelope, "envelope", "", "the `KEY` of the JSON object that holds the rows, such as instances")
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
	options := f.text
	switch {
	case f.separator == "tab" || f.separator == `\t`:
		options.Separator = '\t'
	case f.separator == "spaces":
		options.Separator = core.Spaces
	case len(f.separator) == 1:
		options.Separator = f.separator[0]
	case f.separator != "":
		return nil, fmt.Errorf(`the separator is %q, expected one ASCII character, "tab" or "spaces"`, f.separator)
	}
	if options.HeaderLine < 0 {
		return nil, errors.New("--header-line takes a line number, from 1")
	}
	options.EmptyRows = f.emptyRows.value
	options.Quoting = f.quoting.value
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
