// Package collect gathers training examples into columns, keyed by model, feature and split,
// as TensorFlow Decision Forests does before it trains.
package collect

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// Split is the use of a dataset.
type Split int

// The splits of a model.
const (
	Training Split = iota
	Validation
)

// SplitNames spells the splits, in the order of their values.
var SplitNames = []string{"training", "validation"}

// The bounds of a collector's memory. The largest leaves a module's 4 GiB room for copies that
// are read back: running out would end the instance, and lose all that it has collected.
const (
	DefaultMemoryBytes = 256 << 20
	MaxMemoryBytes     = 512 << 20
)

// Collector holds the accumulators of any number of models. Each method first
// undoes an append that was begun but not committed.
type Collector struct {
	models  models
	limit   int
	used    int
	spare   spareBlocks
	pending Append
}

// Key names the accumulators of one split of a model.
type Key struct {
	Model string
	Split Split
}

// New returns a collector that holds at most that many bytes, or the default if it is 0.
func New(memoryBytes int) (*Collector, error) {
	if memoryBytes < 0 || memoryBytes > MaxMemoryBytes {
		return nil, fault.New(fault.Usage, "memoryBytes is %d, expected a whole number from 1 to %d", memoryBytes, MaxMemoryBytes)
	}
	if memoryBytes == 0 {
		memoryBytes = DefaultMemoryBytes
	}
	return &Collector{limit: memoryBytes}, nil
}

// NewNative returns a collector for use outside the module, bounded only by its 32-bit offsets.
func NewNative() *Collector { return &Collector{limit: math.MaxInt32} }

// Bytes returns the size of what has been collected, which is what the limit bounds.
func (c *Collector) Bytes() int {
	c.Abort()
	return c.used
}

// find returns a model's features of those names, or all of them if there are no names.
func (c *Collector) find(name string, names []string) ([]*feature, error) {
	c.Abort()
	m := c.models.get(name)
	if m == nil {
		return nil, fault.New(fault.Usage, "nothing has been collected for the model %q", name)
	}
	if len(names) == 0 {
		return m.features, nil
	}
	found := make([]*feature, len(names))
	for i, wanted := range names {
		found[i] = m.feature(wanted)
		if found[i] == nil {
			var known []string
			for _, f := range m.features {
				known = append(known, f.name)
			}
			return nil, fault.New(fault.Usage, "the model %q has no feature %q", name, wanted).WithHint("%s", fault.Choose(wanted, known))
		}
	}
	return found, nil
}

// commonRows returns the number of rows that features have in common.
func commonRows(features []*feature, split Split) (int, error) {
	first := features[0]
	for _, f := range features {
		a := first.splits[split].rows
		b := f.splits[split].rows
		if a != b {
			return 0, fault.New(fault.Usage, "%q has %d %s rows, but %q has %d", first.name, a, SplitNames[split], f.name, b).
				WithHint("Append the rows that are lacking, or name the features to read.")
		}
	}
	return first.splits[split].rows, nil
}

// Count returns the rows of the named features, or of all, which must have equally many.
// A model that has been given nothing has none.
func (c *Collector) Count(key Key, names ...string) (int, error) {
	features, err := c.find(key.Model, names)
	if c.models.get(key.Model) == nil {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	return commonRows(features, key.Split)
}

// Clear drops the rows of one split. The model keeps its features and their types.
func (c *Collector) Clear(key Key) {
	features, _ := c.find(key.Model, nil)
	for _, f := range features {
		c.used -= f.splits[key.Split].size()
		f.splits[key.Split].restore(&store{}, &c.spare)
	}
}

// Forget drops a model: its rows and its features.
func (c *Collector) Forget(model string) {
	features, _ := c.find(model, nil)
	for _, f := range features {
		c.used -= f.nameSize(model) + f.splits[Training].size() + f.splits[Validation].size()
	}
	c.models.drop(model)
}

// Reset drops every model.
func (c *Collector) Reset() { *c = Collector{limit: c.limit} }

// DataSpec returns the layout of a model's features as matrices. A set is a sparse
// column, as wide as its longest row in either split; every other feature is dense.
func (c *Collector) DataSpec(model string) (*batch.DataSpec, error) {
	features, err := c.find(model, nil)
	if err != nil {
		return nil, err
	}
	var dense, sparse []batch.DataSpecColumn
	for _, f := range features {
		column := batch.DataSpecColumn{Name: f.name, OriginalType: batch.OriginalCategorical, Size: f.input.Type.Width}
		if f.semantic == Numerical {
			column.OriginalType = batch.OriginalFloat
		}
		if f.semantic == CategoricalSet {
			column.Size = max(f.splits[Training].longest, f.splits[Validation].longest)
			sparse = append(sparse, column)
		} else {
			dense = append(dense, column)
		}
	}
	return batch.NewDataSpec(dense, sparse)
}
