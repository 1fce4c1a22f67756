package decode_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/decodetest"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name,age,home_town,score\nAda,36,York,1\nBo,,Bath,2\n"
	swap := func(old, with string) string { return strings.ReplaceAll(clean, old, with) }
	want, _ := read(t, clean, decode.Options{})
	for name, text := range map[string]string{
		"byte order mark":    "\ufeff" + clean,
		"CRLF":               swap("\n", "\r\n"),
		"bare CR":            swap("\n", "\r"),
		"no last line end":   strings.TrimSpace(clean),
		"semicolons":         swap(",", ";"),
		"tabs":               swap(",", "\t"),
		"bars":               swap(",", "|"),
		"spaces":             swap(",", " , "),
		"quotes":             swap("York", ` "York" `),
		"blank rows":         "\n" + swap("\n", "\n\n  \n") + ",,,\n",
		"empty last column":  swap("\n", ",\n"),
		"title":              "Members\n" + clean,
		"title with a comma": "Members, by age\n\n" + clean,
		"padded title":       "Members,,,\n,,,\n" + clean,
		"export details":     "Exported;2024-01-31\nBy;Ada\n\n" + swap(",", ";"),
		"group names":        "Person,,Other,\n" + clean,
		"separator line":     "sep=:\n" + swap(",", ":"),
		"pandas index":       ",name,age,home_town,score\n0,Ada,36,York,1\n1,Bo,,Bath,2\n",
		"respelled":          swap("name,age,home_town", "NAME, Age ,Home Town"),
	} {
		for _, inputs := range [][]string{want.Names, nil} {
			if name == "respelled" && inputs == nil {
				continue
			}
			got, err := read(t, text, decode.Options{Expected: inputs})
			if err != nil || len(got.Rows) != 2 || !reflect.DeepEqual(got.Rows[0].Values, want.Rows[0].Values) || !reflect.DeepEqual(got.Rows[1].Values, want.Rows[1].Values) {
				t.Errorf("%s, with inputs %v: %s, %v", name, inputs, show(got), err)
			}
		}
	}
}

func TestCSVRows(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,2,3\n4\n5,6\n":             "2:3 cells; 3:1 cell; 4:a=5 b=6",
		"a,b\nx,y,z\nu,v,w\n":              "2:3 cells; 3:3 cells",
		"a,b\n\"x\ny\",\" \"\"\"\n5\",6\n": "2:a=x\ny b= \"; 4:a=5\" b=6",
		"a,b\n\"x\"y,1\n":                  "2:text after a closing quote",
		"a,b\n\"\",\n,\n":                  "2:a=",
		"a;b\n1,5;2,5\n3,5;4,5\n":          "2:a=1,5 b=2,5; 3:a=3,5 b=4,5",
		"a\n1\n\n \n22\n\n\n":              "2:a=1; 3:; 4:; 5:a=22",
		"tags\nx|y\nz|w\n":                 "2:tags=x|y; 3:tags=z|w",
		"tags\nx;y\nz;w\n":                 "2:tags=x;y; 3:tags=z;w",
		"a,A\n1,2\n":                       "2:a=1 A=2",
		"title,a;b\nx,1\n":                 "2:title=x a;b=1",
	} {
		wantRows(t, text, decode.Options{}, want)
	}
	wantRows(t, "1;2\n", decode.Options{Columns: []string{"a", "b"}}, "1:a=1 b=2")
	wantRows(t, "x\nland,2019\nfr,1\n", decode.Options{HeaderLine: 2}, "3:land=fr 2019=1")
	wantRows(t, "land,2019\nfr,1\n", decode.Options{Expected: []string{"land"}}, "2:land=fr 2019=1")
	wantRows(t, "a,b,c,d\n 1, ,x ,\n,,,\n", decode.Options{Verbatim: true}, "2:a= 1 b=  c=x ; 3:")
	wantRows(t, "AGE,age\n1,2\n", decode.Options{Expected: []string{"age"}}, "2:AGE=1 age=2")
}

func TestCSVErrorsNameTheCause(t *testing.T) {
	wantError(t, "a,b\n1,2\n3,\"x\n4,5\n", decode.Options{}, "line 3", "never closed")
	wantError(t, "a,b\n1,2\ncaf\xe9,3\n", decode.Options{}, "line 3", `\xe9`, "--encoding")
	wantError(t, "\xff\xfea\x00", decode.Options{}, "line 1", "--encoding")
	wantError(t, "39,Private\n50,Local\n", decode.Options{Expected: []string{"age"}}, "no header", "--columns", "--header-line")
	wantError(t, "Age,AGE\n1,2\n", decode.Options{Expected: []string{"age"}}, `"Age" and "AGE"`, "letter case")
	wantError(t, "AGE\n1\n", decode.Options{Expected: []string{"age", "Age"}}, `"age" or "Age"`)
	wantError(t, "a,b,a\n1,2,3\n", decode.Options{}, "columns 1 and 3")
}

