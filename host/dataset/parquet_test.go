package dataset

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
	"pgregory.net/rapid"
)

// drawTable makes columns of numbers, strings, booleans and lists, with runs of nulls and of repeats.
func drawTable(t *rapid.T) arrow.Record {
	stretch := rapid.Custom(func(t *rapid.T) string {
		cell := func(pattern string) string { return rapid.StringMatching(pattern+"|null").Draw(t, "cell") }
		return strings.Repeat(fmt.Sprintf(`{"n":%s,"x":%s,"s":%s,"b":%s,"l":%s},`, cell(`-?[1-9]\d{0,8}`), cell(`\d\.\d`),
			cell(`"[a-z]{0,30}"`), cell(`true|false`), cell(`\[\]|\[((\d|null),){0,3}\d\]`)), rapid.SampledFrom([]int{1, 1, 1, 1, 1, 1, 9, 9, 9, 140}).Draw(t, "repeats"))
	})
	rows := strings.Join(rapid.SliceOfN(stretch, 1, 20).Draw(t, "rows"), "")
	return recordOf(t, "["+strings.TrimSuffix(rows, ",")+"]", field("n", arrow.PrimitiveTypes.Int32), field("x", arrow.PrimitiveTypes.Float64),
		field("s", arrow.BinaryTypes.String), field("b", arrow.FixedWidthTypes.Boolean), field("l", arrow.ListOf(arrow.PrimitiveTypes.Int64)))
}

func byLibrary(t rapid.TB, record arrow.Record, options ...parquet.WriterProperty) []byte {
	var file bytes.Buffer
	w, err := pqarrow.NewFileWriter(record.Schema(), &file, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	if err != nil || w.Write(record) != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestParquetPagesAgreeWithTheArrowLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawTable(t)
		theirs := byLibrary(t, want, parquet.WithDictionaryDefault(rapid.Bool().Draw(t, "dictionary")), parquet.WithBatchSize(50), parquet.WithDataPageSize(200))
		got, err := readBytes(Options{BlockRows: rapid.IntRange(5, 500).Draw(t, "block")}, theirs)
		if err != nil || asJSON(t, got.records...) != asJSON(t, want) {
			t.Fatalf("reading: %v\n%s", err, asJSON(t, got.records...))
		}
		ours := written(t, want, WriteOptions{Format: Parquet})
		table, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(ours), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
		if err != nil {
			t.Fatal(err)
		}
		text := ""
		for r := array.NewTableReader(table, 0); r.Next(); {
			text += asJSON(t, r.Record())
		}
		if text != asJSON(t, want) {
			t.Fatalf("writing:\n%s", text)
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
