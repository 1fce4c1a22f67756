package op

import (
	"math"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/forest"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// Tables are a pipeline's "tables", which features share by name, in the file and in memory.
type Tables struct {
	keyed keyedTables

	named   *spec.Fields
	keys    hashtable.Strings // A key's number is its table's index in decoded.
	decoded []*column.Column

	forestPaths hashtable.Strings // A path's number is its table's index in forests.
	forests     []*forest.Trees
}

// NewTables reads an object of tables, which may be absent.
func NewTables(n *spec.Node) *Tables { return &Tables{named: n.Fields()} }

// Link puts the tables that a feature names in place of their names, so that its meaning covers their contents.
func (t *Tables) Link(b *Builder) *Builder {
	b.tables = t
	for i, n := range b.Values {
		at := paramIndex(b.Def.Params, b.Keys[i])
		if at < 0 || b.Def.Params[at].Type != Table || n.Kind() != json.String {
			continue
		}
		b.Values[i] = t.named.Get(n.Text())
		if !b.Values[i].Exists() {
			n.FailWithHint(fault.Suggest(n.Text(), t.named.Keys), `%q is not under "tables"`, n.Text())
		}
	}
	return b
}

// trees decodes a table of trees once, however many features use it.
func (t *Tables) trees(n *spec.Node) *forest.Trees {
	at, added := t.forestPaths.Add([]byte(n.Path()))
	if added {
		t.forests = append(t.forests, forest.Read(n))
	}
	return t.forests[at]
}

// clipped returns a table of float32 whose rows are no longer than maxNorm, unless that is 0.
func (t *Tables) clipped(n *spec.Node, maxNorm float32) *column.Column {
	at, added := t.keys.Add([]byte(n.Path() + " " + json.Of(maxNorm).String()))
	if !added {
		return t.decoded[at]
	}
	rows := n.Table(column.Float32)
	if maxNorm > 0 {
		for start := 0; start < len(rows.F32); start += rows.Width {
			clipNorm(rows.F32[start:start+rows.Width], maxNorm)
		}
	}
	t.decoded = append(t.decoded, rows)
	return rows
}

// clipNorm multiplies and then divides, as TensorFlow does, even if the row is short enough already.
func clipNorm(row []float32, maxNorm float32) {
	var squares float32
	for _, x := range row {
		squares += float32(x * x)
	}
	for i, x := range row {
		row[i] = x * maxNorm / max(sqrt32(squares), maxNorm)
	}
}

func sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }
