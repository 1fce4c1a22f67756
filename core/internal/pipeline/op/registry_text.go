package op

// textDefs are expressions, and the operators on text and lists.
func textDefs() []*Def {
	return []*Def{
		exprDef,
		cleanTextDef,
		splitDef,
		ngramsDef,
		charNgramsDef,
		padDef,
		cutDef,
		chainDef,
		likeDef,
	}
}
