package test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer"
)

// These are the cases that testdata/cases cannot hold as data.

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func inBothEngines(t *testing.T, test func(t *testing.T, engine ...host.Option)) {
	t.Run("native", func(t *testing.T) { test(t, host.Native()) })
	t.Run("wazero", func(t *testing.T) { test(t) })
}

func load(t *testing.T, spec []byte, engine []host.Option) *host.Pipeline {
	p := must(host.Load(t.Context(), spec, engine...))
	t.Cleanup(func() { _ = p.Close(t.Context()) })
	return p
}

func csv(text string) []host.Batch { return []host.Batch{host.CSV([]byte(text))} }

const standardize = `{"skewless": 1, "inputs": {"v": {"type": "float32"}}, "features": {"x": {"op": "standardize", "input": "v"}}, "outputs": ["x"]}`

func TestInferredTypesKeepTheDigitsOfALargeMean(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		data := csv("v\n1700000001\n1700000031\n1700000061\n")
		draft := must(host.Infer(t.Context(), data, host.InferOptions{}, engine...))
		p := load(t, must(host.Fit(t.Context(), draft.Spec, data, host.FitOptions{}, engine...)).Pipeline, engine)
		z := float32(math.Sqrt(1.5))
		if got := must(p.TransformBatch(t.Context(), data[0])).Get("x").Float32s; !slices.Equal(got, []float32{-z, 0, z}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestIDsThatLookNumericAreInferredAsText(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		ids := []string{"00123456", "1234e005", "68fd1e64"}
		data := csv("id\n" + strings.Join(ids, "\n"))
		p := load(t, must(host.Infer(t.Context(), data, host.InferOptions{}, engine...)).Spec, engine)
		if got := must(p.TransformBatch(t.Context(), data[0], host.Outputs("id"))).Get("id"); !slices.Equal(got.Strings, ids) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestWholeDecimalsAreInferredAsNumbers(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: &arrow.Decimal128Type{Precision: 10}}}, nil)
		record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"v": "15"}, {"v": "170"}]`))
		draft := must(host.Infer(t.Context(), []host.Batch{host.Record(must(record, err))}, host.InferOptions{}, engine...))
		if got := draft.Columns[0]; got.Role != "number" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestUTF16IsReadAfterAByteOrderMark(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := load(t, []byte(standardize), engine)
		for _, text := range []string{"\xff\xfev\x00\n\x007\x00", "\xfe\xff\x00v\x00\n\x007"} {
			if got := must(p.TransformBatch(t.Context(), csv(text)[0], host.Outputs("v"))).Get("v").Float32s; !slices.Equal(got, []float32{7}) {
				t.Errorf("%q: %v", text, got)
			}
		}
	})
}

func TestFitSaysThatAColumnIsConstant(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		notes := must(host.Fit(t.Context(), []byte(standardize), csv("v\n5\n5\n5\n"), host.FitOptions{}, engine...)).Notes
		if len(notes) != 1 || !strings.Contains(notes[0].Message, "constant") {
			t.Errorf("got %v", notes)
		}
	})
}

func TestImportedSlotsFollowTensorFlowsOrderAndHaveNames(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := load(t, must(importer.File("testdata/slot_order.json", importer.Options{})).Pipeline, engine)
		slots := must(p.Describe(t.Context(), "all_features")).Outputs[0].Slots
		got := must(p.TransformBatch(t.Context(), host.JSON([]byte(`{"it_1": "a", "it_15d": "b"}`)))).Get("all_features").Float32s
		if strings.Join(slots, " ") != "it_15d_indicator=a it_15d_indicator=b it_1_indicator=a it_1_indicator=b" || !slices.Equal(got, []float32{0, 1, 1, 0}) {
			t.Errorf("got %v in %q", got, slots)
		}
	})
}

func TestDriftIsGreatestBetweenRangesApartAndZeroWithItself(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		hundredFrom := func(first int) *host.Statistics {
			text := "v\n"
			for i := range 100 {
				text += fmt.Sprintln(first + i)
			}
			s := must(host.NewStatistics(t.Context(), nil, engine...))
			t.Cleanup(func() { _ = s.Close(t.Context()) })
			if err := s.Add(t.Context(), csv(text)[0]); err != nil {
				t.Fatal(err)
			}
			return s
		}
		baseline := host.DriftOptions{Baseline: must(hundredFrom(1).Save(t.Context(), false))}
		for first, distance := range map[int]float64{1001: 1, 1: 0} {
			column := must(hundredFrom(first).Drift(t.Context(), baseline)).Columns[0]
			var before, now int64
			for _, bin := range column.Checks[0].Bins {
				before = before + bin.Baseline
				now = now + bin.Current
			}
			if column.Distance != distance || column.Drifted != (distance == 1) || before != 100 || now != 100 {
				t.Errorf("from %d: %+v", first, column)
			}
		}
	})
}

func TestMemoryLevelsOffAndEarlierResultsStayValid(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		rt := must(host.NewRuntime(t.Context(), engine...))
		defer func() { _ = rt.Close(t.Context()) }()
		p := must(rt.Load(t.Context(), []byte(strings.Replace(standardize, `"input": "v"`, `"input": "v", "mean": 0, "std": 7`, 1))))
		x := func(b host.Batch) []float32 { return must(p.TransformBatch(t.Context(), b)).Get("x").Float32s }
		first := x(host.JSON([]byte(`{"v": 21}`)))
		row := host.JSON([]byte(`{"v": 7}`))
		for range 100_000 {
			x(row)
		}
		large := x(csv("v\n" + strings.Repeat("14\n", 1e6))[0])
		last := x(row)
		if first[0] != 3 || len(large) != 1e6 || slices.Min(large) != 2 || slices.Max(large) != 2 || last[0] != 1 || rt.MemoryUsed() > 24<<20 {
			t.Errorf("got %v, %d rows and %v, in %d bytes", first, len(large), last, rt.MemoryUsed())
		}
	})
}
