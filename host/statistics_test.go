package host_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
)

func ExampleFit() {
	ctx := context.Background()
	data := []host.Batch{host.CSV([]byte("age,plan,churned\n20,free,yes\n40,paid,no\n"))}
	draft, err := host.Infer(ctx, data, host.InferOptions{Label: "churned"})
	if err != nil {
		log.Fatal(err)
	}
	fitted, err := host.Fit(ctx, draft.Spec, data, host.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fitted.Rows, draft.Columns[0].Use)
	// Output: 2 standardized
}

func agesFrom(first int) host.Batch {
	text := "age\n"
	for i := range 100 {
		text += fmt.Sprintln(first + i)
	}
	return host.CSV([]byte(text))
}

const ageSpec = `{"skewless": 1, "inputs": {"age": {"type": "float32"}}, "features": {"z": {"op": "standardize", "input": "age"}}}`

func ExampleStatistics() {
	ctx := context.Background()
	fitted, err := host.Fit(ctx, []byte(ageSpec), []host.Batch{agesFrom(1)}, host.FitOptions{Statistics: true})
	if err != nil {
		log.Fatal(err)
	}
	pipeline := fitted.Pipeline
	batch := agesFrom(1001)

	live, err := host.NewStatistics(ctx, pipeline)
	if err != nil {
		log.Fatal(err)
	}
	if err := live.Add(ctx, batch); err != nil {
		log.Fatal(err)
	}
	drift, err := live.Drift(ctx, host.DriftOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(drift.Drifted, drift.Columns[0].Distance, live.Close(ctx))
	// Output: [age] 1 <nil>
}

func TestStatisticsMergeAndSurviveBadInput(t *testing.T) {
	ctx := t.Context()
	var saved [][]byte
	for _, options := range [][]host.Option{{host.Native()}, nil} {
		s, err := host.NewStatistics(ctx, nil, options...)
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Add(ctx, agesFrom(1)); err != nil {
			t.Fatal(err)
		}
		before, _ := s.Save(ctx, false)
		if s.Add(ctx, host.CSV([]byte("age,new\n"+strings.Repeat("5,1\n", 1000)+`5,"unclosed`))) == nil {
			t.Error("an unclosed quote was taken")
		}
		if s.Merge(ctx, bytes.Replace(before, []byte(`"state":"`), []byte(`"state":"AAAA`), 1)) == nil {
			t.Error("a damaged state was merged")
		}
		if after, _ := s.Save(ctx, false); !bytes.Equal(before, after) {
			t.Error("a refused call left a trace")
		}
		if err := s.Merge(ctx, before); err != nil {
			t.Fatal(err)
		}
		summary, err := s.Summary(ctx)
		if err != nil || summary.Rows != 200 || summary.Columns[0].Numbers.Quantiles["p50"] != 50.5 {
			t.Errorf("got %+v, %v", summary, err)
		}
		if drift, err := s.Drift(ctx, host.DriftOptions{Baseline: before}); err != nil || drift.Columns[0].Distance != 0 {
			t.Errorf("got %+v, %v", drift, err)
		}
		if err := s.Close(ctx); err != nil || !errors.Is(s.Add(ctx, agesFrom(1)), host.ErrClosed) {
			t.Errorf("closing gave %v", err)
		}
		saved = append(saved, before)
	}
	if !bytes.Equal(saved[0], saved[1]) {
		t.Error("the engines differ")
	}
}
