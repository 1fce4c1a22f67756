package profile

import "github.com/skewless/skewless/core/batch"

// Consumer returns what gathers a batch of this one column, once its profile has selected it. The caller
// counts the rows. Different columns may be gathered at the same time.
func (c *Column) Consumer() batch.Consumer { return &columnConsumer{column: c} }

type columnConsumer struct {
	column  *Column
	scratch scratch
}

func (*columnConsumer) Select(names []string, _ bool) ([]string, error) { return names, nil }
func (*columnConsumer) Wants(string) bool                               { return false }
func (*columnConsumer) ChunkRows() int                                  { return 2 * batch.ChunkRows }

func (c *columnConsumer) Consume(chunk *batch.Chunk) error {
	cells := chunk.Column(0, &c.scratch.cells)
	c.column.consume(&cells, &c.scratch)
	return nil
}
