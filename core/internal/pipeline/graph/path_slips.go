package graph

import "slices"

// checkPathSlips fails if a batch shows that an input's column was meant as a path: it lacks a column of that
// very name, and has what the path starts at.
func (p *Pipeline) checkPathSlips(names []string) error {
	for _, in := range p.slipped {
		if !slices.Contains(names, in.Column) && slices.ContainsFunc(names, in.PathSlip.StartsAt) {
			failure := *in.PathSlip.Fault // Callers add the file's name to it.
			return &failure
		}
	}
	return nil
}

// checkSharedRoots is checkPathSlips for the keys that sound paths start at. Those are read from the first row on,
// so a host never reports them as new.
func (p *Pipeline) checkSharedRoots(names, reads []string) error {
	if len(p.slipped) == 0 {
		return nil
	}
	roots := slices.DeleteFunc(slices.Clone(reads), func(name string) bool { return has(&p.columns, name) })
	return p.checkPathSlips(slices.Concat(names, roots))
}

// startsPathSlip reports whether checkPathSlips must be shown a name.
func (p *Pipeline) startsPathSlip(name string) bool {
	for _, in := range p.slipped {
		if in.PathSlip.StartsAt(name) {
			return true
		}
	}
	return false
}
