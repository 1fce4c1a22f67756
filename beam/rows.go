// Package skewbeam gathers statistics, fits and transforms in Apache Beam pipelines,
// with the results of a local run. It takes bounded collections in the global window.
package skewbeam

import (
	"errors"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host/dataset"
)

// Format says how to read a PCollection of strings, each of which is one row, as textio.Read gives them.
// The zero value reads JSON objects.
type Format struct {
	// Header, if not empty, is the first line of CSV files. Rows that equal it are dropped, whatever their line ends and byte order marks.
	Header string
}

// blockBytes is about how much text is decoded at once.
const blockBytes = 1 << 20

// buffer gathers rows into blocks.
type buffer struct {
	format Format
	text   []byte
}

// add takes a row, and reports whether a block is due.
func (b *buffer) add(row string) bool {
	row = strings.TrimSuffix(row, "\r")
	row = strings.TrimPrefix(row, "\ufeff")
	if !core.IsHeader(row, b.format.Header) {
		b.text = append(b.text, row...)
		b.text = append(b.text, '\n')
	}
	return len(b.text) >= blockBytes
}

// take returns the rows added since the last call, or nil. The names are those of a pipeline's inputs.
func (b *buffer) take(expected []string) (*dataset.Block, error) {
	if len(b.text) == 0 {
		return nil, nil
	}
	block := &dataset.Block{Data: b.text, Decode: core.TextOptions{Format: core.JSONLines, Expected: expected}}
	b.text = nil
	if b.format.Header == "" {
		return block, nil
	}
	// Rows come in no order, so an empty one cannot misplace the results of others, and no row is a file's last.
	options := core.TextOptions{HeaderLine: 1, Expected: expected}.SkippingEmptyRows()
	header := strings.TrimRight(b.format.Header, "\r\n") + "\n"
	var err error
	block.Decode, _, _, err = core.ReadHeader([]byte(header), true, options)
	block.Decode.Part = true
	return block, err
}

// withoutLine takes the line out of an error: it counts the lines of a block, and not of any file.
func withoutLine(err error) error {
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		failure.Line = 0
	}
	return err
}
