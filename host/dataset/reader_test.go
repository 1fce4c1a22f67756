package dataset

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"pgregory.net/rapid"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/decodetest"
)

// contents is all that was read: decoded rows, or records.
type contents struct {
	rows    []decodetest.Row
	records []arrow.Record
	blocks  int
}

func readAll(o Options, paths ...string) (contents, error) {
	r, err := Open(paths, o)
	if err != nil {
		return contents{}, err
	}
	defer func() { _ = r.Close() }()
	return drain(r)
}

func drain(r *Reader) (c contents, err error) {
	err = Map(context.Background(), r, 3, func(_ int, b *Block) ([]decodetest.Row, error) {
		var recorder decodetest.Recorder
		if b.Record != nil {
			return nil, nil
		}
		err := b.Feed(&recorder)
		return recorder.Rows, err
	}, func(b *Block, rows []decodetest.Row) error {
		c.rows = append(c.rows, rows...)
		c.blocks = c.blocks + 1
		if b.Record != nil {
			c.records = append(c.records, b.Record)
		}
		return nil
	})
	return c, err
}

func readBytes(o Options, data []byte) (contents, error) {
	o.Stdin = bytes.NewReader(data)
	if o.BlockBytes == 0 {
		o.BlockBytes = 4096
	}
	return readAll(o, "-")
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	_, _ = z.Write(data)
	_ = z.Close()
	return out.Bytes()
}

func save(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !errors.As(err, new(*fault.Error)) || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

// checkBlocks compares reading in blocks with one decoder's reading of the whole text.
func checkBlocks(t rapid.TB, text string, isJSON bool, size, rows int) {
	if text == "" || strings.ContainsRune(text, '\ufeff') || text[0] == 0x1f || text[0] >= 0xfe {
		return // not plain text
	}
	whole := &Block{Data: []byte(text)}
	format := CSV
	if isJSON {
		whole.Decode.Format = core.JSONLines
		format = JSONLines
	}
	var want decodetest.Recorder
	wantErr := whole.Feed(&want)
	got, err := readBytes(Options{Format: format, BlockBytes: size, BlockRows: rows}, whole.Data)
	if (err == nil) != (wantErr == nil) || err == nil && fmt.Sprintf("%#v", append([]decodetest.Row{}, got.rows...)) != fmt.Sprintf("%#v", append([]decodetest.Row{}, want.Rows...)) {
		t.Fatalf("%q in %d blocks: %v, %v\nwhole: %v, %v", text, got.blocks, got.rows, err, want.Rows, wantErr)
	}
}

func TestBlocksReadAsTheWholeFileDoes(t *testing.T) {
	const object = `\{("[a-c]": ?(1|"[],{}x]{0,3}(\\")?"|\[\n\{\},\n\{\}\]))?\}`
	for name, pattern := range map[string]string{
		"CSV":        `a,b\n((x|5"| ?"([,\n\r]|""){0,3}"|),(yy|"\n"|)(\n|\r\n|\r|\n\n)){0,30}`,
		"totals":     `a,b\n((Total,1|Sum,2|x,3|,| |)(\n|\r\n|\r)){0,5}`,
		"one column": `a\n((x|"\n"| |)(\n|\r\n|\r)){0,30}`,
		"JSON Lines": `(` + object + `(\n|\r\n|\r| |\n\n )){1,30}`,
		"JSON array": `\s?\[\n?(` + object + `(,|,\n|\n, )){0,30}\{\}\]\n?`,
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			text := rapid.StringMatching(pattern).Draw(t, "text")
			checkBlocks(t, text, strings.HasPrefix(name, "JSON"), rapid.IntRange(1, 99).Draw(t, "bytes"), rapid.IntRange(1, 9).Draw(t, "rows"))
		}))
	}
}

