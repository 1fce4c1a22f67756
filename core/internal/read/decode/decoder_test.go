package decode_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/decodetest"
	"github.com/skewless/skewless/internal/json"
)

// feed gives the decoder its data a piece at a time, as a stream would.
func feed(d *decode.Decoder, data []byte, piece int) error {
	for start, end := 0, min(piece, len(data)); ; {
		used, done, err := d.Step(data[start:end:end], end == len(data))
		switch {
		case done || err != nil:
			return err
		case used == 0 && end == len(data):
			return errors.New("the decoder is stuck")
		case used == 0:
			end = min(end+piece, len(data))
		}
		start += used
	}
}

// read decodes text whole, after checking that small pieces and small chunks give the same.
func read(t rapid.TB, text string, o decode.Options) (*decodetest.Recorder, error) {
	t.Helper()
	data := []byte(text)
	whole := new(decodetest.Recorder)
	err := feed(decode.New(o, whole), data, len(data))
	if err != nil && !errors.As(err, new(*fault.Error)) {
		t.Fatalf("%q: %v", text, err)
	}
	for _, piece := range []int{1 + len(data)/100, 71 + len(data)/10} {
		pieces := &decodetest.Recorder{Size: 3}
		other := feed(decode.New(o, pieces), data, piece)
		if (err == nil) != (other == nil) || err == nil && fmt.Sprintf("%#v", whole.Rows) != fmt.Sprintf("%#v", pieces.Rows) {
			t.Fatalf("%q\nwhole: %v %v\nin pieces of %d: %v %v", text, whole.Rows, err, piece, pieces.Rows, other)
		}
	}
	if string(data) != text {
		t.Fatalf("the input was changed to %q", data)
	}
	return whole, err
}

// show renders rows as "line:name=value ...; ...".
func show(r *decodetest.Recorder) string {
	var rows []string
	for _, row := range r.Rows {
		var cells []string
		for _, name := range r.Names {
			if value, ok := row.Values[name]; ok {
				cells = append(cells, fmt.Sprintf("%s=%v", name, value))
			}
		}
		rows = append(rows, fmt.Sprintf("%d:%s%s", row.Line, strings.Join(cells, " "), row.Malformed))
	}
	return strings.Join(rows, "; ")
}

func wantRows(t *testing.T, text string, o decode.Options, want string) {
	t.Helper()
	if r, err := read(t, text, o); err != nil || show(r) != want {
		t.Errorf("%q\n got %q, %v\nwant %q", text, show(r), err, want)
	}
}

func wantError(t *testing.T, text string, o decode.Options, parts ...string) {
	t.Helper()
	_, err := read(t, text, o)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%.200q: got %v, want an error with %q", text, err, part)
		}
	}
}

// firstColumns selects without allocating, and counts rows.
type firstColumns struct{ most, rows int }

func (c *firstColumns) Select(names []string, _ bool) ([]string, error) {
	return names[:min(c.most, len(names))], nil
}
func (c *firstColumns) Wants(string) bool { return false }
func (c *firstColumns) ChunkRows() int    { return batch.ChunkRows }
func (c *firstColumns) Consume(chunk *batch.Chunk) error {
	c.rows += chunk.Rows
	return nil
}

func TestAWarmDecoderAllocatesNothing(t *testing.T) {
	for format, data := range map[decode.Format][]byte{
		decode.CSV:       []byte("a,b\n1,\"x\"\"y\"\n2,z"),
		decode.JSONLines: []byte(`{"a":[1,2],"b":"x\n","c":null}`),
		decode.Examples:  framed(example("a", ints(1, 2), "b", texts("x"))),
	} {
		consumer := &firstColumns{most: 2}
		d := decode.New(decode.Options{Format: format, Expected: []string{"a"}}, consumer)
		allocations := testing.AllocsPerRun(10, func() {
			d.Reset()
			if err := feed(d, data, len(data)); err != nil {
				t.Fatal(err)
			}
		})
		if allocations != 0 || consumer.rows == 0 {
			t.Errorf("format %d: %v allocations for %d rows", format, allocations, consumer.rows)
		}
	}
}

