package dataset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"
)

type item struct {
	Price *float64 `parquet:"price" json:"price"`
	Tags  []string `parquet:"tags,list" json:"tags"`
}

type row struct {
	N    *int32  `parquet:"n" json:"n"`
	ID   *int64  `parquet:"id" json:"id"`
	S    *string `parquet:"s" json:"s"`
	Kind *string `parquet:"kind,dict" json:"kind"`
	B    *bool   `parquet:"b" json:"b"`
	Best *item   `parquet:"best" json:"best"`
	Cart []item  `parquet:"cart,list" json:"cart"`
}

// drawRows makes columns of numbers, strings, booleans, lists and structs, with runs of nulls and of repeats.
func drawRows(t *rapid.T) []row {
	text := rapid.StringMatching(`[a-z]{0,40}`)
	items := rapid.Custom(func(t *rapid.T) item {
		price := rapid.Ptr(rapid.SampledFrom([]float64{0.5, 7, -2.25}), true).Draw(t, "price")
		return item{price, append([]string{}, rapid.SliceOfN(text, 0, 3).Draw(t, "tags")...)}
	})
	var rows []row
	for range rapid.IntRange(1, 20).Draw(t, "stretches") {
		one := row{
			N:    rapid.Ptr(rapid.Int32(), true).Draw(t, "n"),
			ID:   rapid.Ptr(rapid.Int64(), true).Draw(t, "id"),
			S:    rapid.Ptr(text, true).Draw(t, "s"),
			Kind: rapid.Ptr(text, true).Draw(t, "kind"),
			B:    rapid.Ptr(rapid.Bool(), true).Draw(t, "b"),
			Best: rapid.Ptr(items, true).Draw(t, "best"),
			Cart: append([]item{}, rapid.SliceOfN(items, 0, 3).Draw(t, "cart")...),
		}
		rows = append(rows, slices.Repeat([]row{one}, rapid.SampledFrom([]int{1, 1, 1, 1, 9, 70}).Draw(t, "repeats"))...)
	}
	return rows
}

func linesOf(t rapid.TB, rows []row) string {
	var text strings.Builder
	for _, one := range rows {
		if err := json.NewEncoder(&text).Encode(one); err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

// The library's own rows are put together by other code than our arrays are.
func TestParquetAgreesWithTheLibrarysRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := drawRows(t)
		var theirs bytes.Buffer
		version := parquet.DataPageVersion(rapid.IntRange(1, 2).Draw(t, "version"))
		if err := parquet.Write(&theirs, rows, version, parquet.PageBufferSize(200), parquet.MaxRowsPerRowGroup(150)); err != nil {
			t.Fatal(err)
		}
		got, err := readBytes(Options{BlockRows: rapid.IntRange(5, 500).Draw(t, "block")}, theirs.Bytes())
		if err != nil || asJSON(t, got.records...) != linesOf(t, rows) {
			t.Fatalf("reading: %v\n%s", err, asJSON(t, got.records...))
		}
		ours := written(t, got.records[0], WriteOptions{Format: Parquet})
		back, err := parquet.Read[row](bytes.NewReader(ours), int64(len(ours)))
		if err != nil || linesOf(t, back) != linesOf(t, rows[:got.records[0].NumRows()]) {
			t.Fatalf("writing: %v\n%s", err, linesOf(t, back))
		}
	})
}

func TestPagesThatDoNotCompressAreReadBack(t *testing.T) {
	noise := array.NewUint64Builder(memory.DefaultAllocator)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		noise.Append(random.Uint64())
	}
	want := array.NewRecord(arrow.NewSchema([]arrow.Field{field("n", noise.Type())}, nil), []arrow.Array{noise.NewArray()}, 50_000)
	if got, err := readBytes(Options{}, written(t, want, WriteOptions{Format: Parquet})); err != nil || asJSON(t, got.records...) != asJSON(t, want) {
		t.Errorf("they differ: %v", err)
	}
}

func TestASlicedMatrixIsWrittenOverManyPages(t *testing.T) {
	for _, width := range []int{1, 7, 200} {
		const values = 200_000
		matrix := array.NewFixedSizeListBuilder(memory.DefaultAllocator, int32(width), arrow.PrimitiveTypes.Int32)
		for i := range values / width * width {
			if i%width == 0 {
				matrix.Append(true)
			}
			matrix.ValueBuilder().(*array.Int32Builder).Append(int32(i * i >> (i / 70_000 * 30))) // only the later pages compress
		}
		whole := array.NewRecord(arrow.NewSchema([]arrow.Field{field("x", matrix.Type())}, nil), []arrow.Array{matrix.NewArray()}, int64(values/width))
		want := whole.NewSlice(3, whole.NumRows()-2)
		if got, err := readBytes(Options{}, written(t, want, WriteOptions{Format: Parquet})); err != nil || asJSON(t, got.records...) != asJSON(t, want) {
			t.Errorf("they differ at a width of %d: %v", width, err)
		}
	}
}

func BenchmarkFormats(b *testing.B) {
	const rows = 8192
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, `,{"x":[%g,0,1,0,0,0,1,0],"id":%d,"key":"%08x"}`, float32(i)/7, i*i%1000, i*i%300)
	}
	record := recordOf(b, "["+text.String()[1:]+"]", field("x", arrow.FixedSizeListOf(8, arrow.PrimitiveTypes.Float32)),
		field("id", arrow.PrimitiveTypes.Int64), field("key", arrow.BinaryTypes.String))
	for _, format := range []Format{CSV, JSONLines, Parquet, Arrow, TFRecord} {
		b.Run("write/"+string(format), func(b *testing.B) {
			w, _ := NewWriter(io.Discard, WriteOptions{Format: format})
			for i := 0; i < b.N; i += rows {
				if err := w.Write(record); err != nil {
					b.Fatal(err)
				}
			}
		})
		path := filepath.Join(b.TempDir(), "data")
		_ = os.WriteFile(path, written(b, record, WriteOptions{Format: format}), 0o600)
		b.Run("read/"+string(format), func(b *testing.B) {
			for i := 0; i < b.N; i += rows {
				r, _ := Open([]string{path}, Options{})
				for block, err := r.Next(); err == nil; block, err = r.Next() {
					_ = block.Feed(discarder{})
				}
				_ = r.Close()
			}
		})
	}
}

// pyarrow wrote the file, with compression="lz4".
func TestLZ4ParquetIsRead(t *testing.T) {
	got, err := readAll(Options{}, "testdata/lz4.parquet")
	rows := `{"n":1,"s":"ab","l":[1]}` + "\n" + `{"n":null,"s":"cd","l":[]}` + "\n" + `{"n":3,"s":null,"l":[2,3]}` + "\n"
	if text := asJSON(t, got.records...); err != nil || text != strings.Repeat(rows, 50) {
		t.Fatalf("%v\n%s", err, text)
	}
}
