package literal

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/batch"
)

func TestAColumnOfMostlyWholeNumbersAgreesWithStrconv(t *testing.T) {
	whole := rapid.StringMatching(`(-?[0-9]{1,7})?`)
	rapid.Check(t, func(t *rapid.T) {
		texts := append(rapid.SliceOfN(whole, 8, 20).Draw(t, "whole"), rapid.StringMatching(`[-0-9./:]{0,10}`).Draw(t, "odd"), "77777777")
		var cells batch.Cells
		for _, text := range texts {
			tag := batch.Field
			at := len(cells.Text)
			if text == "" {
				tag = batch.Absent
			}
			cells.Tags, cells.Bits, cells.Text = append(cells.Tags, tag), append(cells.Bits, batch.Span(at, at+len(text))), append(cells.Text, text...)
		}
		got := make([]float64, len(texts))
		anyGap := false
		next, gaps := FloatsOrGaps(got, &cells, 0, Style{}, true)
		for i, text := range texts[:next] {
			want, err := strconv.ParseFloat(text, 64)
			anyGap = anyGap || text == ""
			if text == "" && !math.IsNaN(got[i]) || text != "" && (err != nil || math.Float64bits(got[i]) != math.Float64bits(want)) {
				t.Fatalf("%q is %v", text, got[i])
			}
		}
		if next < len(texts)-2 || gaps != anyGap {
			t.Fatalf("stopped at %d, gaps %v", next, gaps)
		}
	})
}
