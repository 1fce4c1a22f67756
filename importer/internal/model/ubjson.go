package model

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/skewless/skewless/internal/json"
)

// ubjsonReader rewrites Universal Binary JSON as JSON text. After an error it reads only zeros.
type ubjsonReader struct {
	rest []byte
	text []byte
	err  error
}

func isUBJSON(data []byte) bool {
	return len(data) > 2 && data[0] == '{' && bytes.IndexByte([]byte("iUIlL#$"), data[1]) >= 0
}

func ubjsonToText(data []byte) ([]byte, error) {
	r := &ubjsonReader{rest: data}
	r.value(r.marker(), 0)
	if len(r.rest) > 0 {
		r.fail("more follows its end")
	}
	return r.text, r.err
}

func (r *ubjsonReader) fail(problem string) {
	if r.err == nil {
		r.err = damaged("it is not valid UBJSON, as %s", problem)
	}
	r.rest = nil
}

func (r *ubjsonReader) take(size int) []byte {
	if size > len(r.rest) {
		r.fail("it is cut short")
		return make([]byte, 8)
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *ubjsonReader) marker() byte { return r.take(1)[0] }

// skip reads a marker only if it comes next.
func (r *ubjsonReader) skip(marker byte) bool {
	if len(r.rest) == 0 || r.rest[0] != marker {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *ubjsonReader) integer(marker byte) int64 {
	switch marker {
	case 'i':
		return int64(int8(r.marker()))
	case 'U':
		return int64(r.marker())
	case 'I':
		return int64(int16(binary.BigEndian.Uint16(r.take(2))))
	case 'l':
		return int64(int32(binary.BigEndian.Uint32(r.take(4))))
	case 'L':
		return int64(binary.BigEndian.Uint64(r.take(8)))
	}
	r.fail("the marker " + strconv.QuoteRune(rune(marker)) + " is not known")
	return 0
}

// count reads a length. None can pass the bytes that are left, so none can make the reader work without end.
func (r *ubjsonReader) count() int {
	n := r.integer(r.marker())
	if n < 0 || n > int64(len(r.rest)) {
		r.fail("it is cut short")
		return 0
	}
	return int(n)
}

func (r *ubjsonReader) string() { r.text = json.AppendString(r.text, string(r.take(r.count()))) }

func (r *ubjsonReader) value(marker byte, depth int) {
	switch marker {
	case 'Z':
		r.text = append(r.text, "null"...)
	case 'T', 'F':
		r.text = strconv.AppendBool(r.text, marker == 'T')
	case 'd':
		r.text = json.AppendFloat(r.text, float64(math.Float32frombits(binary.BigEndian.Uint32(r.take(4)))), 32)
	case 'D':
		r.text = json.AppendFloat(r.text, math.Float64frombits(binary.BigEndian.Uint64(r.take(8))), 64)
	case 'S':
		r.string()
	case '[':
		r.container('[', ']', depth)
	case '{':
		r.container('{', '}', depth)
	default:
		r.text = strconv.AppendInt(r.text, r.integer(marker), 10)
	}
}

func (r *ubjsonReader) container(opener, closer byte, depth int) {
	if depth == json.MaxDepth {
		r.fail("it is nested too deeply")
		return
	}
	var itemMarker byte
	if r.skip('$') {
		itemMarker = r.marker()
		if bytes.IndexByte([]byte("iUIlLdDS"), itemMarker) < 0 {
			r.fail("a typed list holds neither numbers nor text")
		}
	}
	count := -1
	if r.skip('#') {
		count = r.count()
	}
	r.text = append(r.text, opener)
	for i := 0; r.err == nil && i != count; i++ {
		if count < 0 && r.skip(closer) {
			break
		}
		if i > 0 {
			r.text = append(r.text, ',')
		}
		if opener == '{' {
			r.string()
			r.text = append(r.text, ':')
		}
		marker := itemMarker
		if marker == 0 {
			marker = r.marker()
		}
		r.value(marker, depth+1)
	}
	r.text = append(r.text, closer)
}
