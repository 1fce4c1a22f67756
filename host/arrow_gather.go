package host

import (
	"fmt"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
)

// gather copies values one by one into a plain layout.
func (c *columnCopy) gather(s *batch.Source, values arrow.Array, start, end int) string {
	dictionary, _ := values.(*array.Dictionary)
	source := values
	if dictionary != nil {
		source = dictionary.Dictionary()
	}
	format, size := formatOf(source.DataType())
	text := textOf(source)
	if size == 0 && text == nil {
		return fmt.Sprintf("the Arrow type %s, which skewless does not read", values.DataType())
	}
	c.data = c.data[:0]
	c.text = c.text[:0]
	if size == 0 {
		format = batch.Text
		c.data = append(c.data, 0, 0, 0, 0)
	}
	clear(column.Resize(&c.valid, (end-start+7)/8))
	allValid := true
	for i := range end - start {
		at := start + i
		valid := values.IsValid(start + i)
		if valid && dictionary != nil {
			at = dictionary.GetValueIndex(at)
			valid = source.IsValid(at)
		}
		allValid = allValid && valid
		if valid {
			c.valid[i/8] |= 1 << (i % 8)
		}
		switch {
		case size == 0:
			if valid {
				c.text = append(c.text, text(at)...)
			}
			c.data = append(c.data, column.Cast[byte]([]int32{int32(len(c.text))})...)
		case valid:
			c.data = append(c.data, source.Data().Buffers()[1].Bytes()[(source.Data().Offset()+at)*size:][:size]...)
		default:
			c.data = append(c.data, make([]byte, size)...)
		}
	}
	if len(c.text) > math.MaxInt32 {
		return "strings that are too long"
	}
	s.Format = format
	s.Data = c.data
	s.Text = c.text
	if !allValid {
		s.Valid = batch.Bitmap{Bytes: c.valid}
	}
	return ""
}

// textOf returns a reader of an array's values as text, or nil. The core reads a decimal from its digits.
func textOf(values arrow.Array) func(i int) string {
	switch a := values.(type) {
	case interface{ Value(int) string }:
		return a.Value
	case interface{ Value(int) []byte }:
		return func(i int) string { return column.View(a.Value(i)) }
	case *array.Decimal128:
		return func(i int) string {
			return decimalText(a.Value(i).BigInt(), a.DataType().(*arrow.Decimal128Type).Scale)
		}
	case *array.Decimal256:
		return func(i int) string {
			return decimalText(a.Value(i).BigInt(), a.DataType().(*arrow.Decimal256Type).Scale)
		}
	case *array.Float16:
		return func(i int) string { return fault.Sprintf("%v", float64(a.Value(i).Float32())) }
	case *array.Boolean:
		return a.ValueStr
	}
	return nil
}

func decimalText(digits fmt.Stringer, scale int32) string {
	if scale == 0 { // 15e0 would be inferred as a code
		return digits.String()
	}
	return fmt.Sprintf("%se%+d", digits, -scale)
}
