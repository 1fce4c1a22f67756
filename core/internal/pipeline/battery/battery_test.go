package battery

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/fit"
	"github.com/skewless/skewless/core/internal/learn/fit/fittest"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/op/optest"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

func TestRowDoesNotDependOnItsBatch(t *testing.T) {
	eachExample(t, func(e example) {
		p := e.load(e.text)
		whole := e.observe(p, e.rows...)
		if !slices.ContainsFunc(whole, func(v string) bool { return v != optest.Invalid && v != whole[0] }) {
			e.Fatalf("every row gives %s, which shows nothing", whole[0])
		}
		reused := must(optest.Observe(p))
		var parts []string
		for rest, size := e.rows, 1; len(rest) > 0; size = size * 5 % 97 {
			n := min(size, len(rest))
			values, err := reused.Values(rest[:n]...)
			e.ok(err)
			parts = append(parts, values...)
			rest = rest[n:]
		}
		e.same(e.rows, parts, whole)
		for i := range 30 {
			e.same(e.rows[i:], e.observe(p, e.rows[i]), whole[i:i+1])
		}
	})
}

func TestSavingAndLoadingChangeNothing(t *testing.T) {
	eachExample(t, func(e example) {
		p := e.load(e.text)
		// Fitting again, on other rows, must keep what was learned.
		saved := e.load(e.fit(json.Indent(p.File.Root.Value), e.training[:50]))
		if saved.Fingerprint() != p.Fingerprint() {
			e.Errorf("the fingerprint changed:\n%s\n%s", e.text, saved.File.Root)
		}
		e.same(e.rows, e.observe(saved, e.rows[:100]...), e.observe(p, e.rows[:100]...))
	})
}

func TestFitDoesNotDependOnHowRowsAreShared(t *testing.T) {
	eachExample(t, func(e example) {
		if shared := e.fit(e.written, e.training[130:], e.training[:1], e.training[1:130]); shared != e.text {
			e.Errorf("three workers gave\n%s\nand one\n%s", shared, e.text)
		}
	})
}

func TestFitOnAwkwardRowsWorksOrSaysWhy(t *testing.T) {
	eachExample(t, func(e example) {
		if e.def.Fit == nil {
			return
		}
		for _, rows := range [][]string{e.rows, e.rows[:1], e.rows[1:3], e.rows[3:8], e.training[:1], {"{}"}} {
			f, err := fittest.Fit(e.written, fit.Options{SkipInvalid: true}, decode.JSONLines, strings.Join(rows, "\n"))
			var refusal *fault.Error
			if err == nil {
				e.observe(e.load(f.Text()), rows...)
			} else if !errors.As(err, &refusal) || refusal.Code != fault.Invalid && refusal.Code != fault.Data {
				e.Errorf("the data is at fault, but the error is: %v", err)
			}
		}
	})
}

func TestUnfittedUseIsAClearError(t *testing.T) {
	fitted := map[string]bool{}
	eachExample(t, func(e example) {
		p := e.load(e.written)
		unfitted := p.Node("y").Unfitted
		if e.def.Fit != nil {
			fitted[e.def.Name] = fitted[e.def.Name] || unfitted == p.Node("y")
		}
		if unfitted == nil {
			return
		}
		o, err := optest.Observe(p)
		if err == nil {
			_, err = o.Values(e.training[0])
		}
		if want := fmt.Sprintf("%q has not been fitted", unfitted.Name); err == nil || !strings.Contains(err.Error(), want) {
			e.Errorf("got %v, want %s", err, want)
		}
	})
	for name, ok := range fitted {
		if !ok {
			t.Errorf("no example of %s needs fitting", name)
		}
	}
}

func TestZeroRows(t *testing.T) {
	eachExample(t, func(e example) {
		p, err := host.Load(e.Context(), []byte(e.text), host.Native())
		e.ok(err)
		features, err := p.TransformBatch(e.Context(), host.JSON([]byte("[]")))
		e.ok(errors.Join(err, p.Close(e.Context())))
		y := features.Get("y")
		if values := len(y.Float32s) + len(y.Float64s) + len(y.Int32s) + len(y.Int64s) + len(y.Strings) + len(y.Bools); features.Rows+values != 0 {
			e.Errorf("got %d rows: %+v", features.Rows, y)
		}
	})
}

