package host_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
)

func collectorFor(t *testing.T, memoryBytes int, options ...host.Option) *host.Collector {
	c := orPanic(host.NewCollector(t.Context(), memoryBytes, options...))
	t.Cleanup(func() { orPanic(0, c.Close(context.Background())) })
	return c
}

func collectedJSON(t *testing.T, c *host.Collector, of host.Dataset, features ...string) string {
	record := orPanic(c.Record(t.Context(), of, features...))
	defer record.Release()
	return string(orPanic(json.Marshal(record.Columns())))
}

func arrayOfJSON(t arrow.DataType, text string) arrow.Array {
	values, _, err := array.FromJSON(memory.DefaultAllocator, t, strings.NewReader(text))
	return orPanic(values, err)
}

func TestCollectorReadsTheToyDatasetInEveryForm(t *testing.T) {
	const dir = "../../shared/data/ydf-toy/"
	csv, err := os.ReadFile(dir + "toy.csv")
	if err != nil {
		t.Skip("the shared data is absent")
	}
	features := func(text bool) (all []host.CollectedFeature) {
		for _, f := range []host.CollectedFeature{
			{Name: "Num_2", Semantic: host.Numerical, Settings: map[string]any{"missing": []string{"NA"}}},
			{Name: "Cat_2", Semantic: host.Categorical},
			{Name: "Cat_set_2", Semantic: host.CategoricalSet, Settings: map[string]any{"separator": " "}},
			{Name: "Bool_2", Semantic: host.Boolean, Settings: map[string]any{"missing": []string{"NA"}}},
			{Name: "Cat_3", Semantic: host.Categorical, Settings: map[string]any{"type": "int64"}},
		} {
			if !text {
				f.Settings = nil
			}
			all = append(all, f)
		}
		return all
	}
	// The columns of toy.csv, split by the standard library's rules and not by ours.
	var columns [5][]any
	for _, line := range strings.Split(strings.TrimSpace(string(csv)), "\n")[1:] {
		cells := strings.Split(line, ",")
		for i, value := range []any{json.RawMessage(cells[1]), cells[3], strings.Fields(cells[5]), cells[7] == "1", json.RawMessage(cells[8])} {
			if cell := cells[[]int{1, 3, 5, 7, 8}[i]]; cell == "NA" || cell == "" && i != 2 {
				value = nil
			}
			columns[i] = append(columns[i], value)
		}
	}
	want := string(orPanic(json.Marshal(columns)))
	inBothEngines(t, func(t *testing.T, options ...host.Option) {
		c := collectorFor(t, 0, options...)
		ctx := t.Context()
		text := host.Dataset{Model: "csv"}
		examples := host.Dataset{Model: "examples"}
		records := host.Dataset{Model: "csv", Split: host.Validation}
		orPanic(c.Append(ctx, text, host.CSV(csv), features(true)...))
		shards := orPanic(dataset.Open([]string{dir + "toy.tfe-tfrecord@2"}, dataset.Options{}))
		for block, err := shards.Next(); err == nil; block, err = shards.Next() {
			orPanic(c.Append(ctx, examples, host.Text(block.Data, block.Decode), features(false)...))
		}
		orPanic(c.Append(ctx, records, host.Record(orPanic(c.Record(ctx, text)))))
		for _, of := range []host.Dataset{text, examples, records} {
			want := want
			if of == examples { // their sets were written in lower case
				want = strings.NewReplacer("X", "x", "Y", "y", "Z", "z").Replace(want)
			}
			if got := collectedJSON(t, c, of); got != want {
				t.Errorf("%v: got %s, want %s", of, got, want)
			}
		}
	})
}

func TestCollectorTakesOneFeatureAtATime(t *testing.T) {
	inBothEngines(t, func(t *testing.T, options ...host.Option) {
		c := collectorFor(t, 0, options...)
		ctx := t.Context()
		to := host.Dataset{Model: "m"}
		for _, f := range []struct {
			name     string
			semantic host.Semantic
			values   arrow.Array
		}{
			{"n", host.Numerical, arrayOfJSON(arrow.PrimitiveTypes.Int8, "[9, 1, null, 3]")},
			{"s", host.Categorical, arrayOfJSON(&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, `["z", "b", null, "b"]`)},
			{"set", host.CategoricalSet, arrayOfJSON(arrow.ListOf(arrow.PrimitiveTypes.Int32), "[[9], [2, null, 1], null, [2]]")},
			{"b", host.Boolean, arrayOfJSON(arrow.FixedWidthTypes.Boolean, "[true, false, null, true]")},
		} {
			orPanic(0, c.AppendFeature(ctx, to, host.CollectedFeature{Name: f.name, Semantic: f.semantic}, array.NewSlice(f.values, 1, 4)))
		}
		const want = `[[1,null,3],["b",null,"b"],[[2,1],[],[2]],[false,null,true]]`
		if got := collectedJSON(t, c, to); got != want {
			t.Errorf("got %s", got)
		}
		if d := orPanic(c.Dictionary(ctx, to, "set", 0, 0)); fmt.Sprint(*d) != "{[] [2 1] [2 1]}" {
			t.Errorf("the dictionary is %v", d)
		}
		if slot := orPanic(orPanic(c.DataSpec(ctx, "m")).Dense().Slot(1)); slot.Name != "s" || slot.OriginalType != host.OriginalCategorical {
			t.Errorf("slot 1 is %v", slot)
		}
		statistics := orPanic(host.NewStatistics(ctx, nil, options...))
		orPanic(0, statistics.Merge(ctx, orPanic(c.Statistics(ctx, to, "n"))))
		if n := orPanic(statistics.Summary(ctx)).Columns[0]; n.Missing != 1 || n.Numbers.Mean != 2 {
			t.Errorf("the statistics are %+v", n)
		}
		orPanic(0, c.Clear(ctx, to))
		if got := collectedJSON(t, c, to); got != "[[],[],[],[]]" {
			t.Errorf("after clearing: %s", got)
		}
		orPanic(0, c.Reset(ctx, "m"))
		if orPanic(c.Bytes(ctx)) != 0 {
			t.Error("a reset left something")
		}
	})
}