func FuzzBlocks(f *testing.F) {
	f.Add("a,b\n1,\"x\n\"\"\"\r\n2,5\"\n\n3,4", false, uint8(5))
	f.Add("[{\"a\":\"}\"},\n{\"a\":[{}]},{}]", true, uint8(9))
	f.Add("{\"a\":1}\n{}\n {}", true, uint8(3))
	f.Fuzz(func(t *testing.T, text string, isJSON bool, size uint8) {
		checkBlocks(t, text, isJSON, int(size)+1, int(size%4)+1)
	})
}

func TestBlockRowsBoundsABlock(t *testing.T) {
	for _, text := range []string{"a\n" + strings.Repeat("x\n", 100), strings.Repeat("{}\n", 100), "[" + strings.Repeat("{},", 99) + "{}]"} {
		if got, err := readBytes(Options{BlockRows: 10}, []byte(text)); err != nil || got.blocks < 10 || got.blocks > 11 || len(got.rows) != 100 {
			t.Errorf("%.9q: %d rows in %d blocks, %v", text, len(got.rows), got.blocks, err)
		}
	}
}

func TestContentsOutweighTheName(t *testing.T) {
	csv := []byte("name\tn\ncafé\tx\n")
	jsonl := []byte(`{"name":"café","n":"x"}`)
	for name, data := range map[string][]byte{
		"a.txt": csv, "a.data": gzipped(csv), "a": gzipped(jsonl), "a.csv": jsonl, "a.parquet": csv, "bom.json": append([]byte("\ufeff"), jsonl...),
		"utf16.csv": []byte("\xff\xfen\x00a\x00m\x00e\x00,\x00n\x00\n\x00c\x00a\x00f\x00\xe9\x00,\x00x\x00"),
	} {
		got, err := readAll(Options{}, save(t, filepath.Join(t.TempDir(), name), data))
		if err != nil || len(got.rows) != 1 || fmt.Sprint(got.rows[0].Values) != "map[n:x name:café]" {
			t.Errorf("%s: %v, %v", name, got.rows, err)
		}
	}
}

func TestEncodings(t *testing.T) {
	latin := []byte("name\nx\ncaf\xe9\n")
	for _, encoding := range []string{"", "UTF8"} {
		_, err := readBytes(Options{Encoding: encoding}, latin)
		wantError(t, err, "standard input:3", "--encoding")
	}
	if got, err := readBytes(Options{Encoding: "windows-1252"}, latin); err != nil || got.rows[1].Values["name"] != "café" {
		t.Errorf("%v, %v", got.rows, err)
	}
	_, err := readBytes(Options{Encoding: "klingon"}, latin)
	wantError(t, err, "klingon")
}

func TestPathsExpandInOrder(t *testing.T) {
	dir := t.TempDir()
	first := filepath.Join(dir, "d-00000-of-00002")
	second := filepath.Join(dir, "d-00001-of-00002")
	save(t, second, []byte("a\ny\n"))
	save(t, first, []byte("a\nx\n"))
	save(t, filepath.Join(dir, "_SUCCESS"), nil)
	for _, path := range []string{dir, filepath.Join(dir, "d-*"), filepath.Join(dir, "d@2")} {
		r, err := Open([]string{path}, Options{})
		if err != nil || !slices.Equal(r.Files(), []string{first, second}) || r.Size() != 8 {
			t.Fatalf("%s: %v", path, err)
		}
		_, _ = r.Next()
		if b, err := r.Next(); err != nil || b.File != second || b.BytesRead != 8 {
			t.Errorf("%s: %+v, %v", path, b, err)
		}
		_ = r.Close()
	}
	for path, missing := range map[string]string{"d@3": "d-00000-of-00003", "e*": "e*", "f.csv": "f.csv"} {
		_, err := Open([]string{filepath.Join(dir, path)}, Options{})
		wantError(t, err, missing+": no such file")
	}
	_, err := readAll(Options{}, save(t, filepath.Join(dir, "failed.csv"), nil))
	wantError(t, err, "failed.csv: the file is empty")
	save(t, filepath.Join(dir, "dataset.json"), nil)
	save(t, filepath.Join(dir, "training.arrow"), nil)
	_, err = Open([]string{dir}, Options{})
	wantError(t, err, "a collected dataset")
}