// commaRows notes whether each row's chunk had decimal commas.
type commaRows struct {
	decodetest.Recorder
	commas []bool
}

func (c *commaRows) Consume(chunk *batch.Chunk) error {
	c.commas = append(c.commas, slices.Repeat([]bool{chunk.DecimalComma}, chunk.Rows)...)
	return nil
}

func TestEachRowShowsItsOwnDecimalMark(t *testing.T) {
	const rows = "a;b\n1,5;1.234\n1.5;1.234\n1,234;31.01.2024\n1,234;1,234.5\n1.234,567;x\n1,2,3;1.234"
	for text, want := range map[string]string{
		rows:                                 "[true false true false true false]",
		strings.ReplaceAll(rows, "\n", "\r"): "[true false true false true false]",
		"a\tb\n1,5\t2":                       "[false]",
	} {
		var got commaRows
		if err := feed(decode.New(decode.Options{}, &got), []byte(text), len(text)); err != nil || fmt.Sprint(got.commas) != want {
			t.Errorf("%q: %v, %v", text, got.commas, err)
		}
	}
}

func TestResetSelectsAgainOnlyForAnotherHeader(t *testing.T) {
	r := new(decodetest.Recorder)
	d := decode.New(decode.Options{Expected: []string{"a"}}, r)
	for _, text := range []string{"a,b\n1,2", "a,b\n3,4", "b,a\n5,6", "b,a", "b,ab,a\n7,8,9"} {
		d.Reset()
		if err := feed(d, []byte(text), len(text)); err != nil {
			t.Fatal(err)
		}
	}
	if got := show(r); got != "2:b=2 a=1; 2:b=4 a=3; 2:b=5 a=6; 2:b=7 ab=8 a=9" || r.Selections != 4 {
		t.Errorf("%s after %d selections", got, r.Selections)
	}
}

func TestWhatPackageCSVWritesIsReadBack(t *testing.T) {
	cell := rapid.OneOf(rapid.StringMatching(`[a-z0-9.]{0,12}`), rapid.StringMatching(`[a-z,; ]{0,90}z`), rapid.StringMatching(`["\n\t,é! x]{0,5}`))
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(2, 12).Draw(t, "width")
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, width, width), 0, 20).Draw(t, "rows")
		o := decode.Options{Separator: rapid.SampledFrom([]byte(",;\t")).Draw(t, "separator"), Verbatim: true, Quoting: "on"}
		for j := range width {
			o.Columns = append(o.Columns, fmt.Sprint("c", j))
		}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = rune(o.Separator), rapid.Bool().Draw(t, "crlf")
		_ = w.WriteAll(rows)
		got, err := read(t, text.String(), o)
		if err != nil || len(got.Rows) != len(rows) {
			t.Fatalf("%d rows, %v", len(got.Rows), err)
		}
		line := 1
		for i, row := range rows {
			for j, want := range row {
				if value, _ := got.Rows[i].Values[o.Columns[j]].(string); strings.ReplaceAll(value, "\r", "") != want || got.Rows[i].Line != line {
					t.Fatalf("row %d: %+v", i, got.Rows[i])
				}
			}
			line += 1 + strings.Count(strings.Join(row, ""), "\n")
		}
	})
}

func TestCSVSpectrum(t *testing.T) {
	const folder = "../../../../../shared/data/csv-spectrum"
	paths, _ := filepath.Glob(folder + "/csvs/*.csv")
	if len(paths) == 0 {
		t.Skip("no shared data")
	}
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		expected, _ := os.ReadFile(folder + "/json/" + strings.TrimSuffix(filepath.Base(path), "csv") + "json")
		var want, got []map[string]any
		r, err := read(t, string(text), decode.Options{})
		for _, row := range r.Rows {
			got = append(got, row.Values)
		}
		if json.Unmarshal(expected, &want) != nil || err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v; want %q", path, got, err, want)
		}
	}
}

// FuzzCSV also compares the quick way of splitting rows with the general one.
func FuzzCSV(f *testing.F) {
	for _, seed := range []string{"a,b\n1,\"x,\"\"y\"\r\n 2 ,é\r3,4\n", "Title\n\na;b\n1,5;2\n", "a\n1\n\n2\n\n", "sep=\t\na\tb\n\t\n"} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, verbatim bool) {
		r, err := read(t, text, decode.Options{Expected: []string{"a"}, Verbatim: verbatim})
		if err == nil && len(r.Rows) > 0 && !utf8.ValidString(text) {
			t.Fatalf("%q is not UTF-8", text)
		}
		o := decode.Options{Columns: []string{"a", "b"}, Separator: ',', Verbatim: verbatim}
		quick, err := read(t, text, o)
		general, other := read(t, strings.ReplaceAll(text, "\n", "\r"), o) // the quick way leaves bare CRs alone
		if !strings.Contains(text, "\r") && ((err == nil) != (other == nil) || err == nil && show(quick) != strings.ReplaceAll(show(general), "\r", "\n")) {
			t.Fatalf("%q: quick %q, general %q", text, show(quick), show(general))
		}
	})
}
