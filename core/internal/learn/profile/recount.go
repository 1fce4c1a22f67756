package profile

import (
	"math"

	"github.com/skewless/skewless/core/internal/learn/accumulators"
)

// Recount is for a profile of a pipeline's inputs that has seen all the data. It reports whether the profile needs
// the same data once more, and readies it for that. Once it reports false, what the profile holds does not depend on
// the order of the rows or on how they were shared out, even past [ExactValues].
func (p *Profile) Recount() bool {
	isNeeded := false
	for _, c := range p.Columns {
		for i, counts := range c.counts() {
			c.candidates[i] = nil
			switch {
			case counts.Exact():
			case counts.IsRecounting():
				counts.ForgetUpTo(counts.Floor())
			case !c.isDeclaredText():
				counts.ForgetUpTo(math.MaxInt64) // Numbers and times are described by their histogram.
			case counts.Recount():
				c.candidates[i] = counts.AppendState(nil)
				isNeeded = true
			}
		}
		if c.forgotten != nil {
			c.forgotten.traits |= c.traits
		}
	}
	if isNeeded {
		*p = *p.Like()
	}
	return isNeeded
}

func (c *Column) counts() [2]*accumulators.Counts { return [2]*accumulators.Counts{&c.text, &c.typed} }

func (c *Column) isDeclaredText() bool { return c.declaration.Get("type").Text() == "string" }

// startRecount has an empty column count only the values that may be frequent, if there are such states.
func (c *Column) startRecount(candidates [2][]byte) {
	c.candidates = candidates
	for i, counts := range c.counts() {
		if candidates[i] != nil {
			_ = counts.MergeState(candidates[i]) // This column wrote the state, so it cannot be refused.
		}
	}
}
