package collect

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/json"
)

// Append is the [batch.Consumer] that adds one batch. Its rows count only once
// [Collector.Commit] is called, so a batch that fails in any chunk leaves nothing behind.
type Append struct {
	// FirstRow is the number that errors give the batch's first row, if it is part of a larger whole.
	FirstRow int

	collector *Collector
	key       Key
	id        int    // It is new for each batch.
	model     *model // It is nil unless an append is under way.
	features  []*feature

	// These are what [Collector.Abort] goes back to.
	before         []feature
	featuresBefore int
	bytesBefore    int

	binding  binding
	recorder validate.Recorder

	// These are scratch memory.
	cells batch.Cells
	nulls []int32
}

// Begin starts to append a batch. The features are an object that gives each name its semantic,
// or an object of "semantic" and an input's settings. If it is absent, they are all of the model's.
func (c *Collector) Begin(key Key, features json.Value) (*Append, error) {
	c.Abort()
	m := c.models.get(key.Model)
	if m == nil {
		m = &model{}
		c.models.put([]byte(key.Model), m)
	}
	a := &c.pending
	a.collector = c
	a.key = key
	a.id++
	a.model = m
	a.featuresBefore = len(m.features)
	a.bytesBefore = c.used
	a.FirstRow = 0
	a.recorder.Reset()
	if err := a.choose(features); err != nil {
		c.Abort()
		return nil, err
	}
	return a, nil
}

// choose finds or makes the features that the batch appends to.
func (a *Append) choose(definitions json.Value) error {
	if !definitions.Exists() {
		for _, f := range a.model.features {
			a.add(f)
		}
	}
	if definitions.Kind() == json.Object {
		for c := definitions.Walk(); c.Next(); {
			if err := a.addNamed(c.Key.Text(), c.Value); err != nil {
				return err
			}
		}
	}
	if len(a.features) == 0 {
		return fault.New(fault.Usage, "no features are given, and the model %q needs some", a.key.Model).
			WithHint(`Give each column's semantic, as in features: {"age": "numerical", "city": "categorical"}.`)
	}
	return nil
}

// addNamed adds the feature of that name, which may be new to the model.
// What it keeps of the name and the definition is a copy, since the caller's text may not outlive the call.
func (a *Append) addNamed(name string, definition json.Value) error {
	m := a.model
	f := m.feature(name)
	if f == nil {
		if len(m.features) == limit.Default.Columns {
			return fault.New(fault.Limit, "the model %q would have more features than the limit of %d", a.key.Model, len(m.features))
		}
		f = &feature{name: string([]byte(name))}
		m.add(f)
		if err := a.reserve(f.nameSize(a.key.Model)); err != nil {
			return err
		}
	}
	if f.appendID == a.id {
		return fault.New(fault.Usage, "the feature %q is named twice", f.name)
	}
	a.add(f)
	if f.definition.String() == definition.String() {
		return nil
	}
	return f.define(json.Of(definition), "", &a.recorder)
}

func (a *Append) add(f *feature) {
	f.appendID = a.id
	a.features = append(a.features, f)
	a.before = append(a.before, *f)
}

// Commit keeps the batch that was begun, and returns its number of rows.
func (c *Collector) Commit() int {
	a := &c.pending
	split := a.key.Split
	added := 0
	if a.model != nil {
		added = a.features[0].splits[split].rows - a.before[0].splits[split].rows
	}
	a.end()
	return added
}

// Abort undoes the batch that was begun, if there is one.
func (c *Collector) Abort() {
	a := &c.pending
	m := a.model
	if m == nil {
		return
	}
	for i, f := range a.features {
		before := &a.before[i]
		f.splits[a.key.Split].restore(&before.splits[a.key.Split], &c.spare)
		// The buffers have been cut back in place. All else comes from the copy.
		before.splits = f.splits
		*f = *before
	}
	m.keep(a.featuresBefore)
	if a.featuresBefore == 0 {
		c.models.drop(a.key.Model)
	}
	c.used = a.bytesBefore
	a.end()
}

func (a *Append) end() {
	clear(a.features)
	clear(a.before)
	a.model = nil
	a.features = a.features[:0]
	a.before = a.before[:0]
}

// reserve counts bytes that are about to be stored.
func (a *Append) reserve(bytes int) error {
	c := a.collector
	c.used += bytes
	if c.used > c.limit {
		return fault.Exceeded("memoryBytes", c.limit, "the collector holds %d bytes, and this batch would take it to %d or more", a.bytesBefore, c.used).
			WithHint(`Nothing of it was appended. Read what is there and reset, or raise "memoryBytes".`)
	}
	return nil
}

// Columns returns the names of the columns that the features are read from.
func (a *Append) Columns() []string {
	names := make([]string, len(a.features))
	for i, f := range a.features {
		names[i] = f.input.Column
	}
	return names
}

// ChunkRows implements [batch.Consumer]. A copy has no results to keep in the cache, so it
// gains from fewer crossings into the module, for as long as a chunk's values are few.
func (a *Append) ChunkRows() int {
	width := 1
	for _, f := range a.features {
		width += max(f.input.Type.Width, 1)
	}
	return max(min(chunkValues/width, 8*batch.ChunkRows), 1)
}

const chunkValues = 1 << 16

// Consume implements [batch.Consumer].
func (a *Append) Consume(chunk *batch.Chunk) error {
	if a.model == nil {
		return errInterrupted()
	}
	a.recorder.Start(chunk)
	if a.recorder.Failed() {
		return a.recorder.Report().Err()
	}
	chunk, err := a.bind(chunk)
	if err != nil {
		return err
	}
	for i, f := range a.features {
		if err := a.consume(f, chunk, a.binding.slotOf[i]); err != nil {
			return err
		}
	}
	return nil
}

// consume appends column j of a chunk to a feature.
func (a *Append) consume(f *feature, chunk *batch.Chunk, j int) error {
	if !f.settled {
		cells := chunk.Column(j, &a.cells)
		if kind := kindOf(&cells); kind != "" {
			if err := f.define(f.definition, kind, &a.recorder); err != nil {
				return err
			}
			f.settled = true
		}
	}
	if len(chunk.Sources) > 0 && a.copyDirectly(f, &chunk.Sources[j], chunk.Rows) {
		return nil
	}
	f.reader.Read(chunk, j)
	if !a.recorder.Failed() {
		if err := a.store(f, &f.reader.Out); err != nil {
			return err
		}
	}
	if a.recorder.Failed() {
		return a.refusal(f)
	}
	return nil
}

// refusal is the error for the rules that a feature broke. A value of the wrong type is reported with that type and the semantic.
func (a *Append) refusal(f *feature) error {
	report := a.recorder.Report()
	for i := range report.Violations {
		v := &report.Violations[i]
		// Only this chunk was read, so the report does not know how many rows are like it.
		v.Count = 1
		e := &v.Examples[0]
		e.Row += a.FirstRow
		if v.Rule == validate.RuleType {
			e.Found = typeName(e) + e.Found
			e.Expected += " for the semantic " + f.semantic.String()
		}
	}
	return report.Err()
}

// typeName returns the words that go before an example's value, such as "the string ".
func typeName(e *batch.Example) string {
	value := json.Raw([]byte(e.Value))
	_, whole := value.Int()
	kind := value.Kind()
	switch {
	case e.Found != "" && e.Found[0] == '"':
		return "the string "
	case kind == json.Bool:
		return "the boolean "
	case whole:
		return "the integer "
	case kind == json.Number:
		return "the float "
	}
	return "" // The description of a list, an object or a timestamp already names its type.
}
