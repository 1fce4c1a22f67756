package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/read/bind"
	"github.com/skewless/skewless/core/internal/read/decode"
)

// The formats of text.
const (
	CSV       = batch.CSV
	JSONLines = batch.JSONLines
	Examples  = batch.Examples
)

// ReadText gives a consumer all the rows of a text.
func ReadText(text []byte, options TextOptions, to batch.Consumer) error {
	decoder := decode.New(decode.Options(options), to)
	for {
		used, done, err := decoder.Step(text, true)
		if done || err != nil {
			return err
		}
		text = text[used:]
	}
}

// ReadHeader reads the header at the start of a CSV file, and returns the options that read the rows after it.
// If the header is not found and the text is not final, more text is needed.
func ReadHeader(text []byte, final bool, options TextOptions) (rest TextOptions, used int, found bool, err error) {
	after, used, found, err := decode.ReadHeader(text, final, decode.Options(options))
	return TextOptions(after), used, found, err
}

// PassRows makes the options of one part of a file those of the next, given that part's whole rows and its number of line ends.
func PassRows(options *TextOptions, rows []byte, lines int) {
	(*decode.Options)(options).Pass(rows, lines)
}

// Spaces is the separator of a file whose cells stand between runs of spaces or tabs.
const Spaces = batch.Spaces

// TextEnding keeps the last rows of a CSV file that is read in parts, to refuse a last row of totals.
type TextEnding = decode.Ending

// CheckText refuses a file whose first bytes show that it is not text.
func CheckText(head []byte) error { return decode.CheckText(head) }

// IsHeader reports whether a line is the given header, whatever byte order mark or line end either has.
func IsHeader(line, header string) bool { return decode.IsHeader(line, header) }

// CheckUnfinishedText returns the error, if there is one, in a text that may go on.
func CheckUnfinishedText(text []byte, options TextOptions) error {
	decoder := decode.New(decode.Options(options), discarder{})
	for {
		used, _, err := decoder.Step(text, false)
		if used == 0 || err != nil {
			return err
		}
		text = text[used:]
	}
}

// discarder is a consumer that reads no column.
type discarder struct{}

func (discarder) Select([]string, bool) ([]string, error) { return nil, nil }
func (discarder) Wants(string) bool                       { return false }
func (discarder) ChunkRows() int                          { return batch.ChunkRows }
func (discarder) Consume(*batch.Chunk) error              { return nil }

// NeedsOneOf returns a test of whether a table's column is one of these, in any spelling that a pipeline would take.
func NeedsOneOf(columns []string) func(name string) bool {
	var spellings hashtable.Strings
	for _, name := range columns {
		spellings.Add(bind.Fold(nil, name))
	}
	return func(name string) bool { return spellings.Find(bind.Fold(nil, name)) >= 0 }
}
