package op

// categoryTableDefs are the operators that keep a number for each category.
func categoryTableDefs() []*Def {
	return []*Def{
		recodeDef,
		targetEncodeDef,
	}
}
