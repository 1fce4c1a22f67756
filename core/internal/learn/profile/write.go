package profile

import (
	"encoding/base64"
	"io"
	"slices"
	"strings"

	"github.com/skewless/skewless/internal/json"
)

// Write writes [Profile.JSON], indented. It holds the summaries and the states of only a few columns
// at a time, since those of a wide dataset take more memory than the profile does. Run may run its tasks at once.
func (p *Profile) Write(w io.Writer, compact bool, run func(tasks []func() error) error) error {
	const columnsAtOnce = 256
	const ending = "\"\n}\n"
	columns := p.Ordered()
	figures := make([]json.Value, len(columns))
	err := run(tasksFor(columns, func(i int, c *Column) { figures[i] = c.Summarize(p.Rows).JSON() }))
	if err != nil {
		return err
	}
	start := json.Indent(p.Figures(nil).With("columns", figures).With("state", ""))
	if _, err := io.WriteString(w, strings.TrimSuffix(start, ending)); err != nil {
		return err
	}
	// The encoder keeps the first error, and Close returns it.
	state := base64.NewEncoder(base64.StdEncoding, w)
	_, _ = state.Write(p.appendStates(nil, nil))
	first := 0
	for some := range slices.Chunk(columns, columnsAtOnce) {
		states := make([][]byte, len(some))
		if err := run(tasksFor(some, func(i int, c *Column) { states[i] = c.State(first+i, compact) })); err != nil {
			return err
		}
		for _, bytes := range states {
			_, _ = state.Write(bytes)
		}
		first += len(some)
	}
	if err := state.Close(); err != nil {
		return err
	}
	_, err = io.WriteString(w, ending)
	return err
}

func tasksFor(columns []*Column, do func(i int, c *Column)) []func() error {
	tasks := make([]func() error, len(columns))
	for i, c := range columns {
		tasks[i] = func() error {
			do(i, c)
			return nil
		}
	}
	return tasks
}
