package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/raw"
)

var aggregateDef = &Def{
	Name: "aggregate",
	Doc: `Gives a key a statistic of the training rows that have it, as a group-by does. With "inputs", the key is one value of each. ` +
		`Rows that lack a part of the key, or lack the value, are left out. For a mean of the label use "target_encode", which keeps a row's own label out.`,
	OneOrMany: true,
	Params: []Param{
		{Name: "statistic", Type: Choice, Choices: statisticNames, Required: true,
			Doc: "share is the key's count over that of all keys. std is the population's deviation, and sample_std that of pandas, which needs two rows."},
		{Name: "value", Type: Reference, OnlyToFit: true, Doc: "What the statistic is of; count and share need none. Only fit reads it."},
		{Name: "keys", Type: List, Learned: true, Doc: "The keys or, for several inputs, a list of values for each."},
		{Name: "values", Type: Table, Learned: true, Doc: "The statistic of each key."},
		{Name: "default", Learned: true,
			Doc: `What a new key gives; "NaN" makes that missing. Fitted as 0 for count, share, sum and distinct, and else as the statistic of all rows.`},
		{Name: "type", Type: Choice, Choices: column.KindNames[:2], Default: `"float64"`, Doc: "The result's type."},
	},
	Build: buildAggregate,
	Fit:   aggregateFit{},
}

func buildAggregate(b *Builder) Op {
	requireKeys(b)
	lists := []*spec.Node{b.Get("keys")}
	if b.Inputs > 1 {
		lists = b.Get("keys").List()
		b.Get("keys").Expect(len(lists) == b.Inputs, "a list of values for each input")
	}
	index := newKeyIndex(b, lists)
	values := b.Get("values").Table(column.Float64).F64
	b.Get("values").Expect(len(values) == index.rows, "a number for each key")
	unknown := b.Get("default").Constant(column.Float64).F64[0]
	return Op{Type: column.ScalarOf(readFloatType(b)), Run: func(c *Call) {
		rows := index.find(c, c.In, Scratch[keyScratch](c))
		dst := raw.Resize(&c.Out.F64, len(rows))
		for i, row := range rows {
			switch row {
			case unknownKey:
				dst[i] = unknown
			case missingKey:
				dst[i] = column.NaN64()
			default:
				dst[i] = values[row]
			}
		}
		narrow(&c.Out)
	}}
}