func TestAPipeIsReadTwiceOnlyIfKept(t *testing.T) {
	for _, kept := range []bool{true, false} {
		r, _ := Open([]string{"-"}, Options{Stdin: iotest.OneByteReader(strings.NewReader("a\nx\n")), Reread: kept})
		_, _ = drain(r)
		r.Rewind(nil)
		if got, err := drain(r); kept != (err == nil) || kept != (len(got.rows) == 1) {
			t.Errorf("kept %v: %v, %v", kept, got.rows, err)
		}
		_ = r.Close()
	}
}

type repeated struct{ data []byte }

func (r *repeated) Read(p []byte) (int, error) {
	n := copy(p, r.data)
	r.data = append(r.data[n:len(r.data):len(r.data)], r.data[:n]...)
	return n, nil
}

func TestAFileThatInflatesWithoutEndIsRefused(t *testing.T) {
	for _, c := range [][2]string{{"", "x"}, {"", "\n"}, {"a,b\n", "x"}, {"a,b\n\"", "x\n"}, {"a,b\n1,2\n", "\n"}, {"a,b\n", ","}, {`{"a":[`, "1,"}, {"[", " "}} {
		in := io.MultiReader(bytes.NewReader(gzipped([]byte(c[0]))), &repeated{gzipped(bytes.Repeat([]byte(c[1]), 1<<14))})
		_, err := readAll(Options{Stdin: in, BlockBytes: 1 << 12, Decode: core.TextOptions{Limits: core.Limits{RecordBytes: 1 << 16}}}, "-")
		wantError(t, err, "standard input:", "recordBytes")
	}
}

func TestMapReportsTheEarliestErrorWithoutWaitingForAPipe(t *testing.T) {
	silent, w := io.Pipe()
	defer func() { _ = w.Close() }()
	r, _ := Open([]string{"-"}, Options{Stdin: io.MultiReader(strings.NewReader(strings.Repeat("{}\n", 400)), silent), BlockBytes: 300})
	later := make(chan struct{})
	err := Map(context.Background(), r, 2, func(_ int, b *Block) (int, error) {
		if line := b.Decode.FirstLine; line == 1 {
			<-later
		} else if line == 100 {
			close(later)
		}
		return 0, fault.New(fault.Data, "bad").AtLine(b.Decode.FirstLine)
	}, func(*Block, int) error { return nil })
	wantError(t, errors.Join(err, r.Close()), "standard input:1: bad")
}

func TestAnotherPackerIsNamed(t *testing.T) {
	for head, packer := range map[string]string{"BZh91AY&SY\xc9\x01": "bzip2", "\xfd7zXZ\x00\x00\x04": "xz", "(\xb5/\xfd\x04X": "zstd"} {
		if _, err := readBytes(Options{}, []byte(head)); err == nil || !strings.Contains(err.Error(), "packed with "+packer) {
			t.Errorf("%s: %v", packer, err)
		}
	}
}

func TestRowsThatTakeNoBytesCannotBeEndless(t *testing.T) {
	for rows, sound := range map[int64]bool{100_000: true, 1 << 50: false} {
		var file bytes.Buffer
		schema := arrow.NewSchema([]arrow.Field{{Name: "none", Type: arrow.Null, Nullable: true}}, nil)
		w := ipc.NewWriter(&file, ipc.WithSchema(schema))
		if err := errors.Join(w.Write(array.NewRecord(schema, []arrow.Array{array.NewNull(int(rows))}, rows)), w.Close()); err != nil {
			t.Fatal(err)
		}
		for _, needed := range []bool{true, false} {
			_, err := readBytes(Options{Needed: func(string) bool { return needed }}, file.Bytes())
			if !sound {
				wantError(t, err, "claims 1125899906842624 rows")
			} else if err != nil {
				t.Error(err)
			}
		}
	}
}
