package host

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
)

// gather copies values one by one into a plain layout.
func (c *columnCopy) gather(s *batch.Source, values arrow.Array, start, end int) string {
	dictionary, _ := values.(*array.Dictionary)
	source := values
	if dictionary != nil {
		source = dictionary.Dictionary()
	}
	format, size, appendNumber := numbersOf(source)
	text := textOf(source)
	c.data = c.data[:0]
	c.text = c.text[:0]
	if appendNumber == nil {
		if text == nil {
			return fmt.Sprintf("the Arrow type %s, which skewless does not read", values.DataType())
		}
		format = batch.Text
		c.data = append(c.data, 0, 0, 0, 0)
	}
	clear(raw.Resize(&c.valid, (end-start+7)/8))
	allValid := true
	for i := range end - start {
		at := start + i
		valid := values.IsValid(at)
		if valid && dictionary != nil {
			at = dictionary.GetValueIndex(at)
			valid = source.IsValid(at)
		}
		allValid = allValid && valid
		if valid {
			c.valid[i/8] |= 1 << (i % 8)
		}
		switch {
		case appendNumber == nil:
			if valid {
				c.text = append(c.text, text(at)...)
			}
			c.data = binary.LittleEndian.AppendUint32(c.data, uint32(len(c.text)))
		case valid:
			c.data = appendNumber(c.data, at)
		default:
			c.data = append(c.data, make([]byte, size)...)
		}
	}
	if len(c.text) > math.MaxInt32 {
		return "strings that are too long"
	}
	s.Format = format
	s.Local = isLocal(source.DataType())
	s.Data = c.data
	s.Text = c.text
	if !allValid {
		s.Valid = batch.Bitmap{Bytes: c.valid}
	}
	return ""
}

// numbersOf returns how an array's values are copied as numbers of that format and size. The function is nil if they are no numbers.
func numbersOf(values arrow.Array) (format batch.Format, size int, appendNumber func(dst []byte, i int) []byte) {
	switch a := values.(type) {
	case *array.Float16:
		return batch.Float32, 4, func(dst []byte, i int) []byte {
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(widenHalf(a.Value(i).Uint16())))
		}
	case *array.Duration:
		perSecond := float64(time.Second / a.DataType().(*arrow.DurationType).Unit.Multiplier())
		return batch.Float64, 8, func(dst []byte, i int) []byte {
			return binary.LittleEndian.AppendUint64(dst, math.Float64bits(float64(a.Value(i))/perSecond))
		}
	}
	format, size = formatOf(values.DataType())
	if size == 0 {
		return 0, 0, nil
	}
	data := values.Data()
	return format, size, func(dst []byte, i int) []byte {
		return append(dst, data.Buffers()[1].Bytes()[(data.Offset()+i)*size:][:size]...)
	}
}

// widenHalf converts the bits of a float16. Arrow v15's own conversion is wrong for subnormal numbers.
func widenHalf(bits uint16) float32 {
	sign := uint32(bits>>15) << 31
	exponent := uint32(bits >> 10 & 0x1f)
	fraction := uint32(bits & 0x3ff)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)/(1<<24)))
	case 0x1f:
		return math.Float32frombits(sign | 0xff<<23 | fraction<<13)
	}
	return math.Float32frombits(sign | (exponent+127-15)<<23 | fraction<<13)
}

// textOf returns a reader of an array's values as text, or nil. The core reads a decimal from its digits.
func textOf(values arrow.Array) func(i int) string {
	switch a := values.(type) {
	case interface{ Value(int) string }:
		return a.Value
	case interface{ Value(int) []byte }:
		return func(i int) string { return raw.View(a.Value(i)) }
	case *array.Decimal128:
		return func(i int) string {
			return decimalText(a.Value(i).BigInt(), a.DataType().(*arrow.Decimal128Type).Scale)
		}
	case *array.Decimal256:
		return func(i int) string {
			return decimalText(a.Value(i).BigInt(), a.DataType().(*arrow.Decimal256Type).Scale)
		}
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
