// Package batch is data as a caller gives it, before a pipeline's types are applied:
// Arrow buffers, or the loosely typed cells of rows and text files.
package batch

import "slices"

// ChunkRows is the usual number of rows in a chunk, so that its columns stay in the cache. A power
// of two would put the cells of one row in the same cache set.
const ChunkRows = 248

// KeysColumn is a reserved name that a consumer of keyed rows may select. Its cell stays Absent unless a row
// has keys and none of them was selected. It is then a List of the row's keys, for the consumer to judge.
const KeysColumn = "\x00keys"

// Chunk is some consecutive rows of a batch, in the columns that a [Consumer] selected.
// Its memory is the caller's: it is never changed, and is not valid after Consume returns.
type Chunk struct {
	Rows int

	// Cells holds the loosely typed columns. Column j starts at cell j*Stride.
	Cells  Cells
	Stride int

	// Sources is empty if every column is in Cells, and else has an entry for each.
	Sources []Source

	// Lines gives each row's line in a text file, from 1. It is empty for other batches.
	Lines []int
	// Malformed lists the rows of a text file that could not be split into cells,
	// such as one with a cell too many. All their cells are Absent.
	Malformed []Malformed
	// DecimalComma says that the file writes numbers as 1.234,5.
	DecimalComma bool
	// Separator stands between the cells of a CSV file, and is 0 in every other batch.
	Separator byte
}

// Malformed is a row that is invalid as a whole.
type Malformed struct {
	Row      int    // Row is its place in the chunk.
	Found    string // Found says what it has, such as "16 cells".
	Expected string // Expected says what it should have, such as "15 cells, as in the header".
	Text     string // Text is the start of the row as it is written.
}

// isTyped reports whether column j is in a source, and not in the cells.
func (c *Chunk) isTyped(j int) bool { return len(c.Sources) > 0 && c.Sources[j].Format != InCells }

// Column returns column j as cells, whatever form it was given in. A typed source
// is converted into scratch, which keeps its capacity for the next chunk.
func (c *Chunk) Column(j int, scratch *Cells) Cells {
	if c.isTyped(j) {
		c.Sources[j].toCells(c.Rows, scratch)
		return *scratch
	}
	cells := c.Cells
	start := j * c.Stride
	cells.Tags = cells.Tags[start : start+c.Rows]
	cells.Bits = cells.Bits[start : start+c.Rows]
	return cells
}

// Clone copies a chunk whose columns are all in Cells.
func (c *Chunk) Clone() *Chunk {
	cells := Cells{
		Tags:     slices.Clone(c.Cells.Tags),
		Bits:     slices.Clone(c.Cells.Bits),
		Text:     slices.Clone(c.Cells.Text),
		ItemTags: slices.Clone(c.Cells.ItemTags),
		ItemBits: slices.Clone(c.Cells.ItemBits),
	}
	return &Chunk{Rows: c.Rows, Stride: c.Stride, Cells: cells}
}

// Consumer takes a batch one chunk at a time. Validation, transformation, fitting,
// statistics and collection are all consumers, so each takes every form of batch.
type Consumer interface {
	// Select is given the batch's column names and returns those to read, in the order
	// that chunks must hold them. If keyed, the batch is rows that name their own values
	// (objects, tf.Examples), names are those met so far, and the result may hold others.
	// Otherwise it holds only names that were given.
	Select(names []string, keyed bool) ([]string, error)
	// Wants reports whether a key that was not selected should be. If so, the rows before
	// it are consumed, and Select is called again with that key added.
	Wants(name string) bool
	// ChunkRows returns the most rows that a chunk may have, given the last selection.
	ChunkRows() int
	// Consume takes the next rows.
	Consume(chunk *Chunk) error
}
