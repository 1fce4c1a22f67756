package dataset

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"pgregory.net/rapid"
)

func field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

func recordOf(t rapid.TB, rows string, fields ...arrow.Field) arrow.Record {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	return record
}

var matrix = field("x", arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Float32))

// features has a column of each kind that a pipeline makes.
func features(t testing.TB) arrow.Record {
	ids := arrow.ListOf(arrow.PrimitiveTypes.Int64)
	return recordOf(t, `[
		{"x": [0, 0.1], "id": -7, "text": "a,\"b\"", "ok": true, "at": "2024-01-31T09:30:00", "ids": [1, 2], "wide": {"indices": [5], "values": [1.5]}},
		{"x": [1, 2e30], "id": null, "text": null, "ok": null, "at": null, "ids": null, "wide": {"indices": [], "values": []}},
		{"x": [-3, 0], "id": 8, "text": "é", "ok": false, "at": "1969-12-31T00:00:00", "ids": [], "wide": {"indices": [0, 9], "values": [1, 2]}}]`,
		matrix, field("id", arrow.PrimitiveTypes.Int32), field("text", arrow.BinaryTypes.String), field("ok", arrow.FixedWidthTypes.Boolean),
		field("at", arrow.FixedWidthTypes.Timestamp_us), field("ids", ids),
		field("wide", arrow.StructOf(field("indices", ids), field("values", arrow.ListOf(arrow.PrimitiveTypes.Float32)))))
}

// written gives the record to a writer in three parts, one of them empty.
func written(t rapid.TB, record arrow.Record, o WriteOptions) []byte {
	var out bytes.Buffer
	w, err := NewWriter(&out, o)
	for _, part := range [][2]int64{{0, 1}, {1, 1}, {1, record.NumRows()}} {
		if err == nil {
			err = w.Write(record.NewSlice(part[0], part[1]))
		}
	}
	if err != nil || w.Close() != nil {
		t.Fatalf("%s: %v", o.Format, err)
	}
	return out.Bytes()
}

func asJSON(t rapid.TB, records ...arrow.Record) string {
	var text []byte
	for _, record := range records {
		data, err := new(jsonEncoder).encode(record)
		text = append(text, data...)
		if err != nil {
			t.Fatal(err)
		}
	}
	return string(text)
}

