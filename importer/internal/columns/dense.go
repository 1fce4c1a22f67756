package columns

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// denseColumn is the floats of a column.
type denseColumn struct {
	feature  string
	width    int64
	mayBeNaN bool // It may have NaN or an infinity, which TensorFlow passes on.
}

func isDense(c *column) bool { return c.class == "NumericColumn" || suffixes[c.class] != "" }

func (m *importer) dense(c *column) denseColumn {
	switch c.class {
	case "NumericColumn":
		in := m.inputs[c.name]
		return denseColumn{m.Float32(in.name, in.Kind), int64(in.Width), in.IsFloat()}
	case "BucketizedColumn":
		return m.indicator(c.name+"_indicator", c)
	case "IndicatorColumn":
		return m.indicator(c.name, c.source())
	}
	return m.embedding(c)
}

func (m *importer) indicator(name string, source *column) denseColumn {
	ids := m.inRange(source, false)
	if ids.buckets > core.MaxWidth {
		m.refuse(source, "Use an embedding.", "its indicator would have %d slots", ids.buckets)
	}
	weighted := ids.weights != ""
	feature := m.Feature(name, "one_hot", "input", ids.feature, "counts", json.If(!weighted, true), "weights", json.If(weighted, ids.weights))
	return denseColumn{feature, ids.buckets, weighted}
}

func (m *importer) embedding(c *column) denseColumn {
	ids := m.inRange(c.source(), true)
	width := m.count(c, "dimension")
	combiner := m.combiner(c.name, c.config.Get("combiner"), "mean")
	weighted := ids.weights != ""
	if c.config.Get("use_safe_embedding_lookup").String() == "false" && weighted && combiner != "sum" {
		m.refuse(c, "Set it to true, which differs only in leaving out weights that are not positive.", "use_safe_embedding_lookup is false")
	}
	table := m.table(fmt.Sprintf("the embedding table %q", c.name), m.embeddings[c.name], ids.buckets, width)
	if collection := c.text("shared_embedding_collection_name"); collection != "" && table.Exists() {
		if earlier, written := m.shared[collection]; !written {
			m.shared[collection] = table.String()
			m.Table(collection, table)
		} else if earlier != table.String() {
			m.refuse(c, "Give each of them the same table.", "its table differs from that of the other columns of %q", collection)
		}
		table = json.Of(collection)
	}
	feature := m.Feature(c.name, "embed", "input", ids.feature, "weights", json.If(weighted, ids.weights), "combiner", combiner,
		"max_norm", draft.Optional(c.config.Get("max_norm")), "table", table)
	return denseColumn{feature, width, weighted}
}

func (m *importer) combiner(owner string, v json.Value, standard string) string {
	if !v.Exists() {
		return standard
	}
	if !slices.Contains([]string{"sum", "mean", "sqrtn"}, v.Text()) {
		m.Refuse(fmt.Sprintf("%q", owner), "its combiner is "+v.Describe(), `Use "sum", "mean" or "sqrtn".`)
	}
	return v.Text()
}

// table checks a table's shape, and returns it as the pipeline will have it.
func (m *importer) table(place string, v json.Value, rows, width int64) json.Value {
	if !v.Exists() {
		m.Refuse(place, "it is not given", `Pass --weights with a file that has it under "embeddings".`)
		return json.Value{}
	}
	t, err := core.ReadTable(core.RawJSON(v.String()))
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		m.Refuse(place, failure.Message, "")
		return json.Value{}
	}
	if rows > 0 && (int64(t.Rows) != rows || int64(t.Width) != width) { // A column with no rows has already been refused.
		m.Refuse(place, fmt.Sprintf("it is %d by %d, but the column needs %d by %d", t.Rows, t.Width, rows, width), "Give the weights of these columns.")
	}
	return draft.WriteTable(t)
}

func (m *importer) inputLayer(dense map[string]denseColumn) {
	var features []string
	mayBeNaN := false
	for _, name := range slices.Sorted(maps.Keys(dense)) {
		features = append(features, dense[name].feature)
		mayBeNaN = mayBeNaN || dense[name].mayBeNaN
	}
	if len(features) > 0 {
		m.FloatOutput("all_features", m.Feature("all_features", "concat", "inputs", features), mayBeNaN)
	}
}

// linearModel covers the columns that have linear weights, as in a wide and deep model only some do.
func (m *importer) linearModel(columns map[string]*column, dense map[string]denseColumn) {
	model := m.Weights.Get("linear")
	if !model.Exists() {
		return
	}
	given := members(model.Get("weights"))
	bias := model.Get("bias")
	if units, stated := model.Get("units").Int(); bias.Len() == 0 || len(given) == 0 || stated && units != int64(bias.Len()) {
		m.Refuse("the linear model", `it needs "weights" by column and a "bias" for each unit`, "")
		return
	}
	var inputs []string
	var weights, tables []json.Value
	mayBeNaN := false
	for _, name := range slices.Sorted(maps.Keys(given)) {
		place := fmt.Sprintf("the linear weights %q", name)
		c := columns[name]
		if c == nil {
			m.Refuse(place, "no column has this name", "Give the weights of these columns.")
			continue
		}
		term := dense[name]
		weight := ""
		if !isDense(c) || c.class == "BucketizedColumn" {
			ids := m.inRange(c, true)
			term = denseColumn{ids.feature, ids.buckets, ids.weights != ""}
			weight = ids.weights
		}
		inputs = append(inputs, term.feature)
		weights = append(weights, json.If(weight != "", weight))
		mayBeNaN = mayBeNaN || term.mayBeNaN
		tables = append(tables, m.table(place, given[name], term.width, int64(bias.Len())))
	}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		if !given[name].Exists() {
			m.Notes = append(m.Notes, fmt.Sprintf("the column %q has no linear weights, so it is no part of linear_score", name))
		}
	}
	feature := m.Feature("linear_score", "linear", "inputs", inputs, "weights", json.If(slices.ContainsFunc(weights, json.Value.Exists), weights),
		"combiner", m.combiner("linear_score", model.Get("sparse_combiner"), "sum"), "bias", bias, "tables", tables)
	m.FloatOutput("linear_score", feature, mayBeNaN)
}
