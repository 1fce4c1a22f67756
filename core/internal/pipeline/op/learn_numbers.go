package op

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// numbersLearner learns from the statistics of the first input: of each slot, if that is a vector.
type numbersLearner struct {
	slots   []accumulators.Numbers
	input   string
	learn   func(n *accumulators.Numbers) (values []float64, note string)
	params  []string
	scratch []float64
}

// newNumbersLearner returns a learner of the named PerSlot parameters. learn returns their values in the same order.
func newNumbersLearner(b *Builder, quantiles bool, learn func(*accumulators.Numbers) ([]float64, string), params ...string) *numbersLearner {
	l := &numbersLearner{slots: make([]accumulators.Numbers, max(b.Floats(0).Width, 1)), input: b.In[0].Name, learn: learn, params: params}
	for i := range l.slots {
		l.slots[i].KeepQuantiles = quantiles
	}
	return l
}

func (l *numbersLearner) Add(in []*column.Column) {
	if len(l.slots) == 1 {
		l.slots[0].Add(in[0])
		return
	}
	values := raw.Resize(&l.scratch, in[0].Rows)
	for slot := range l.slots {
		for row := range values {
			values[row] = in[0].Float(row*len(l.slots) + slot)
		}
		l.slots[slot].AddFloats(values)
	}
}

func (l *numbersLearner) AppendState(dst []byte) []byte {
	for i := range l.slots {
		dst = accumulators.AppendBytes(dst, l.slots[i].AppendState(nil))
	}
	return dst
}

func (l *numbersLearner) MergeState(state []byte) error {
	r := accumulators.Reader{Rest: state}
	for i := range l.slots {
		if err := l.slots[i].MergeState(r.Bytes()); err != nil {
			return err
		}
	}
	return r.Close()
}

func (l *numbersLearner) Learn() (params json.Value, note string, err error) {
	learned := make([][]float64, len(l.params))
	for i := range l.slots {
		if err := checkNumbers(&l.slots[i], l.input); err != nil {
			return json.Value{}, "", err
		}
		values, remark := l.learn(&l.slots[i])
		for j, x := range values {
			if x*0 != 0 {
				return json.Value{}, "", fault.New(fault.Invalid, "cannot be fitted, as the values of %q, from %v to %v, put its %q out of a float's range",
					l.input, l.slots[i].Min(), l.slots[i].Max(), l.params[j])
			}
			learned[j] = append(learned[j], x)
		}
		if remark != "" {
			note = remark
		}
	}
	var object json.Builder
	for j, name := range l.params {
		if len(l.slots) == 1 {
			object.Add(name, learned[j][0])
		} else {
			object.Add(name, learned[j])
		}
	}
	return object.Object(), note, nil
}

// checkNumbers refuses training data that no parameter can be learned from.
func checkNumbers(n *accumulators.Numbers, input string) error {
	if n.Infinite() > 0 {
		return fault.New(fault.Invalid, "cannot be fitted, as %q has %d infinite values", input, n.Infinite()).
			WithHint(`Put a "clip" before it, or list "Infinity" under the input's "missing".`)
	}
	if n.Count() == 0 {
		return allMissing(input)
	}
	return nil
}

func allMissing(input string) error {
	return fault.New(fault.Invalid, "cannot be fitted, as %q is missing in every row", input).
		WithHint("Give its parameters in the pipeline, or remove it.")
}
