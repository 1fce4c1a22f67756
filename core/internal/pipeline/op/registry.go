package op

import (
	"slices"
	"sync"
)

// All returns every operator, in the order of the reference page. Each family lists its own in registry_*.go.
func All() []*Def {
	return slices.Concat(featureDefs(), categoryTableDefs(), textDefs(), modelDefs())
}

var registry struct {
	once  sync.Once
	defs  []*Def
	names []string
}

// registered returns [All] and their names, which the caller must not change.
func registered() (defs []*Def, names []string) {
	registry.once.Do(func() {
		registry.defs = All()
		for _, def := range registry.defs {
			registry.names = append(registry.names, def.Name)
		}
	})
	return registry.defs, registry.names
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
