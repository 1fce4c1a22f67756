package collect

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

func drawBitmap(t *rapid.T, n int) batch.Bitmap {
	if rapid.Bool().Draw(t, "all valid") {
		return batch.Bitmap{}
	}
	offset := rapid.IntRange(0, 7).Draw(t, "offset")
	size := (offset + n + 7) / 8
	return batch.Bitmap{Bytes: rapid.SliceOfN(rapid.SampledFrom([]byte{0xff, 0xff, 0x7e, 0x10}), size, size).Draw(t, "bits"), Offset: offset}
}

// drawSource draws a slice of an Arrow column: its offsets start anywhere, and its nulls may hide values.
func drawSource(t *rapid.T, of column.Type, rows int) batch.Source {
	s := batch.Source{Format: formats[of.Kind]}
	n := rows * of.Width
	switch of.Layout {
	case column.List:
		s.Splits = []int32{rapid.Int32Range(0, 9).Draw(t, "first split")}
		for range rows {
			n += rapid.IntRange(0, 2).Draw(t, "items")
			s.Splits = append(s.Splits, s.Splits[0]+int32(n))
		}
		s.RowValid = drawBitmap(t, rows)
	case column.Vector:
		s.Width, s.RowValid = of.Width, drawBitmap(t, rows)
	}
	s.Valid = drawBitmap(t, n)
	if of.Kind != column.String {
		s.Data = raw.Cast[byte](rapid.SliceOfN(rapid.Int64(), n, n).Draw(t, "values"))
		return s
	}
	words := []string{"a", "a word that is longer than thirty-two bytes", "é", "", "\xc3", "\xa9"}[:rapid.IntRange(1, 6).Draw(t, "oddness")]
	offsets := []int32{rapid.Int32Range(0, 99).Draw(t, "first offset")}
	hidden := rapid.Bool().Draw(t, "hidden")
	for i := range n {
		if s.Valid.Get(i) || hidden {
			s.Text = append(s.Text, rapid.SampledFrom(words).Draw(t, "word")...)
		}
		offsets = append(offsets, offsets[0]+int32(len(s.Text)))
	}
	s.Data = raw.Cast[byte](offsets)
	return s
}

func consume(c *Collector, definition string, direct bool, chunk *batch.Chunk) error {
	a := must(c.Begin(Key{}, must(json.Parse(`{"x": `+definition+"}"))))
	a.features[0].direct = direct
	must(a.Select([]string{"x"}, false))
	err := a.Consume(chunk)
	if err == nil {
		c.Commit()
	}
	return err
}

func TestDirectCopiesEqualWhatTheReaderGives(t *testing.T) {
	for definition, of := range map[string]column.Type{
		`"numerical"`: column.ScalarOf(column.Float32),
		`{"semantic": "numerical", "shape": [3]}`:           column.VectorOf(column.Float32, 3),
		`{"semantic": "categorical", "type": "int64"}`:      column.ScalarOf(column.Int64),
		`{"semantic": "categorical", "type": "string"}`:     column.ScalarOf(column.String),
		`{"semantic": "categorical_set", "type": "int64"}`:  column.ListOf(column.Int64),
		`{"semantic": "categorical_set", "type": "string"}`: column.ListOf(column.String),
	} {
		t.Run(of.String(), rapid.MakeCheck(func(t *rapid.T) {
			direct := must(New(0))
			reference := must(New(0))
			for range 3 {
				rows := rapid.SampledFrom([]int{1, 2, 5, 70}).Draw(t, "rows")
				chunk := &batch.Chunk{Rows: rows, Sources: []batch.Source{drawSource(t, of, rows)}}
				got := consume(direct, definition, true, chunk)
				want := consume(reference, definition, false, chunk)
				if fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("got %v, want %v", got, want)
				} else if got != nil {
					continue
				}
				if !bytes.Equal(must(direct.Read(Key{})).Stream, must(reference.Read(Key{})).Stream) ||
					direct.Bytes() != reference.Bytes() || must(direct.DataSpec("")).String() != must(reference.DataSpec("")).String() {
					t.Fatal("the collectors differ")
				}
			}
		}))
	}
}

func TestBlocksThatAreUsedAgainShowNothingOfBefore(t *testing.T) {
	used := must(New(0))
	fresh := must(New(0))
	const features = `{"s": "categorical", "i": {"semantic": "categorical", "type": "int64"}, "h": {"semantic": "hash", "column": "s"}}`
	must(0, add(used, Key{}, features, "s,i\n"+strings.Repeat("secret value,-1\n", 40000)))
	used.Clear(Key{})
	if len(used.spare) == 0 {
		t.Fatal("no block was kept")
	}
	for _, c := range []*Collector{used, fresh} {
		must(0, add(c, Key{}, features, "s,i\n"+strings.Repeat(",1\nanother long value,\n", 20000)))
	}
	if !bytes.Equal(must(used.Read(Key{})).Stream, must(fresh.Read(Key{})).Stream) {
		t.Error("the collectors differ")
	}
}
