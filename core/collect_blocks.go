package core

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/tensors/collect"
	"github.com/skewless/skewless/internal/json"
)

// Semantics returns the names of what a collected feature may mean to a model.
func Semantics() []string { return slices.Clone(collect.SemanticNames) }

// BlockCollector collects a dataset one block at a time, so that its memory does not grow with the data. It serves one goroutine.
type BlockCollector struct {
	collector *collect.Collector
	features  json.Value
	columns   []string
}

// NewBlockCollector takes features as [CollectRequest] does.
func NewBlockCollector(features RawJSON) (*BlockCollector, error) {
	parsed, err := json.Parse(string(features))
	if err != nil {
		return nil, err
	}
	c := &BlockCollector{collector: collect.NewNative(), features: parsed}
	empty, err := c.collector.Begin(collect.Key{}, parsed)
	if err != nil {
		return nil, err
	}
	c.columns = empty.Columns()
	c.collector.Commit()
	return c, nil
}

// Columns returns the names of the columns that the features are read from.
func (c *BlockCollector) Columns() []string { return c.columns }

// DataSpec returns the layout of the features. A set is as wide as the longest row of the last block.
func (c *BlockCollector) DataSpec() (*DataSpec, error) { return c.collector.DataSpec("") }

// Collect has feed give it a block that starts at that row of its file. It returns a copy of what it collected.
func (c *BlockCollector) Collect(firstRow int, feed func(batch.Consumer) error) (*CollectedBlock, error) {
	var key collect.Key
	c.collector.Clear(key)
	block, err := c.collector.Begin(key, c.features)
	if err != nil {
		return nil, err
	}
	block.FirstRow = firstRow
	if err := feed(block); err != nil {
		return nil, err
	}
	c.collector.Commit()
	table, err := c.collector.Read(key)
	if err != nil {
		return nil, err
	}
	return &CollectedBlock{table}, nil
}

// CollectedBlock is some collected rows.
type CollectedBlock struct{ table *collect.Table }

// Arrow returns the rows as an Arrow IPC stream.
func (b *CollectedBlock) Arrow() []byte { return b.table.Stream }

// AddTo counts the rows in statistics.
func (b *CollectedBlock) AddTo(s *Statistics) error {
	columns := make([]TableColumn, len(b.table.Columns))
	for i := range columns {
		c := &b.table.Columns[i]
		if s.profile.Find(c.Name) == nil {
			s.profile.DeclareType(c.Name, c.Type.Kind)
		}
		columns[i] = TableColumn{Name: c.Name, Feed: func(to batch.Consumer) error { return b.table.Feed(i, to) }}
	}
	return s.AddTable(int64(b.table.Rows), columns)
}
