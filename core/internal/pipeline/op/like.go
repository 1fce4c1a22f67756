package op

var likeDef = &Def{
	Name: "like",
	Doc: `Does to its input what another feature does to its own, with that feature's parameters once they are fitted. ` +
		`To share a vocabulary among columns, fit a "lookup" on a "chain" of them, and make each column like it.`,
	Params: []Param{{Name: "feature", Type: Reference, Required: true, Doc: `A feature that has one "input". It need not be computed.`}},
}

// Imitates reports whether the feature is like its second operand, and must be replaced by [Builder.Imitate].
func (b *Builder) Imitates() bool { return b.Def == likeDef }

// Imitate returns the feature that applies a model's op and parameters to this one's input. The model is nil if it is an input.
func (b *Builder) Imitate(model *Builder) *Builder {
	b.Get("feature").Name()
	b.Get("feature").Expect(model != nil && model.Get("input").Exists(), `a feature that has one "input"`)
	return b.tables.Link(NewBuilder(b.Rewritten(model.With("input", b.In[0].Name)), b.Limits))
}
