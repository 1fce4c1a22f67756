package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// These tests read what testdata/generate.py had other libraries write.

func readRecord(t *testing.T, name string, paths ...string) arrow.Record {
	t.Helper()
	needed := func(path string) bool { return len(paths) == 0 || slices.Contains(paths, path) }
	got, err := readAll(Options{Needed: needed}, filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return got.records[0]
}

func TestFilesOfOtherWriters(t *testing.T) {
	for _, c := range []struct{ file, paths, want string }{
		{"int96.parquet", "", `{"at":"9999-12-31T00:00:00Z"} {"at":"0001-01-01T00:00:00Z"} {"at":null} {"at":"1969-12-31T23:59:59.500Z"}`},
		{"int128.parquet", "e wait", `{"e":"a","wait":2} {"e":"b","wait":2}`},
		{"int128.arrow", "e wait", `{"e":"a","wait":2} {"e":"b","wait":2}`},
		{"split_lists.parquet", "", `{"l":[1.5,null]} {"l":[]} {"l":null} {"l":[2]}`},
		{"polars_array.parquet", "", `{"a":[1,2]} {"a":null} {"a":[3,4]}`},
		{"duckdb_v2.parquet", "", `{"n":0,"x":0,"s":"k0","v":{}} {"n":1,"x":0.25,"s":"k1","v":{}} {"n":2,"x":0.5,"s":"k2","v":{}}`},
		{"pages_v2.parquet", "", `{"cart":[]} {"cart":null} {"cart":[{"price":2.5},{"price":null}]}`},
		{"nested.parquet", "user.home.rooms cart[].price", `{"user":{"home":{"rooms":3}},"cart":[{"price":2.5}]}`},
	} {
		got := strings.Join(strings.Fields(asJSON(t, readRecord(t, c.file, strings.Fields(c.paths)...))), " ")
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.file, got, c.want)
		}
	}
}

func TestHalfFloatsKeepTheirBits(t *testing.T) {
	data := readRecord(t, "float16.parquet").Column(0).Data()
	got := arrow.GetData[uint16](data.Buffers()[1].Bytes())
	if data.DataType().ID() != arrow.FLOAT16 || !slices.Equal(got, []uint16{0x0347, 0xc000, 0x7bff}) {
		t.Errorf("got %s %x", data.DataType(), got)
	}
}

func TestDeltasWithNullsAreReadPastOneBlock(t *testing.T) {
	var want strings.Builder
	for i := range 33_000 {
		if i%7 == 0 {
			want.WriteString("{\"n\":null}\n")
		} else {
			fmt.Fprintf(&want, "{\"n\":%d}\n", i)
		}
	}
	got, err := readAll(Options{}, "testdata/delta.parquet")
	if err != nil || asJSON(t, got.records...) != want.String() {
		t.Errorf("the rows differ: %v", err)
	}
}

func TestDecimalsOfEveryWidthAreRead(t *testing.T) {
	for _, name := range []string{"decimals.parquet", "decimals.arrow", "decimals.arrows"} {
		record := readRecord(t, name)
		for _, values := range []arrow.Array{record.Column(0), record.Column(1).(*array.List).ListValues(), record.Column(2)} {
			got := values.ValueStr(0) + " " + values.ValueStr(1) + " " + values.ValueStr(2)
			if got != "-1.25 (null) 7" {
				t.Errorf("%s: %s gives %s", name, values.DataType(), got)
			}
		}
	}
}

func TestAnIntegerOf128BitsIsADecimal(t *testing.T) {
	values := readRecord(t, "int128.arrow", "i").Column(0)
	if got := values.ValueStr(0) + " " + values.ValueStr(1); got != "-1 (null)" {
		t.Errorf("%s gives %s", values.DataType(), got)
	}
}

func TestAFileWithNoNeededColumnKeepsItsNames(t *testing.T) {
	for _, name := range []string{"decimals.parquet", "decimals.arrow"} {
		if got := readRecord(t, name, "absent").NumCols(); got != 3 {
			t.Errorf("%s has %d columns", name, got)
		}
	}
}

func TestATimeKeepsItsZone(t *testing.T) {
	got := readRecord(t, "nested.parquet", "at").Column(0).DataType().(*arrow.TimestampType)
	if got.TimeZone != "America/Chicago" {
		t.Errorf("the type is %s", got)
	}
}

func TestZlibTFRecordIsRead(t *testing.T) {
	got, err := readAll(Options{}, "testdata/zlib.tfrecord")
	if err != nil || len(got.rows) != 1 || fmt.Sprint(got.rows[0].Values) != "map[age:[31]]" {
		t.Errorf("%v, %v", got.rows, err)
	}
	got, err = readBytes(Options{}, []byte("x^2,y\n1,2\n")) // It starts as zlib does.
	if err != nil || len(got.rows) != 1 {
		t.Errorf("%v, %v", got.rows, err)
	}
}

func TestASequenceExampleIsRefusedByName(t *testing.T) {
	_, err := readAll(Options{}, "testdata/sequence.tfrecord")
	wantError(t, err, "sequence.tfrecord", "record 1 is a tf.SequenceExample")
}

func TestAJobsMarkersArePassedOver(t *testing.T) {
	dir := t.TempDir()
	shell := []string{save(t, filepath.Join(dir, "_committed_1"), []byte(`{"added":["part-0"]}`))}
	save(t, filepath.Join(dir, ".part-0.crc"), []byte("crc\x00\x00\x00\x02\x00"))
	shell = append(shell, save(t, filepath.Join(dir, "part-0"), []byte("a,b\n1,2\n")))
	for _, paths := range [][]string{{dir}, {filepath.Join(dir, "*")}, shell} {
		got, err := readAll(Options{}, paths...)
		if err != nil || len(got.rows) != 1 {
			t.Errorf("%s: %v, %v", paths, got.rows, err)
		}
	}
}

func TestADeltaLakeTableIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "_delta_log"), 0o700); err != nil {
		t.Fatal(err)
	}
	data := written(t, features(t), WriteOptions{Format: Parquet})
	shell := []string{save(t, filepath.Join(dir, "part-0.parquet"), data), save(t, filepath.Join(dir, "part-1.parquet"), data)}
	for _, paths := range [][]string{{dir}, {filepath.Join(dir, "*.parquet")}, shell} {
		_, err := readAll(Options{}, paths...)
		wantError(t, err, "Delta Lake")
	}
}
