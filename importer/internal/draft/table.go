package draft

import (
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// mostInline is the most numbers of a table that are written for people to read.
const mostInline = 256

// ReadTable reads a matrix as float32, in any form that a pipeline file may have it.
func ReadTable(v json.Value) (table *column.Column, err error) {
	defer spec.Catch(&err)
	return spec.Node{}.Rewritten(v).Table(column.Float32), nil
}

// WriteTable writes a small matrix of float32 as numbers, and packs a large one.
func WriteTable(t *column.Column) json.Value {
	switch {
	case len(t.F32) > mostInline:
		bytes, _ := binary.Append(nil, binary.LittleEndian, t.F32) // which fails only for other types
		return json.Members("dtype", "float32", "shape", []int{t.Rows, t.Width}, "base64", base64.StdEncoding.EncodeToString(bytes))
	case t.Width == 1:
		return json.Of(t.F32)
	}
	var rows []json.Value
	for row := range slices.Chunk(t.F32, t.Width) {
		rows = append(rows, json.Of(row))
	}
	return json.Of(rows)
}
