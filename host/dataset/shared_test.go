package dataset

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func readShared(t *testing.T, name string) contents {
	const folder = "../../../shared/data/"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("no shared data")
	}
	got, err := readAll(Options{BlockBytes: 100_000}, folder+name)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestSharedFilesHaveTheirRows(t *testing.T) {
	for name, want := range map[string]int{
		"taxi/data.csv": 15002, "taxi/data.parquet": 10000, "taxi/data_tfrecord-*": 5012, "ydf-toy/toy.tfe-tfrecord@2": 4,
		"criteo/criteo_sample.txt": 200, "criteo/*.tfrecords": 200, "movielens": 200, "penguins/penguins_raw.csv": 344,
		"parquet/alltypes_tiny_pages.parquet": 7300, "parquet/byte_stream_split.zstd.parquet": 300, "arrow/cpp-21.0.0/generated_binary_view.*[em]": 2 * 263,
	} {
		got := readShared(t, name)
		rows := len(got.rows)
		for _, record := range got.records {
			rows += int(record.NumRows())
		}
		if rows != want {
			t.Errorf("%s has %d rows, want %d", name, rows, want)
		}
	}
}

func TestAdultIsTheSameAsCSVAndAsExamples(t *testing.T) {
	csv := readShared(t, "adult/adult_test.csv").rows
	examples := readShared(t, "adult/adult_test.recordio.gz").rows
	if len(csv) != 9769 || len(examples) != len(csv) {
		t.Fatalf("%d and %d rows", len(csv), len(examples))
	}
	for i, row := range csv {
		for name, want := range row.Values {
			got := examples[i].Values[name].([]any)[0]
			if x, ok := got.(float32); ok {
				got = int(x)
			}
			if fmt.Sprint(got) != want {
				t.Fatalf("line %d: %s is %v, want %v", row.Line, name, got, want)
			}
		}
	}
}

func TestDeltaParquetEqualsItsExpectedFile(t *testing.T) {
	want := readShared(t, "parquet/delta_encoding_optional_column_expect.csv").rows
	rows := json.NewDecoder(strings.NewReader(asJSON(t, readShared(t, "parquet/delta_encoding_optional_column.parquet").records...)))
	rows.UseNumber()
	for _, expected := range want {
		var row map[string]any
		if err := rows.Decode(&row); err != nil || len(row) != 17 {
			t.Fatal(row, err)
		}
		for name, got := range row {
			if value := expected.Values[name]; fmt.Sprint(got) != fmt.Sprint(value) && (got != nil || value != "") {
				t.Fatalf("line %d: %s is %v, want %v", expected.Line, name, got, value)
			}
		}
	}
}
