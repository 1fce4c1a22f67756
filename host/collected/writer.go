package collected

import (
	"bufio"
	"bytes"
	"context"
	"slices"

	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
	"github.com/skewless/skewless/internal/atomicfile"
	"github.com/skewless/skewless/internal/json"
)

// Writer makes a dataset. Its directory changes only when [Writer.Commit] succeeds, and then as a whole.
type Writer struct {
	dir      string
	staging  *staging
	features json.Value
	columns  []string
	layout   *host.DataSpec
	rows     json.Value
}

// Create starts a dataset that will replace dir, which may be absent, empty or an earlier dataset.
// The features are a JSON object that gives each name its semantic, or an object of "semantic" and
// an input's settings. Categories of no stated "type" are text.
func Create(dir string, features []byte) (*Writer, error) {
	given, err := json.Parse(string(features))
	if err != nil {
		return nil, err
	}
	w := &Writer{dir: dir, features: withTypes(given), rows: json.Members()}
	c, err := core.NewBlockCollector(core.RawJSON(w.features.String()))
	if err != nil {
		return nil, err
	}
	w.columns = c.Columns()
	w.layout, err = c.DataSpec()
	if err != nil {
		return nil, err
	}
	w.staging, err = stage(dir)
	if err != nil {
		return nil, inFile(dir, err)
	}
	return w, nil
}

// withTypes leaves no type to be found from the data, as blocks are collected apart and must agree.
func withTypes(features json.Value) json.Value {
	if features.Kind() != json.Object {
		return json.Members()
	}
	var typed json.Builder
	for c := features.Walk(); c.Next(); {
		definition := c.Value
		if definition.Kind() != json.Object {
			definition = json.Members("semantic", definition)
		}
		semantic := host.Semantic(definition.Get("semantic").Text())
		textual := semantic == host.Categorical || semantic == host.CategoricalSet || semantic == host.Hash
		if textual && !definition.Get("type").Exists() {
			definition = definition.With("type", "string").With("coerce", true)
		}
		typed.Add(c.Key.Text(), definition)
	}
	return typed.Object()
}

// Columns returns the names of the columns that the features are read from.
func (w *Writer) Columns() []string { return w.columns }

// encoded is one block, ready to be written and counted.
type encoded struct {
	block  *core.CollectedBlock
	part   *dataset.Part
	layout *host.DataSpec
}

// Add collects all the rows of a split, and returns their number.
func (w *Writer) Add(ctx context.Context, split host.Split, r *dataset.Reader, o train.Options) (int64, error) {
	if !slices.Contains(splits, split) || w.rows.Get(string(split)).Exists() {
		return 0, fault.New(fault.Usage, `the split is %q, expected "training" or "validation", each once`, string(split))
	}
	out, err := dataset.Create(w.staging.path(examplesFile(split)), dataset.WriteOptions{Format: dataset.Arrow})
	if err != nil {
		return 0, err
	}
	defer out.Abort()
	collectors := make([]*core.BlockCollector, o.WorkerCount())
	for i := range collectors {
		collectors[i], err = core.NewBlockCollector(core.RawJSON(w.features.String()))
		if err != nil {
			return 0, err
		}
	}
	statistics, err := core.NewStatistics(nil, o.Limits)
	if err != nil {
		return 0, err
	}
	// Blocks are collected at once, but counted in order, so neither the statistics nor their memory depend on the workers.
	statistics.Parallel = o.Parallel
	collect := func(worker int, b *dataset.Block) (encoded, error) {
		result, err := encode(collectors[worker], b, out)
		return result, inFile(b.File, err)
	}
	write := func(b *dataset.Block, result encoded) error {
		if o.Progress != nil {
			o.Progress(1, b)
		}
		if err := w.widen(result.layout); err != nil {
			return err
		}
		if err := result.block.AddTo(statistics); err != nil {
			return err
		}
		return out.Append(result.part)
	}
	if err := dataset.Map(ctx, r, len(collectors), collect, write); err != nil {
		return 0, err
	}
	if err := out.Close(); err != nil {
		return 0, err
	}
	if err := w.writeStatistics(split, statistics); err != nil {
		return 0, err
	}
	w.rows = w.rows.With(string(split), statistics.Rows())
	return statistics.Rows(), nil
}

func encode(c *core.BlockCollector, b *dataset.Block, out *dataset.Writer) (result encoded, err error) {
	feed := b.Feed
	if b.Record != nil {
		feed = host.Record(b.Record).Feed
	}
	result.block, err = c.Collect(int(b.FirstRow), feed)
	if err != nil {
		return result, err
	}
	result.layout, err = c.DataSpec()
	if err != nil {
		return result, err
	}
	reader, err := ipc.NewReader(bytes.NewReader(result.block.Arrow()))
	if err != nil {
		return result, err
	}
	record, err := reader.Read()
	if err != nil {
		return result, err
	}
	result.part, err = out.Encode(record)
	return result, err
}

// widen makes each set as wide as a block's longest row.
func (w *Writer) widen(block *host.DataSpec) error {
	columns := w.layout.Sparse().Columns()
	for i, c := range block.Sparse().Columns() {
		columns[i].Size = max(columns[i].Size, c.Size)
	}
	return w.layout.Sparse().Splice(0, len(columns), columns...)
}

func (w *Writer) write(name string, text []byte) error {
	return inFile(w.dir, atomicfile.WriteFile(w.staging.path(name), text))
}

func (w *Writer) writeStatistics(split host.Split, statistics *core.Statistics) error {
	file, err := atomicfile.Create(w.staging.path(statisticsFile(split)))
	if err != nil {
		return inFile(w.dir, err)
	}
	defer file.Discard()
	buffered := bufio.NewWriter(file)
	if err := statistics.SaveTo(buffered, true); err != nil {
		return inFile(w.dir, err)
	}
	if err := buffered.Flush(); err != nil {
		return inFile(w.dir, err)
	}
	return inFile(w.dir, file.Commit())
}

// Commit puts the dataset in its place.
func (w *Writer) Commit() error {
	defer w.Abort()
	if err := w.write(dataSpecFile, []byte(w.layout.String()+"\n")); err != nil {
		return err
	}
	manifest := json.Members(versionKey, Version, "rows", w.rows, "features", w.features)
	if err := w.write(manifestFile, []byte(json.Indent(manifest))); err != nil {
		return err
	}
	return inFile(w.dir, w.staging.commit())
}

// Abort removes what was written, unless [Writer.Commit] has succeeded. It suits a defer.
func (w *Writer) Abort() { w.staging.remove() }
