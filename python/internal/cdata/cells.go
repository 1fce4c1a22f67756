package cdata

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow/go/v15/arrow/float16"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// deepest bounds the nesting of types, and so the stack.
const deepest = 64

// Cell returns value i of an array of any type. Its text and its items are appended to the cells.
func (v Values) Cell(cells *batch.Cells, i int) batch.Cell { return v.cell(cells, i, 0) }

func (v Values) cell(cells *batch.Cells, i, depth int) batch.Cell {
	v.requireRange(i, i+1)
	format := v.format()
	isUnion := strings.HasPrefix(format, "+u") // its first buffer is no validity bitmap
	switch {
	case depth > deepest:
		return textCell(cells, batch.Other, "a value that is nested too deeply")
	case format == "n" || !isUnion && !v.validity(i, i+1).Get(0):
		return batch.Cell{Tag: batch.Null}
	case v.Schema.dictionary != nil:
		indexFormat, _ := plainFormat(format)
		return v.dictionary().cell(cells, int(v.integer(indexFormat, i)), depth+1)
	case format[0] == '+':
		return v.nestedCell(cells, format, i, depth+1)
	case isText(format):
		return textCell(cells, batch.String, v.text(format, i))
	}
	plain, size := plainFormat(format)
	switch {
	case size == 0:
		return v.rareCell(cells, format, i)
	case isLocal(format): // it goes as text, since only its input knows which zone it is in
		clock := time.UnixMicro(batch.ToMicros(v.integer(plain, i), plain)).UTC()
		return textCell(cells, batch.String, clock.Format("2006-01-02T15:04:05.999999"))
	}
	return v.plainCell(plain, i)
}

func (v Values) plainCell(format batch.Format, i int) batch.Cell {
	switch {
	case format == batch.Float32:
		return floatCell(batch.Single, float64(elements[float32](v, i, i+1)[0]))
	case format == batch.Float64:
		return floatCell(batch.Float, elements[float64](v, i, i+1)[0])
	case format == batch.Uint64:
		return batch.Cell{Tag: batch.Uint, Bits: uint64(v.integer(format, i))}
	case format >= batch.Days:
		return batch.Cell{Tag: batch.Time, Bits: uint64(batch.ToMicros(v.integer(format, i), format))}
	}
	return batch.Cell{Tag: batch.Int, Bits: uint64(v.integer(format, i))}
}

// timeUnits are the units of durations and times of day, by the last letter of their formats.
var timeUnits = map[byte]time.Duration{'s': time.Second, 'm': time.Millisecond, 'u': time.Microsecond, 'n': time.Nanosecond}

func (v Values) rareCell(cells *batch.Cells, format string, i int) batch.Cell {
	switch format {
	case "b":
		if v.bitmap(1, i, i+1).Get(0) {
			return batch.Cell{Tag: batch.Bool, Bits: 1}
		}
		return batch.Cell{Tag: batch.Bool}
	case "e":
		return floatCell(batch.Single, float64(float16.FromBits(elements[uint16](v, i, i+1)[0]).Float32()))
	case "tDs", "tDm", "tDu", "tDn": // a duration is its seconds
		return floatCell(batch.Float, float64(v.integer(batch.Int64, i))/float64(time.Second/timeUnits[format[2]]))
	case "tts", "ttm":
		return clockCell(cells, time.Duration(v.integer(batch.Int32, i))*timeUnits[format[2]])
	case "ttu", "ttn":
		return clockCell(cells, time.Duration(v.integer(batch.Int64, i))*timeUnits[format[2]])
	}
	if size := fixedWidth(format, "w:"); size > 0 {
		return textCell(cells, batch.String, v.fixedBytes(size, i))
	}
	if parameters, ok := strings.CutPrefix(format, "d:"); ok {
		return textCell(cells, batch.Numeral, v.decimal(parameters, i))
	}
	return unreadable(cells, format)
}

func (v Values) fixedBytes(size, i int) []byte {
	start := (v.Offset() + i) * size
	return span[byte](v.buffer(1), start, start+size)
}