func TestAFileWithNoRowsIsStillSelectedFrom(t *testing.T) {
	for format, texts := range map[decode.Format][]string{decode.CSV: {"a,b", "a,b\n\n"}, decode.JSONLines: {"", " \n", "[ ]"}, decode.Examples: {""}} {
		for _, text := range texts {
			if r, err := read(t, text, decode.Options{Format: format}); err != nil || r.Selections != 1 || len(r.Rows) != 0 {
				t.Errorf("%q: %+v, %v", text, r, err)
			}
		}
	}
}

func TestLimitsStopAnEndlessRow(t *testing.T) {
	limits := limit.Limits{RecordBytes: 100, Columns: 5}
	for start, format := range map[string]decode.Format{"": decode.CSV, "a\n": decode.CSV, "a,b\n\"": decode.CSV, `{"a":"`: decode.JSONLines} {
		d := decode.New(decode.Options{Format: format, Limits: limits}, new(decodetest.Recorder))
		data := append([]byte(start), bytes.Repeat([]byte("x"), 200)...)
		var err error
		for used := 1; used > 0 && err == nil; data = data[used:] {
			used, _, err = d.Step(data, false)
		}
		if err == nil || !strings.Contains(err.Error(), "recordBytes") {
			t.Errorf("%q: %v", start, err)
		}
	}
	wantError(t, "a;b;c;d;e;f\n", decode.Options{Limits: limits}, "6 columns")
	wantError(t, "a,b,c,d,e,f\n", decode.Options{Limits: limits}, "6 columns")
	wantError(t, `{"a":1,"b":1,"c":1,"d":1,"e":1,"f":1}`, decode.Options{Format: decode.JSONLines, Limits: limits}, "6 columns")
	wantError(t, "\xff\xff\xff\x7f", decode.Options{Format: decode.Examples}, "record 1", "recordBytes")
}

func TestOptionsSurviveJSON(t *testing.T) {
	want := decode.Options{Format: decode.Examples, FirstLine: 7, Separator: '\t', Columns: []string{"a", ""}, HeaderLine: 2, Verbatim: true}
	if got, err := decode.ParseOptions(want.JSON()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for key, value := range map[string]any{"seperator": ",", "separator": "ab", "format": "xml", "columns": []int{1}, "headerLine": 0, "verbatim": 1} {
		if _, err := decode.ParseOptions(json.Members(key, value)); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	const rows = 4096
	var csv, quoted, jsonl, examples []byte
	csv = []byte("age,work,weight,education,status,country\n")
	quoted = bytes.Clone(csv)
	for i := range rows {
		work := []string{"Private", "Self-emp-not-inc", "Local-gov"}[i*i%7%3]
		education := []string{"HS-grad", "Some-college", "11th"}[i*i%11%3]
		csv = fmt.Appendf(csv, "%d,%s,%d,%s,Never-married,United-States\n", i%90, work, i*i%300000, education)
		quoted = fmt.Appendf(quoted, "%d,%q,%d,%q,\"Never-married\",\"United-States\"\r\n", i%90, work, i*i%300000, education)
		jsonl = fmt.Appendf(jsonl, `{"age":%d,"work":%q,"weight":%d,"education":%q,"status":"Never-married","country":"United-States"}`+"\n", i%90, work, i*i%300000, education)
		examples = append(examples, framed(example("age", ints(int64(i%90)), "work", texts(work), "weight", floats(float32(i)),
			"education", texts(education), "status", texts("Never-married"), "country", texts("United-States")))...)
	}
	for _, c := range []struct {
		name   string
		format decode.Format
		data   []byte
	}{{"csv", decode.CSV, csv}, {"quoted", decode.CSV, quoted}, {"jsonl", decode.JSONLines, jsonl}, {"examples", decode.Examples, examples}} {
		b.Run(c.name, func(b *testing.B) {
			d := decode.New(decode.Options{Format: c.format, Expected: []string{"age"}}, &firstColumns{most: 6})
			for i := 0; i < b.N; i += rows {
				d.Reset()
				if err := feed(d, c.data, len(c.data)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
