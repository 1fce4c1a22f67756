package op

import "slices"

// All returns every operator, in the order of the reference page. Each family lists its own in registry_*.go.
func All() []*Def {
	return slices.Concat(featureDefs(), categoryTableDefs(), textDefs(), modelDefs())
}

// modelDefs are the operators that turn features into predictions.
func modelDefs() []*Def {
	return []*Def{
		linearDef,
		denseDef,
		forestDef,
		interpolateDef,
		sortDef,
		classDef,
	}
}
