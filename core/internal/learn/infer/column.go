package infer

import (
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/internal/json"
)

// Input drafts the input for the column at one place, whatever is in doubt about the others. It does not exist if the column has no value.
func Input(summaries []*profile.Summary, place int) (json.Value, error) {
	d := &draft{}
	var wanted *source
	for i, s := range summaries {
		c := &source{Summary: s.Whole(), input: s.Name}
		c.setStraysAside(d)
		d.noteHabits(c)
		if i == place {
			wanted = c
		}
	}
	if err := wanted.study(d, Options{}); err != nil || wanted.role == asUnusable {
		return json.Value{}, err
	}
	return wanted.declaration(d.tokens), nil
}
