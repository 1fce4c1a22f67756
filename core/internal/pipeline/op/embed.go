package op

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/raw"
)

var embedParams = []Param{
	{Name: "table", Type: Table, Required: true, Doc: `A row for each id, or the name of such a table under the pipeline's "tables".`},
	combinerParam(`"mean"`),
	{Name: "weights", Type: Reference, Doc: "Numbers, one for each value, that multiply its vector."},
	{Name: "max_norm", Type: Number, Doc: "A longer vector is scaled down to this length before it is combined."},
}

var embedDef = &Def{
	Name:   "embed",
	Doc:    "Looks up a vector for each id, and combines those of a row. A row with no id gives zeros.",
	Params: embedParams,
	Build: func(b *Builder) Op {
		e, weights := readEmbedding(b, "table")
		requireRows(b, b.Get("table"), e.rows, b.IDs(0).Buckets)
		return Op{Type: column.VectorOf(column.Float32, e.width), Run: func(c *Call) {
			in := c.In[0]
			s := Scratch[combineScratch](c)
			e.combine(raw.Resize(&c.Out.F32, in.Rows*e.width), in, in.I64, s.weightsOf(c, in, weights), s)
		}}
	},
}

var adaptiveEmbedDef = &Def{
	Name: "adaptive_embed",
	Doc: `DeepRec's adaptive embedding of strings or integers. A value that is one of the keys takes that key's own vector where its ` +
		`mask is set. Any other takes the row of the table that "hash" would give it.`,
	Params: append([]Param{
		{Name: "mask", Type: Reference, Required: true, Doc: "Booleans, or 1 and 0, one for each value."},
		{Name: "keys", Type: List, Required: true, Doc: "The values that have vectors of their own."},
		{Name: "key_table", Type: Table, Required: true, Doc: "A row for each key."},
	}, embedParams...),
	Build: buildAdaptiveEmbed,
}

// readEmbedding returns the combiner of a table, and the operand that has the weights, or -1.
func readEmbedding(b *Builder, name string) (e combiner, weights int) {
	var maxNorm float32
	if n := b.Get("max_norm"); n.Exists() {
		maxNorm = float32(n.Number())
		n.Expect(maxNorm > 0 && maxNorm <= math.MaxFloat32, "a finite number above 0")
	}
	return newCombiner(b.tables.clipped(b.Get(name), maxNorm), b.Get("combiner").Choice(combiners...)), floatOperand(b, "weights")
}

// floatOperand asks for what a parameter names as float32, and returns its index, or -1 if there is none.
func floatOperand(b *Builder, name string) int {
	if !b.Get(name).Exists() {
		return -1
	}
	b.Get(name).Name()
	k := b.References(name)[0]
	b.As(k, column.Float32)
	return k
}

func requireRows(b *Builder, n *spec.Node, rows int, expected int64) {
	if int64(rows) != expected {
		n.Fail("this has %d rows, but %s needs %d", rows, b.Def.Name, expected)
	}
}

func buildAdaptiveEmbed(b *Builder) Op {
	requireHashable(b, 0)
	e, weights := readEmbedding(b, "table")
	own, _ := readEmbedding(b, "key_table")
	keys, repeated := hashtable.NewValues(b.Get("keys").Constants(b.In[0].Type.Kind))
	b.Get("keys").Expect(repeated < 0, "distinct values")
	requireRows(b, b.Get("key_table"), own.rows, int64(keys.Len()))
	b.Get("table").Expect(e.rows > 0 && (own.rows == 0 || own.width == e.width), `rows as wide as those of "key_table"`)
	buckets := e.rows
	mask := floatOperand(b, "mask")
	e.table = slices.Concat(e.table, own.table)
	e.rows = e.rows + own.rows
	return Op{Type: column.VectorOf(column.Float32, e.width), Run: func(c *Call) {
		in := c.In[0]
		s := Scratch[combineScratch](c)
		ids := raw.Resize(&s.ids, in.Len())
		found := raw.Resize(&s.keys.I64, in.Len())
		fingerprints(ids, in, uint64(buckets))
		keys.FindAll(found, in)
		for i, set := range align(c, in, c.In[mask], &s.masks, "masks").F32 {
			if in.IsMissing(i) {
				ids[i] = -1
			} else if set > 0 && found[i] >= 0 {
				ids[i] = int64(buckets) + found[i]
			}
		}
		e.combine(raw.Resize(&c.Out.F32, in.Rows*e.width), in, ids, s.weightsOf(c, in, weights), s)
	}}
}
