package graph

// Needs returns a test of whether a table's column bears on some of the pipeline's columns: whether it is one of them in
// any spelling, may be a misspelling of any, or contradicts a path. A struct is not needed as a whole, but by the paths of its members.
func (p *Pipeline) Needs(columns []string) func(name string) bool {
	n, _ := newNames(p, &Request{})
	wanted := indexOf(columns)
	return func(name string) bool {
		held, how := n.held(name)
		for _, i := range held {
			if how == heldFlat && has(wanted, n.bindable[i].Name) {
				return true
			}
		}
		return has(wanted, name) || len(n.rowBinder.Misfits(name)) > 0 || len(n.rowBinder.MeantFor(name)) > 0 || p.startsPathSlip(name)
	}
}
