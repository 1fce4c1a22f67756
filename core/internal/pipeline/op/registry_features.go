package op

// featureDefs are the operators on numbers, ids and vectors.
func featureDefs() []*Def {
	return []*Def{
		imputeDef,
		clipDef,
		log1pDef,
		standardizeDef,
		rescaleDef,
		bucketizeDef,
		hashDef,
		lookupDef,
		identityDef,
		crossDef,
		oneHotDef,
		castDef,
		concatDef,
		embedDef,
		adaptiveEmbedDef,
		slotIDsDef,
		dropDef,
		tokenDef,
		quantileDef,
		powerDef,
		normalizeDef,
		polynomialDef,
		projectDef,
		takeDef,
		tfIdfDef,
		hashCountsDef,
	}
}