// fillsGaps has what, in a feature, asks for a value where its input is missing. Keras hashes NaN, so "truncate" does.
var fillsGaps = []string{`"impute"`, `"missing_id"`, `is_missing(`, `"truncate"`}

func TestMissingStaysMissing(t *testing.T) {
	eachExample(t, func(e example) {
		p := e.load(e.text)
		rows := []string{"{}", blankRow(p.File.Inputs, func(column.Type) string { return "null" }),
			blankRow(p.File.Inputs, func(t column.Type) string {
				if t.Layout != column.Scalar {
					return "null"
				} else if t.Kind.IsFloat() {
					return `"NaN"`
				}
				return `""`
			})}
		got := e.observe(p, rows...)
		e.same(rows, got, slices.Repeat(got[:1], len(rows)))
		y := p.Node("y")
		// A bag of no ids, or of an empty list, is rightly zeros.
		isBag := slices.ContainsFunc(y.Parents, func(n *graph.Node) bool { return n.Type.ID || n.Type.Layout >= column.List }) ||
			y.Type.Layout != column.Scalar && y.Parents[0].Type.Kind == column.String
		asked := slices.ContainsFunc(fillsGaps, func(word string) bool { return strings.Contains(p.File.Features.String(), word) })
		if !isBag && !asked && got[0] != optest.Invalid && got[0] != "[]" && !strings.Contains(got[0], "null") {
			e.Errorf("a row of missing values gives %s", got[0])
		}
	})
}

// keeper holds on to the chunk that a run would be given.
type keeper struct {
	*graph.Run
	chunk *batch.Chunk
}

func (k *keeper) Consume(chunk *batch.Chunk) error {
	k.chunk = chunk.Clone()
	return nil
}

func TestWarmCallAllocatesNothing(t *testing.T) {
	eachExample(t, func(e example) {
		p := e.load(e.text)
		var valid []string
		for i, value := range e.observe(p, e.rows[:100]...) {
			if value != optest.Invalid {
				valid = append(valid, e.rows[i])
			}
		}
		k := keeper{Run: must(p.NewRun(graph.Request{AllowMissing: true, AllowInfinite: true}))}
		e.ok(profiletest.Feed(&k, decode.JSONLines, strings.Join(valid, "\n")))
		var err error
		allocations := testing.AllocsPerRun(3, func() {
			for _, buffer := range k.Buffers() {
				*buffer = (*buffer)[:0]
			}
			err = k.Begin(k.chunk.Rows)
			if err == nil {
				err = k.Run.Consume(k.chunk)
			}
		})
		e.ok(err)
		if allocations > 0 {
			e.Errorf("%v allocations a call", allocations)
		}
	})
}

func TestNativeEqualsWasm(t *testing.T) {
	eachExample(t, func(e example) {
		var results [2]string
		for i, options := range [][]host.Option{{host.Native()}, nil} {
			p, err := host.Load(e.Context(), []byte(e.text), options...)
			e.ok(err)
			var kept []int32
			text := strings.Join(e.rows, "\n")
			data := []byte(text)
			features, err := p.TransformBatch(e.Context(), host.JSON(data), host.AllowMissing(), host.AllowInfinite(), host.SkipInvalid(&kept))
			e.ok(errors.Join(err, p.Close(e.Context())))
			if string(data) != text {
				e.Error("the batch was changed")
			}
			y := *features.Get("y")
			bits := fmt.Sprint(raw.Cast[uint32](y.Float32s), raw.Cast[uint64](y.Float64s))
			y.Float32s = nil
			y.Float64s = nil
			results[i] = fmt.Sprint(bits, y, kept)
		}
		if results[0] != results[1] {
			e.Errorf("native:\n%s\nwasm:\n%s", results[0], results[1])
		}
	})
}
