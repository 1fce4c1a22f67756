package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
)

// table returns 200 rows of the columns v and w.
func table(v func(i int) any) []host.Batch {
	text := "v,w\n"
	for i := range 200 {
		text += fmt.Sprintf("%v,%d.5\n", v(i), i%7)
	}
	return csv(text)
}

func TestInferNamesWhatIsNoValueOfItsColumn(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		for want, v := range map[string]func(int) any{
			`"mm" on line 2`:       func(i int) any { return []any{"mm", i * 3}[min(i, 1)] },
			`-200 in "v" looks`:    func(i int) any { return []any{-200, i % 40}[min(i%7, 1)] },
			`"***" in "v" on line`: func(i int) any { return []any{"***", i * 3}[min(i, 1)] },
		} {
			draft := must(host.Infer(t.Context(), table(v), host.InferOptions{}, engine...))
			if draft.Columns[0].Role != "number" || !strings.Contains(fmt.Sprint(draft.Notes), want) {
				t.Errorf("want a number and the note %s, got %+v and %v", want, draft.Columns[0], draft.Notes)
			}
		}
	})
}

func TestStatisticsAndFitsSkipRowsOfSeparators(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		data := csv("v,w\n1,2\n,\n3,4\n")
		must(host.Infer(t.Context(), data, host.InferOptions{}, engine...))
		if rows := must(host.Fit(t.Context(), []byte(standardize), data, host.FitOptions{}, engine...)).Rows; rows != 2 {
			t.Errorf("fitted on %d rows", rows)
		}
	})
}