func TestARefusedBatchLeavesTheCollectorAsItWas(t *testing.T) {
	rows := func(n int, last string) host.Batch {
		return host.CSV([]byte("a,b\n" + strings.Repeat("1,x\n", n) + last))
	}
	inBothEngines(t, func(t *testing.T, options ...host.Option) {
		c := collectorFor(t, 2<<20, options...)
		ctx := t.Context()
		orPanic(c.Append(ctx, host.Dataset{}, rows(1, ""), host.CollectedFeature{Name: "a", Semantic: host.Numerical}, host.CollectedFeature{Name: "b", Semantic: host.Categorical}))
		size := orPanic(c.Bytes(ctx))
		for want, b := range map[string]host.Batch{
			`line 100002: "a" is the string "tall", expected a number (float32) for the semantic numerical`: rows(1e5, "tall,x"),
			"line 100002: the row has 3 cells": rows(1e5, "1,x,y"),
			"over the limit of 2097152":        rows(3e5, ""),
		} {
			if _, err := c.Append(ctx, host.Dataset{}, b); !errors.As(err, new(*host.Error)) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
		if got := collectedJSON(t, c, host.Dataset{}); got != `[[1],["x"]]` || orPanic(c.Bytes(ctx)) != size {
			t.Errorf("the collector has %.80s", got)
		}
		if n := orPanic(c.Append(ctx, host.Dataset{}, rows(1000, ""))); n != 1000 || orPanic(c.Count(ctx, host.Dataset{})) != 1001 {
			t.Errorf("the next batch added %d rows", n)
		}
	})
}

func TestConcurrentAppendsKeepRowsTogether(t *testing.T) {
	inBothEngines(t, func(t *testing.T, options ...host.Option) {
		c := collectorFor(t, 0, options...)
		features := []host.CollectedFeature{{Name: "a", Semantic: host.Numerical}, {Name: "b", Semantic: host.Numerical}}
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				orPanic(c.Append(t.Context(), host.Dataset{}, host.Values(slices.Repeat([]map[string]int{{"a": i, "b": i}}, 500)), features...))
			})
		}
		group.Wait()
		record := orPanic(c.Record(t.Context(), host.Dataset{}))
		orPanic(0, c.Close(t.Context()))
		if record.NumRows() != 4000 || !array.Equal(record.Column(0), record.Column(1)) {
			t.Errorf("%d rows, or they were mixed", record.NumRows())
		}
		if _, err := c.Count(t.Context(), host.Dataset{}); !errors.Is(err, host.ErrClosed) {
			t.Errorf("after closing: %v", err)
		}
	})
}

func TestTheCollectorAndStatisticsFollowTheRuleForNames(t *testing.T) {
	features := []host.CollectedFeature{{Name: "age", Semantic: host.Numerical}, {Name: "country", Semantic: host.Categorical}, {Name: "user.rooms", Semantic: host.Numerical}}
	const rows = `[{"age": 30, "country": "NO"}, {"Age": 31, "COUNTRY": "DE", "user": {"rooms": 2}}]`
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		c := collectorFor(t, 0, engine...)
		orPanic(c.Append(t.Context(), host.Dataset{}, host.JSON([]byte(rows)), features...))
		for row, want := range map[string]string{
			`{"age": 1, "contry": "DE"}`:  `Did you mean`,
			`{"age": 1, "Age": 2}`:        `"Age"`,
			`{"instances": [{"age": 1}]}`: `"instances"`,
		} {
			if _, err := c.Append(t.Context(), host.Dataset{}, host.JSON([]byte(row)), features...); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v", row, err)
			}
		}
		if got := collectedJSON(t, c, host.Dataset{}); got != `[[30,31],["NO","DE"],[null,2]]` {
			t.Errorf("collected %s", got)
		}
		// A row may hold only others of the model's features.
		orPanic(c.Append(t.Context(), host.Dataset{}, host.JSON([]byte(`{"country": "SE"}`)), features[0]))

		s := orPanic(host.NewStatistics(t.Context(), []byte(`{"skewless": 1, "inputs": {"age": {"type": "float32"}}}`), engine...))
		defer func() { _ = s.Close(t.Context()) }()
		orPanic(0, s.Add(t.Context(), host.JSON([]byte(rows))))
		for range 2 {
			ages := arrayOfJSON(arrow.PrimitiveTypes.Int32, `[5]`)
			orPanic(0, s.Add(t.Context(), host.Record(array.NewRecord(arrow.NewSchema([]arrow.Field{{Name: "AGE", Type: ages.DataType()}}, nil), []arrow.Array{ages}, 1))))
		}
		if age := orPanic(s.Summary(t.Context())).Columns[0]; age.Count != 4 {
			t.Errorf("the statistics have %d ages", age.Count)
		}
	})
}
