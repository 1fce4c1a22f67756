package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/columns"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/importer/internal/keras"
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/zones"
)

// importDescription imports what the Python exporter wrote, or the same form made from another file.
func importDescription(d *draft.Draft, source json.Value, options Options) (*Result, error) {
	if err := setTypes(d, source.Get("types"), options.Types); err != nil {
		return nil, err
	}
	d.Description = origin(source.Get("versions"))
	class := source.Get("class").Text()
	switch {
	case source.Get("skewless").Exists() && class == "":
		return nil, errors.New("this is already a pipeline")
	case source.Kind() == json.Array || class == "FeatureColumns":
		if err := importColumns(d, source, options); err != nil {
			return nil, err
		}
	case len(options.Weights) > 0 || options.Feed != "":
		return nil, errors.New("weights and a feed apply only to feature columns")
	case class == "":
		return nil, errors.New("this JSON is neither a list of feature columns nor a fitted object with a \"class\". " + useExporter)
	case class == "Functional" || class == "FeatureSpace":
		keras.Import(d, source)
	default:
		sklearn.Import(d, source, importPredictor)
	}
	pipeline, err := d.Pipeline()
	if err != nil {
		return nil, err
	}
	notes := append(d.Notes, unreadKeys(pipeline.Get("inputs"), options.Types)...)
	sample := withoutUnreadColumns(source.Get("sample"), source.Get("columns").Texts(), pipeline.Get("inputs"))
	return finish(pipeline, sample, notes, options.KeepSample)
}

// origin names the releases of the libraries that a description was written from.
func origin(versions json.Value) string {
	var releases []string
	for c := versions.Walk(); c.Next(); {
		releases = append(releases, c.Key.Text()+" "+c.Value.Text())
	}
	if len(releases) == 0 {
		return ""
	}
	return "Imported from " + strings.Join(releases, ", ") + "."
}

// columnsOf returns the columns of the data that some inputs read.
func columnsOf(inputs json.Value) (columns []string) {
	for c := inputs.Walk(); c.Next(); {
		columns = append(columns, cmp.Or(c.Value.Get("column").Text(), c.Key.Text()))
	}
	return columns
}

// withoutUnreadColumns takes out of a sample's rows those of the source's columns that no input reads.
func withoutUnreadColumns(sample json.Value, sourceColumns []string, inputs json.Value) json.Value {
	unread := map[string]bool{}
	for _, column := range sourceColumns {
		unread[column] = true
	}
	for _, column := range columnsOf(inputs) {
		delete(unread, column)
	}
	if len(unread) == 0 || !sample.Exists() {
		return sample
	}
	rows := sample.Get("rows").Items()
	for i, row := range rows {
		var kept json.Builder
		for c := row.Walk(); c.Next(); {
			if !unread[c.Key.Text()] {
				kept.Add(c.Key.Text(), c.Value)
			}
		}
		rows[i] = kept.Object()
	}
	return sample.With("rows", rows)
}

// unreadKeys notes the typed keys that no input has: columns that the source drops, or else misspellings.
func unreadKeys(inputs json.Value, types []string) (notes []string) {
	keys := columnsOf(inputs)
	for _, entry := range types {
		if key := entry[:strings.LastIndex(entry, "=")]; !slices.Contains(keys, key) {
			notes = append(notes, strings.TrimSpace(fmt.Sprintf("a type is given for %q, which is not read. %s", key, fault.Suggest(key, keys))))
		}
	}
	return notes
}

// finish proves that a pipeline loads, and that it gives the outputs of its source's sample.
func finish(pipeline, sample json.Value, notes []string, keepSample bool) (*Result, error) {
	pipeline, err := withZones(pipeline)
	if err != nil {
		return nil, err
	}
	withSample := pipeline.With("sample", sample)
	loaded, err := core.Load([]byte(withSample.String()), core.Limits{SpecBytes: math.MaxInt32})
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		failure.Line = 0
		failure.Column = 0 // These are places in a file that nobody will see.
		return nil, fmt.Errorf("this gives a pipeline that does not load: %w", err)
	} else if err != nil {
		return nil, err
	}
	if sample.Exists() {
		checked, err := loaded.Verify()
		if err != nil {
			return nil, err
		}
		notes = append(notes, fmt.Sprintf("the sample agrees with its source (rows: %d, cells: %d)", checked.Rows, checked.Cells))
	}
	if keepSample && !sample.Exists() {
		return nil, errors.New("there is no sample to keep. Give the exporter one")
	} else if keepSample {
		pipeline = withSample
	}
	text := json.Indent(pipeline)
	if len(text) > batch.DefaultLimits.SpecBytes {
		notes = append(notes, fmt.Sprintf("the pipeline has %d bytes: raise the limit specBytes to load it", len(text)))
	}
	return &Result{Pipeline: []byte(text), Notes: notes}, nil
}

// withZones stores the rules of the time zones that a pipeline names.
func withZones(pipeline json.Value) (json.Value, error) {
	text, err := zones.Embed([]byte(pipeline.String()))
	if err != nil {
		return json.Value{}, err
	}
	return json.Parse(string(text))
}

func importColumns(d *draft.Draft, file json.Value, options Options) (err error) {
	source := columns.Source{Columns: file, Weights: file.Get("weights"), Feed: cmp.Or(options.Feed, file.Get("feed").Text(), "example"), Dir: options.Dir}
	if file.Kind() == json.Object {
		source.Columns = file.Get("columns")
	}
	if !slices.Contains(columns.Feeds, source.Feed) {
		return fmt.Errorf("the feed is %q, expected one of %s", source.Feed, strings.Join(columns.Feeds, ", "))
	}
	if options.Weights != nil {
		source.Weights, err = json.Parse(string(options.Weights))
		if err != nil {
			return fmt.Errorf("in the weights: %w", err)
		}
		if !source.Weights.Get("embeddings").Exists() && !source.Weights.Get("linear").Exists() {
			return errors.New(`the weights have neither "embeddings" nor "linear"`)
		}
	}
	columns.Import(d, source)
	return nil
}

// setTypes takes the types that the exporter recorded, then those of the options, which win.
func setTypes(d *draft.Draft, recorded json.Value, given []string) error {
	var all []string
	for c := recorded.Walk(); c.Next(); {
		all = append(all, c.Key.Text()+"="+c.Value.Text())
	}
	for i, entry := range append(all, given...) {
		at := strings.LastIndex(entry, "=")
		if at < 0 {
			return fmt.Errorf("the type %q is not of the form KEY=TYPE", entry)
		}
		t, err := draft.ParseType(entry[at+1:])
		if err != nil {
			return err
		}
		d.SetType(entry[:at], t)
		d.ByUser[entry[:at]] = i >= len(all)
	}
	return nil
}