// decimal spells a value whose type has the parameters "precision,scale" and, unless it is 128, ",bits".
func (v Values) decimal(parameters string, i int) string {
	parts := strings.Split(parameters+",128", ",")
	scale, _ := strconv.Atoi(parts[1])
	bits, _ := strconv.Atoi(parts[2])
	bigEndian := slices.Clone(v.fixedBytes(bits/8, i))
	slices.Reverse(bigEndian)
	digits := new(big.Int).SetBytes(bigEndian)
	if bigEndian[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	if scale == 0 {
		return digits.String()
	}
	return digits.String() + "e" + strconv.Itoa(-scale)
}

// clockCell spells a time of day as Python's isoformat does.
func clockCell(cells *batch.Cells, sinceMidnight time.Duration) batch.Cell {
	text := time.Time{}.Add(sinceMidnight).Format("15:04:05.000000")
	return textCell(cells, batch.String, strings.TrimSuffix(text, ".000000"))
}

func (v Values) nestedCell(cells *batch.Cells, format string, i, depth int) batch.Cell {
	if format == "+s" {
		return collect(cells, batch.Object, 2*int(v.Schema.childCount), func(k int) batch.Cell {
			field := v.Child(k / 2)
			if k%2 == 0 {
				return textCell(cells, batch.String, field.Name())
			}
			return field.cell(cells, v.Offset()+i, depth)
		})
	}
	start, end, isList := v.listRange(format, i)
	if !isList {
		return unreadable(cells, format)
	}
	items := v.Child(0)
	items.requireRange(start, end)
	if format != "+m" {
		return collect(cells, batch.List, end-start, func(k int) batch.Cell { return items.cell(cells, start+k, depth) })
	}
	return collect(cells, batch.Object, 2*(end-start), func(k int) batch.Cell {
		cell := items.Child(k%2).cell(cells, items.Offset()+start+k/2, depth)
		if k%2 == 0 && cell.Tag != batch.String { // a key is text
			return textCell(cells, batch.String, cells.Describe(cell))
		}
		return cell
	})
}

// listRange returns where the items of list i, or the entries of map i, lie in the child.
func (v Values) listRange(format string, i int) (start, end int, isList bool) {
	switch format {
	case "+l", "+m":
		return int(v.integer(batch.Int32, i)), int(v.integer(batch.Int32, i+1)), true
	case "+L":
		return int(v.integer(batch.Int64, i)), int(v.integer(batch.Int64, i+1)), true
	}
	width := fixedWidth(format, "+w:")
	return (v.Offset() + i) * width, (v.Offset() + i + 1) * width, width >= 0
}

// collect makes a list or an object of that many items.
func collect(cells *batch.Cells, tag batch.Tag, count int, item func(k int) batch.Cell) batch.Cell {
	first := len(cells.ItemTags)
	requireSmall(first + count)
	cells.ItemTags = append(cells.ItemTags, make([]batch.Tag, count)...)
	cells.ItemBits = append(cells.ItemBits, make([]uint64, count)...)
	for k := range count {
		cell := item(k)
		cells.ItemTags[first+k] = cell.Tag
		cells.ItemBits[first+k] = cell.Bits
	}
	return batch.Cell{Tag: tag, Bits: batch.Span(first, first+count)}
}

// fixedWidth returns the number after a format's prefix, or -1 if it has another prefix.
func fixedWidth(format, prefix string) int {
	digits, found := strings.CutPrefix(format, prefix)
	if !found {
		return -1
	}
	width, _ := strconv.Atoi(digits)
	return width
}

func floatCell(tag batch.Tag, x float64) batch.Cell {
	return batch.Cell{Tag: tag, Bits: math.Float64bits(x)}
}

func textCell[Text string | []byte](cells *batch.Cells, tag batch.Tag, text Text) batch.Cell {
	start := len(cells.Text)
	requireSmall(start + len(text))
	cells.Text = append(cells.Text, text...)
	return batch.Cell{Tag: tag, Bits: batch.Span(start, len(cells.Text))}
}

func unreadable(cells *batch.Cells, format string) batch.Cell {
	return textCell(cells, batch.Other, fault.Sprintf("a value of the Arrow type %q", format))
}
