package host

import (
	"testing"

	"github.com/skewless/skewless/core"
)

func TestTrainingReusesOneInstanceAndLeavesNothingInIt(t *testing.T) {
	inBothEngines(t, func(t *testing.T, options ...Option) {
		ctx := t.Context()
		spec := adding(1)
		valid := []Batch{zeroRows(3)}
		// nextHandle returns the spare instance, and the highest handle that it gives to a few new objects.
		nextHandle := func() (*instance, core.Handle) {
			engine, err := newPrivate(ctx, options)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = engine.free(ctx) }()
			highest := 0
			for range 20 {
				reply, _, err := core.Ask(engine, &core.StatisticsRequest{}, nil)
				if err != nil {
					t.Fatal(err)
				}
				engine.own(reply.Statistics)
				highest = max(highest, reply.Statistics)
			}
			return engine.instance, highest
		}
		first, before := nextHandle()

		if _, err := Fit(ctx, spec, valid, FitOptions{}, options...); err != nil {
			t.Fatal(err)
		}
		if _, err := Infer(ctx, valid, InferOptions{}, options...); err != nil {
			t.Fatal(err)
		}
		if _, err := Diff(ctx, spec, adding(2), valid, options...); err != nil {
			t.Fatal(err)
		}
		if _, err := Diff(ctx, spec, []byte("{"), nil, options...); err == nil {
			t.Fatal("a pipeline that is cut short was compared")
		}

		last, after := nextHandle()
		if last != first || after != before {
			t.Errorf("the instance is the same: %v; its handles reach %d, expected %d", last == first, after, before)
		}
	})
}