func TestTextFormats(t *testing.T) {
	const rows = `{"x":[0,0.1],"id":-7,"text":"a,\"b\"","ok":true,"at":"2024-01-31T09:30:00Z","ids":[1,2],"wide":{"indices":[5],"values":[1.5]}}
{"x":[1,2e+30],"id":null,"text":null,"ok":null,"at":null,"ids":null,"wide":{"indices":[],"values":[]}}
{"x":[-3,0],"id":8,"text":"é","ok":false,"at":"1969-12-31T00:00:00Z","ids":[],"wide":{"indices":[0,9],"values":[1,2]}}`
	for format, want := range map[Format]string{
		JSONLines: rows + "\n",
		JSON:      "[\n" + strings.ReplaceAll(rows, "\n", ",\n") + "\n]\n",
		CSV: `age,hours,id,text,ok,at,ids,wide
0,0.1,-7,"a,""b""",true,2024-01-31T09:30:00Z,"[1,2]","{""indices"":[5],""values"":[1.5]}"
1,2e+30,,,,,,"{""indices"":[],""values"":[]}"
-3,0,8,é,false,1969-12-31T00:00:00Z,[],"{""indices"":[0,9],""values"":[1,2]}"
`,
	} {
		if got := written(t, features(t), WriteOptions{Format: format, Slots: map[string][]string{"x": {"age", "hours"}}}); string(got) != want {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestSpreadsheetsAreGivenNoFormula(t *testing.T) {
	record := recordOf(t, `[{"=h":"=1+1"},{"=h":"@A1"},{"=h":"\t+x"},{"=h":"-2+3"},{"=h":"x;=1"},{"=h":"-5"},{"=h":"-"},{"=h":null}]`, field("=h", arrow.BinaryTypes.String))
	const want = "'=h\n'=1+1\n'@A1\n\"'\t+x\"\n'-2+3\n\"x;=1\"\n-5\n-\n\"\"\n"
	if got := written(t, record, WriteOptions{Format: CSV}); string(got) != want {
		t.Errorf("%q", got)
	}
	if got := written(t, record, WriteOptions{Format: CSV, Verbatim: true}); string(got) != strings.ReplaceAll(want, "'", "") {
		t.Errorf("verbatim: %q", got)
	}
}

func TestTypedFormatsAreReadBack(t *testing.T) {
	for _, format := range []Format{Parquet, Arrow, ArrowStream} {
		data := written(t, features(t), WriteOptions{Format: format})
		want := regexp.MustCompile(`"wide":\{"indices"(.*?),"values"(.*?)\}`).ReplaceAllString(asJSON(t, features(t)), `"wide_indices"$1,"wide_values"$2`)
		got, err := readBytes(Options{BlockRows: 1}, data)
		if err != nil || got.blocks != 3 || asJSON(t, got.records...) != want {
			t.Errorf("%s: %v\n%s", format, err, asJSON(t, got.records...))
		}
		got, err = readBytes(Options{Needed: func(name string) bool { return name == "id" }}, data)
		if text := asJSON(t, got.records...); err != nil || text != "{\"id\":-7}\n{\"id\":null}\n{\"id\":8}\n" {
			t.Errorf("%s, one column: %s, %v", format, text, err)
		}
	}
	got, err := readBytes(Options{}, gzipped(written(t, features(t), WriteOptions{Format: TFRecord})))
	if err != nil || len(got.rows) != 3 || fmt.Sprint(got.rows[0].Values, got.rows[1].Values) != `map[at:[2024-01-31T09:30:00Z] id:[-7] ids:[1 2] ok:[1] text:[a,"b"] wide_indices:[5] wide_values:[1.5] x:[0 0.1]] map[wide_indices:[] wide_values:[] x:[1 2e+30]]` {
		t.Errorf("TFRecord: %v, %v", got.rows, err)
	}
}

func TestEveryFormatHoldsNoRows(t *testing.T) {
	for _, name := range []string{"a.csv", "a.tsv.gz", "a.jsonl", "a.json.gz", "a.parquet", "a.arrow", "a.arrows", "a.tfrecord", "a.tfrecord.gz"} {
		path := filepath.Join(t.TempDir(), name)
		w, err := Create(path, WriteOptions{})
		if err != nil || w.Write(features(t).NewSlice(0, 0)) != nil || w.Close() != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, err := readAll(Options{}, path); err != nil || got.blocks != 1 || len(got.rows) > 0 || asJSON(t, got.records...) != "" {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestNPY(t *testing.T) {
	record := recordOf(t, `[{"x":[1,null]},{"x":[-2,0]}]`, matrix)
	want := fmt.Sprintf("\x93NUMPY\x01\x00v\x00%-117s\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }") + "\x00\x00\x80\x3f\x00\x00\xc0\x7f\x00\x00\x00\xc0\x00\x00\x00\x00"
	path := filepath.Join(t.TempDir(), "x.npy")
	w, _ := Create(path, WriteOptions{})
	wantError(t, w.Write(features(t)), "one array", "--outputs")
	wantError(t, w.Write(recordOf(t, `[{"n":null}]`, field("n", arrow.PrimitiveTypes.Int64))), `"n" has missing values`)
	if err := w.Write(record); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	if file, _ := os.ReadFile(path); string(file) != want || string(written(t, record, WriteOptions{Format: NPY})) != want {
		t.Errorf("%q", file)
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := save(t, filepath.Join(dir, "out.jsonl"), []byte("old"))
	w, _ := Create(path, WriteOptions{})
	if err := w.Write(features(t)); err != nil {
		t.Fatal(err)
	}
	wantError(t, w.Write(recordOf(t, `[{"x":[1,2]}]`, matrix)), "out.jsonl", "other columns")
	wantError(t, w.Close(), "other columns")
	old, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(dir); string(old) != "old" || len(entries) != 1 {
		t.Errorf("%q among %v", old, entries)
	}
	_, err := Create(filepath.Join(dir, "out.xlsx"), WriteOptions{})
	wantError(t, err, "which format")
}

var binaryFormats = []Format{Parquet, Arrow, ArrowStream, TFRecord}

func TestACutFileIsAnError(t *testing.T) {
	for _, format := range binaryFormats {
		data := written(t, features(t), WriteOptions{Format: format})
		for size := len(data) - 1; size > 20; size -= 37 {
			_, err := readBytes(Options{}, data[:size])
			wantError(t, err, "standard input: ", "cut short", "byte ")
		}
	}
	data := gzipped([]byte("a\n" + strings.Repeat("x\n", 9999)))
	_, err := readBytes(Options{}, data[:len(data)-9])
	wantError(t, err, "cut short at byte")
}

func TestEveryChangedByteOfATFRecordIsNoticed(t *testing.T) {
	data := written(t, features(t), WriteOptions{Format: TFRecord})
	for i := range data {
		data[i] ^= 4
		_, err := readBytes(Options{Format: TFRecord}, data)
		wantError(t, err, "checksum", "at byte")
		data[i] ^= 4
	}
}

// FuzzDamagedFile checks that whatever is read from a file can be used without a panic.
func FuzzDamagedFile(f *testing.F) {
	for _, format := range binaryFormats {
		f.Add(written(f, features(f), WriteOptions{Format: format}))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := readBytes(Options{}, data)
		if err != nil {
			wantError(t, err, "standard input")
		}
		for _, record := range got.records {
			_, _ = new(jsonEncoder).encode(record)
		}
	})
}
