package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/read/decode"
)

// The formats of text.
const (
	CSV       = decode.CSV
	JSONLines = decode.JSONLines
	Examples  = decode.Examples
)

// ReadText gives a consumer all the rows of a text.
func ReadText(text []byte, options TextOptions, to batch.Consumer) error {
	decoder := decode.New(options, to)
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
	return decode.ReadHeader(text, final, options)
}
