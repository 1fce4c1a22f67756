package op

import (
	"slices"
	"strconv"

	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/hashtable"
)

var reasonsParam = Param{
	Name: "reasons", Type: List,
	Doc: `Gives the reasons for each output in its place: a float64 for each distinct name, and then the base, which all sum to the output. ` +
		`It lists the input's slots in runs, as in [["age", 1], ["plan", 3]].`,
}

// reasons names the slots of a model's input, so that those with one name share a reason.
type reasons struct {
	names hashtable.Strings
	// These have an entry for each run of slots.
	ends, numbers []int
}

// readReasons returns nil if the feature is to give the model's outputs themselves.
func readReasons(b *Builder, width int) *reasons {
	n := b.Get("reasons")
	if !n.Exists() {
		return nil
	}
	r := new(reasons)
	end := 0
	for _, run := range n.List() {
		pair := run.List()
		run.Expect(len(pair) == 2, "a name and a number of slots")
		number, _ := r.names.Add([]byte(pair[0].Name()))
		end += int(pair[1].Integer(1, MaxWidth))
		r.ends = append(r.ends, end)
		r.numbers = append(r.numbers, number)
	}
	if end != width {
		n.Fail("these are %d slots, but %q is %s", end, b.In[0].Name, b.In[0].Type)
	}
	return r
}

func (r *reasons) count() int { return r.names.Len() }

// of returns the number of a slot's reason.
func (r *reasons) of(slot int) int {
	run, _ := slices.BinarySearch(r.ends, slot+1)
	return r.numbers[run]
}

// op returns the op whose kernel writes the reasons of that many outputs.
func (r *reasons) op(b *Builder, outputs int, run func(c *Call)) Op {
	stride := r.count() + 1
	b.Get("reasons").Expect(outputs*stride <= MaxWidth, "fewer names")
	label := func(slot int64) string {
		name := "(base)"
		if reason := int(slot) % stride; reason < r.count() {
			name = string(r.names.Bytes(reason))
		}
		if outputs == 1 {
			return name
		}
		return strconv.Itoa(int(slot)/stride) + ":" + name
	}
	return Op{Type: column.VectorOf(column.Float64, outputs*stride), Run: run, ReadsParts: true, Label: label, NamesSlots: true}
}
