package op

// categoryTableDefs are the operators that keep a value for each category or key.
func categoryTableDefs() []*Def {
	return []*Def{
		recodeDef,
		targetEncodeDef,
		aggregateDef,
		joinDef,
	}
}
