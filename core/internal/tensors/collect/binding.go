package collect

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/read/bind"
	"github.com/skewless/skewless/core/internal/read/validate"
)

// binding finds the columns of an append's features in a batch, by the rule that a pipeline follows.
type binding struct {
	binder *bind.Binder
	needed []string // These are the distinct columns, in the order of a bound chunk.
	slotOf []int    // It gives the place of each feature's column in a bound chunk.

	// The binder is kept for as long as these stay the same.
	model        *model
	columns      []string
	featureCount int
}

// prepare makes a binder that knows the model's other features too, so that their keys are neither strangers nor misspellings.
func (b *binding) prepare(columns []string, m *model) {
	if b.model == m && b.featureCount == len(m.features) && slices.Equal(columns, b.columns) {
		return
	}
	*b = binding{model: m, columns: columns, featureCount: len(m.features)}
	var numbers hashtable.Strings
	var known []bind.Column
	add := func(name string) (number int, isNew bool) {
		number, isNew = numbers.Add([]byte(name))
		if isNew {
			known = append(known, bind.Column{Name: name})
		}
		return number, isNew
	}
	var needed []int
	for _, name := range columns {
		number, isNew := add(name)
		b.slotOf = append(b.slotOf, number)
		if isNew {
			needed = append(needed, number)
			b.needed = append(b.needed, name)
		}
	}
	for _, f := range m.features {
		add(f.input.Column)
	}
	b.binder = bind.New(known, func(string) bool { return false })
	b.binder.Need(needed)
}

// Select implements [batch.Consumer].
func (a *Append) Select(batchNames []string, keyed bool) ([]string, error) {
	if a.model == nil {
		return nil, errInterrupted()
	}
	b := &a.binding
	b.prepare(a.Columns(), a.model)
	if keyed {
		return b.binder.Select(batchNames, true)
	}
	isHeld := make([]bool, len(b.needed))
	for _, name := range batchNames {
		held, _ := b.binder.Holds(name)
		for _, i := range held {
			if i < len(isHeld) {
				isHeld[i] = true
			}
		}
	}
	if i := slices.Index(isHeld, false); i >= 0 {
		return nil, fault.New(fault.Invalid, "the data has no column %q", b.needed[i]).WithHint("%s", fault.Choose(b.needed[i], batchNames))
	}
	return b.binder.Select(batchNames, false)
}

// Wants implements [batch.Consumer].
func (a *Append) Wants(name string) bool {
	return a.binding.binder != nil && a.binding.binder.Wants(name)
}

// bind returns a chunk of the needed columns. It refuses the first row whose keys cannot be what its sender meant.
func (a *Append) bind(chunk *batch.Chunk) (*batch.Chunk, error) {
	if a.binding.binder.IsBound(chunk) {
		return chunk, nil
	}
	bound, problems := a.binding.binder.Bind(chunk)
	if len(problems) == 0 {
		return bound, nil
	}
	problem := &problems[0]
	var subject validate.Subject
	if problem.Slot >= 0 {
		subject = validate.Subject{Name: a.binding.needed[problem.Slot], Order: 1}
	}
	example := a.recorder.Note(subject, problem.Rule, false, problem.Row)
	example.Row += a.FirstRow
	example.Found = problem.Found
	example.Expected = problem.Expected
	a.recorder.Hint(subject, problem.Rule, problem.Hint)
	return nil, a.recorder.Report().Err()
}

func errInterrupted() error {
	return fault.New(fault.Usage, "the collector was used while a batch was being appended to it")
}
