package draft

import (
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/json"
)

// mostInline is the most numbers of a table that are written for people to read.
const mostInline = 256

// WriteTable writes a small matrix of float32 as numbers, and packs a large one.
func WriteTable(t core.Table) json.Value {
	switch {
	case len(t.Values) > mostInline:
		bytes, _ := binary.Append(nil, binary.LittleEndian, t.Values) // This fails only for other types.
		return json.Members("dtype", "float32", "shape", []int{t.Rows, t.Width}, "base64", base64.StdEncoding.EncodeToString(bytes))
	case t.Width == 1:
		return json.Of(t.Values)
	}
	var rows []json.Value
	for row := range slices.Chunk(t.Values, t.Width) {
		rows = append(rows, json.Of(row))
	}
	return json.Of(rows)
}
