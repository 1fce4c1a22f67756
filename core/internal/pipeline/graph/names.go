package graph

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/bind"
	"github.com/skewless/skewless/internal/raw"
)

// names says which of a request's columns the names in a batch and in its context stand for.
type names struct {
	// bindable are the inputs' columns and the supplied features. The other lists are numbered as it is.
	bindable   []bind.Column
	numbers    hashtable.Strings
	isTraining []bool
	inContext  []holding

	rowBinder, contextBinder *bind.Binder
	contextColumns           []string
}

// holding says whether and how a column is given.
type holding uint8

const (
	notHeld holding = iota
	heldNested
	heldFlat
)

func newNames(p *Pipeline, req *Request) (*names, error) {
	n := &names{}
	for _, in := range p.File.Inputs {
		i := n.add(in.Column)
		n.isTraining[i] = n.isTraining[i] || in.Training
		n.bindable[i].IsFlat = in.PathSlip != nil
		n.bindable[i].TakesObject = n.bindable[i].TakesObject || in.Part != spec.NoPart
		n.bindable[i].TakesList = n.bindable[i].TakesList || in.Type.Layout != column.Scalar
	}
	for _, name := range req.Supplied {
		node := p.Node(name)
		switch {
		case node == nil:
			return nil, fault.New(fault.Usage, "no feature is named %q, so it cannot be supplied", name).WithHint("%s", fault.Suggest(name, p.Names()))
		case node.Input != nil: // An input is always read from the batch.
		case has(&p.columns, name):
			return nil, fault.New(fault.Usage, "the feature %q cannot be supplied, as an input reads the column of that name", name)
		default:
			n.add(name)
		}
	}
	isNode := func(name string) bool { return p.Node(name) != nil }
	n.rowBinder = bind.New(n.bindable, isNode)
	n.inContext = make([]holding, len(n.bindable))
	if len(req.Context) == 0 {
		return n, nil
	}
	n.contextBinder = bind.New(n.bindable, isNode)
	n.rowBinder.Share(req.Context)
	return n, n.readContext(req.Context)
}

func (n *names) add(name string) int {
	i, added := n.numbers.Add([]byte(name))
	if added {
		n.bindable = append(n.bindable, bind.Column{Name: name})
		n.isTraining = append(n.isTraining, false)
	}
	return i
}

func (n *names) readContext(keys []string) error {
	var seen hashtable.Strings
	for _, key := range keys {
		if _, added := seen.Add([]byte(key)); !added {
			return fault.New(fault.Usage, "the context has %q twice", key)
		}
		columns, how := n.held(key)
		for _, i := range columns {
			n.inContext[i] = max(n.inContext[i], how)
			n.contextColumns = append(n.contextColumns, n.bindable[i].Name)
		}
	}
	return nil
}

// held returns the columns that a name holds.
func (n *names) held(name string) ([]int, holding) {
	columns, nested := n.rowBinder.Holds(name)
	if nested {
		return columns, heldNested
	}
	return columns, heldFlat
}

// clashes reports whether rows that hold a column in that way contradict the context. A flat name in the context wins over a nested one.
func (n *names) clashes(i int, how holding) bool {
	return n.inContext[i] != notHeld && n.inContext[i] <= how
}

// appendGiven appends the columns that a batch with those names holds. Keyed
// rows are read for every column anyway, so of those only the training inputs count.
func (n *names) appendGiven(given []int, batchNames []string, keyed bool) ([]int, error) {
	for _, name := range batchNames {
		columns, how := n.held(name)
		for _, i := range columns {
			if n.clashes(i, how) {
				return nil, fault.New(fault.Usage, "%q is given in both the batch and its context", name)
			}
			if !keyed || n.isTraining[i] {
				given = append(given, i)
			}
		}
	}
	return given, nil
}

// suspects marks the columns of a table that must not fall back on their defaults:
// those that one of its names may be a misspelling of, those whose paths it contradicts and, if it has no known name, all.
func (n *names) suspects(tableNames, contextKeys []string) []bool {
	suspect := make([]bool, len(n.bindable))
	for _, name := range slices.Concat(tableNames, contextKeys) {
		for _, i := range n.rowBinder.MeantFor(name) {
			suspect[i] = true
		}
		for _, i := range n.rowBinder.Misfits(name) {
			suspect[i] = true
		}
	}
	if n.rowBinder.Strangers(tableNames) != nil {
		for i := range suspect {
			suspect[i] = true
		}
	}
	return suspect
}

func (n *names) numberOf(name string) int { return n.numbers.Find(raw.ViewBytes(name)) }

func (n *names) namesOf(columns []int) []string {
	list := make([]string, len(columns))
	for at, i := range columns {
		list[at] = n.bindable[i].Name
	}
	return list
}
