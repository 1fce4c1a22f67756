package expr

import (
	"math"
	"strconv"
	"strings"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/text"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/raw"
)

// This file has the conversions between numbers, text and times.

func (c *compiler) conversion(name string, v value) value {
	isText := v.kind == column.String
	switch {
	case name == "string":
		return c.asText(v)
	case name == "timestamp" && isText:
		return c.emit(column.Timestamp, parseTimes(nil), v)
	case name == "timestamp" && v.kind == column.Timestamp:
		return v
	case name == "timestamp":
		return c.formula("_time(int(floor(a)) * 1000000 + int(round((_float64(a) - floor(a)) * 1e6)))", v)
	case name == "int" && isText:
		return c.emit(column.Int64, parseInts, v)
	case name == "int":
		c.need(isNumber(v), "a number or text", v)
		return c.convert(v, column.Int64)
	case isText && name != "_float64":
		v = c.emit(column.Float64, parseFloats, v)
	}
	kind := column.Float64
	if name == "float32" {
		kind = column.Float32
	}
	v = c.convert(c.asFloat(v), kind)
	return value{kind: kind, register: c.place(v, v.shape), shape: v.shape}
}

// asText spells a value of any kind.
func (c *compiler) asText(v value) value {
	if v.kind == column.String || v.kind == null {
		return c.convert(v, column.String)
	}
	kind := v.kind
	return c.emit(column.String, func(out *register, a, _, _ *column.Column) {
		out.Text = out.Text[:0]
		for i := range out.Spans {
			start := len(out.Text)
			if a.IsMissing(i) {
				out.setMissing(i)
				continue
			}
			out.Text = appendValue(out.Text, kind, a, i)
			out.endText(i, start)
		}
	}, v)
}

func appendValue(dst []byte, kind column.Kind, a *column.Column, i int) []byte {
	switch kind {
	case column.Bool:
		return strconv.AppendBool(dst, a.F64[i] != 0)
	case column.Float32:
		return appendFloat(dst, a.F64[i], 32)
	case column.Float64:
		return appendFloat(dst, a.F64[i], 64)
	case column.Uint64:
		return strconv.AppendUint(dst, uint64(a.I64[i]), 10)
	case column.Timestamp:
		return literal.AppendTime(dst, a.I64[i])
	}
	return strconv.AppendInt(dst, a.I64[i], 10)
}

// appendFloat spells a float as Python does.
func appendFloat(dst []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	case size >= 1e16 || size < 1e-4 && size != 0:
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	}
	dst = strconv.AppendFloat(dst, x, 'f', -1, bits)
	if x == math.Trunc(x) {
		dst = append(dst, ".0"...)
	}
	return dst
}

// roundDecimal rounds the exact value of a float, as Python's round does. NumPy's way is the formula of round.
func roundDecimal(out *register, a, digits, _ *column.Column) {
	const mostDigits = 330 // No float has a significant digit further from the point.
	for i, x := range a.F64[:len(out.F64)] {
		if digits.I64[i] < 0 {
			out.F64[i] = column.NaN64()
			continue
		}
		out.Text = strconv.AppendFloat(out.Text[:0], x, 'f', int(min(digits.I64[i], mostDigits)), 64)
		out.F64[i], _ = strconv.ParseFloat(raw.View(out.Text), 64) // What strconv wrote, it can read.
	}
	out.flowMissing(digits)
}

// asCells views texts as the cells of a file, for the quick readers of plainly spelled numbers.
func (r *register) asCells(a *column.Column) batch.Cells {
	for len(r.tags) < r.size {
		r.tags = append(r.tags, batch.Field)
	}
	return batch.Cells{Tags: r.tags[:r.size], Bits: raw.Cast[uint64](a.Spans), Text: a.Text}
}

// numeral returns text without white space around it, or "" if it has other bytes than those allowed.
func numeral(s []byte, allowed string) string {
	start, end := text.Trim(s)
	for _, b := range s[start:end] {
		if strings.IndexByte(allowed, b) < 0 {
			return ""
		}
	}
	return raw.View(s[start:end])
}

// parseFloats takes what Python's float takes, and so no thousands marks or currency signs.
func parseFloats(out *register, a, _, _ *column.Column) {
	cells := out.asCells(a)
	for i := 0; i < out.size; i++ {
		i = literal.Floats(out.F64, &cells, i, literal.Style{Decimal: '.'})
		if i == out.size {
			break
		}
		out.F64[i] = column.NaN64()
		s := numeral(a.Bytes(i), "0123456789+-.eEinftyINFTY")
		if s == "" {
			continue
		}
		x, err := strconv.ParseFloat(s, 64)
		if err == nil || math.IsInf(x, 0) {
			out.F64[i] = x
		}
	}
}

func parseInts(out *register, a, _, _ *column.Column) {
	for i := range out.I64 {
		s := numeral(a.Bytes(i), "0123456789+-")
		if s == "" {
			out.setMissing(i)
			continue
		}
		n, err := strconv.ParseInt(s, 10, 64)
		out.I64[i] = n
		if err != nil {
			out.setMissing(i)
		}
	}
}

// toInt cuts off fractions. A number that does not fit is missing.
func toInt(out *register, a, _, _ *column.Column) {
	dst := out.I64
	if a.Kind == column.Float64 {
		for i, x := range a.F64[:len(dst)] {
			if x >= -0x1p63 && x < 0x1p63 {
				dst[i] = int64(x)
			} else {
				out.setMissing(i)
			}
		}
		return
	}
	for i, n := range a.I64[:len(dst)] {
		dst[i] = n
		if n < 0 && a.Kind == column.Uint64 {
			out.setMissing(i)
		}
	}
	out.flowMissing(a)
}
