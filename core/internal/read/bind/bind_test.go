package bind_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/read/bind"
	"github.com/skewless/skewless/core/internal/read/decode"
)

// reader keeps the bound rows of JSON text.
type reader struct {
	*bind.Binder
	columns  int
	rows     [][]any
	problems []bind.Problem
}

func newReader(names ...string) *reader {
	var columns []bind.Column
	var all []int
	for i, name := range names {
		columns = append(columns, bind.Column{Name: name, TakesObject: i%2 == 0, TakesList: i%3 == 0})
		all = append(all, i)
	}
	r := &reader{Binder: bind.New(columns, func(string) bool { return false }), columns: len(names)}
	r.Need(all)
	return r
}

func (r *reader) ChunkRows() int { return 3 }

func (r *reader) Consume(chunk *batch.Chunk) error {
	bound, problems := r.Bind(chunk)
	r.problems = append(r.problems, problems...)
	for row := range bound.Rows {
		values := make([]any, r.columns)
		for j := range values {
			values[j] = valueOf(&bound.Cells, bound.Cells.At(j*bound.Stride+row))
		}
		r.rows = append(r.rows, values)
	}
	return bound.Check(r.columns)
}

func valueOf(cells *batch.Cells, cell batch.Cell) any {
	switch cell.Tag {
	case batch.String:
		return string(cells.Bytes(cell))
	case batch.List:
		items := []any{}
		for i, end := cell.Range(); i < end; i++ {
			items = append(items, valueOf(cells, cells.Item(i)))
		}
		return items
	}
	return nil
}

func (r *reader) read(text []byte) error {
	decoder := decode.New(decode.Options{Format: decode.JSONLines}, r)
	for {
		used, done, err := decoder.Step(text, true)
		if done || err != nil {
			return err
		}
		text = text[used:]
	}
}

func TestWhatCountsAsASlip(t *testing.T) {
	r := newReader("country", "age", "id", "line1", "user.name", "user.x", "größe")
	for key, want := range map[string][]int{
		"contry": {0}, "cuontry": {0}, "countryy": {0}, "Coun_trx": {0}, "ag": {1}, "lnie1": {3}, "user.nmae": {4}, "usr": {4, 5}, "grüße": {6},
		"cntry": nil, "country_code": nil, "country2": nil, "ip": nil, "ids": nil, "line2": nil, "line": nil, "user.y": nil, "COUNTRY": nil,
	} {
		if got := r.MeantFor(key); !slices.Equal(got, want) {
			t.Errorf("%q may be meant for %v, want %v", key, got, want)
		}
	}
}

func TestKeysThatBearOnNothingAreNeverRead(t *testing.T) {
	r := newReader("age", "country")
	r.Need([]int{0})
	reads, _ := r.Select([]string{"trace", "Country", "contry", "Age"}, true)
	if !slices.Equal(reads, []string{"age", "Age", batch.KeysColumn}) {
		t.Errorf("reads %q", reads)
	}
}

// follow is the plain meaning of a path. It returns the values that the path reaches, and whether it came to a list.
func follow(value any, path string) (values []any, isList bool) {
	switch {
	case path == "":
		return []any{value}, false
	case strings.HasPrefix(path, "[]"):
		items, isList := value.([]any)
		for _, item := range items {
			more, _ := follow(item, path[2:])
			values = append(values, more...)
		}
		return values, isList
	}
	object, _ := value.(map[string]any)
	return follow(object[path[1:2]], path[2:])
}

func TestPathsGiveWhatFollowingThemByHandDoes(t *testing.T) {
	paths := []string{"a.v", "a.b.v", "a.l[].v", "a.l[].w", "l[].b.v", "l[].l[].v", "l[].l[].w", "v"}
	rapid.Check(t, func(t *rapid.T) {
		var object func(depth int) map[string]any
		object = func(depth int) map[string]any {
			members := map[string]any{}
			for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "l", "v", "w"}), 0, 4).Draw(t, "keys") {
				switch {
				case depth == 0 || rapid.IntRange(0, 9).Draw(t, "null") == 0:
					members[key] = nil
				case key == "l":
					items := []any{}
					for range rapid.IntRange(0, 3).Draw(t, "items") {
						items = append(items, object(depth-1))
					}
					members[key] = items
				case key < "l":
					members[key] = object(depth - 1)
				default:
					members[key] = rapid.StringMatching(`[x-z"]{1,3}`).Draw(t, "value")
				}
			}
			return members
		}
		var rows []map[string]any
		for range rapid.IntRange(1, 7).Draw(t, "rows") {
			row := map[string]any{"v": nil}
			maps.Copy(row, object(3))
			rows = append(rows, row)
		}
		text, _ := json.Marshal(rows)
		r := newReader(paths...)
		if err := r.read(text); err != nil || len(r.problems) > 0 {
			t.Fatalf("%s: %v, %+v", text, err, r.problems)
		}
		for i, row := range rows {
			for j, path := range paths {
				values, isList := follow(row, "."+path)
				var want any
				if isList {
					want = append([]any{}, values...)
				} else if !strings.Contains(path, "[]") {
					want = values[0]
				}
				if !reflect.DeepEqual(r.rows[i][j], want) {
					t.Fatalf("%s: %s of row %d is %v, want %v", text, path, i, r.rows[i][j], want)
				}
			}
		}
	})
}

func TestManyUnknownKeysLeaveTheKnownOnesAlone(t *testing.T) {
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&text, `{"user": {"key number %d": 1, "Name": "ann"}}`, i)
	}
	r := newReader("user.name")
	if err := r.read([]byte(text.String())); err != nil || len(r.problems) > 0 || r.rows[19_999][0] != "ann" {
		t.Errorf("got %v, %+v", err, r.problems)
	}
}

// FuzzPaths binds any rows to any columns. Nothing may panic, and what is bound must be sound.
func FuzzPaths(f *testing.F) {
	f.Add("a.b a.l[].v a.l[0].w l[][] a[] a.l[].v.w", `{"a": {"b": 1, "L": [{"v": 1}, {"w": 2}, 3]}, "l": [[1], [2]], "a.l[].v": [1], "a.l[]": 1}`)
	f.Fuzz(func(t *testing.T, names, rows string) {
		r := newReader(slices.Compact(slices.Sorted(strings.SplitSeq(names, " ")))...)
		if err := r.read([]byte(rows)); err != nil && strings.Contains(err.Error(), "malformed") {
			t.Fatal(err)
		}
	})
}
