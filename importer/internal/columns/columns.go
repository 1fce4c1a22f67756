// Package columns drafts a pipeline from serialized TensorFlow feature columns and their weights.
package columns

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// Feeds are the ways in which rows can have become TensorFlow's tensors.
var Feeds = []string{"example", "sparse", "dense"}

// Source is the columns, with the weights and the feed that TensorFlow ran them with.
type Source struct {
	Columns, Weights json.Value
	Feed             string // one of Feeds
	Dir              string // The directory of the vocabulary files.
}

// column is a serialized feature column.
type column struct {
	class, name string
	config      json.Value
	parts       []*column // its source, or a cross's keys
}

// rawKey is the class that stands for a key which a cross names directly.
const rawKey = "key"

func parse(v json.Value) *column {
	if v.Kind() == json.String {
		return &column{class: rawKey, name: v.Text(), config: json.Members("key", v)}
	}
	c := &column{class: v.Get("class_name").Text(), config: v.Get("config")}
	for _, part := range append(c.config.Get("keys").Items(), c.config.Get("source_column"), c.config.Get("categorical_column")) {
		if part.Exists() {
			c.parts = append(c.parts, parse(part))
		}
	}
	c.name = c.tensorFlowName()
	return c
}

var suffixes = map[string]string{
	"BucketizedColumn": "_bucketized", "IndicatorColumn": "_indicator", "EmbeddingColumn": "_embedding", "SharedEmbeddingColumn": "_shared_embedding",
}

func (c *column) tensorFlowName() string {
	switch c.class {
	case "CrossedColumn":
		var names []string
		for _, leaf := range c.leaves() {
			names = append(names, leaf.name)
		}
		slices.Sort(names)
		return strings.Join(names, "_X_")
	case "WeightedCategoricalColumn":
		return c.source().name + "_weighted_by_" + c.text("weight_feature_key")
	}
	if len(c.parts) > 0 {
		return c.source().name + suffixes[c.class]
	}
	return c.text("key")
}

func (c *column) text(key string) string { return c.config.Get(key).Text() }

// source returns the column that this one wraps, which has no class if the file leaves it out.
func (c *column) source() *column {
	if len(c.parts) == 0 {
		return &column{}
	}
	return c.parts[0]
}

// leaves flattens nested crosses.
func (c *column) leaves() (leaves []*column) {
	if c.class != "CrossedColumn" {
		return []*column{c}
	}
	for _, part := range c.parts {
		leaves = append(leaves, part.leaves()...)
	}
	return leaves
}

type importer struct {
	*draft.Draft
	Source
	inputs       map[string]input
	categoricals map[string]categorical // by class and configuration
	embeddings   map[string]json.Value  // by column
	shared       map[string]string      // by collection, the table as it is written
}

func (c *column) place() string { return fmt.Sprintf("%s %q", cmp.Or(c.class, "column"), c.name) }

func (m *importer) refuse(c *column, instead, format string, args ...any) {
	m.Refuse(c.place(), fmt.Sprintf(format, args...), instead)
}

func (m *importer) count(c *column, key string) int64 {
	return m.Count(c.place(), c.config, key)
}

// Import adds an output for each column, then "all_features" for input_layer and "linear_score" for linear_model.
func Import(d *draft.Draft, source Source) {
	m := &importer{
		Draft: d, Source: source, inputs: map[string]input{}, categoricals: map[string]categorical{},
		embeddings: members(source.Weights.Get("embeddings")), shared: map[string]string{},
	}
	var columns []*column
	byName := map[string]*column{}
	for _, v := range source.Columns.Items() {
		c := parse(v)
		if twin := byName[c.name]; twin == nil {
			columns = append(columns, c)
			byName[c.name] = c
		} else if twin.config.String() != c.config.String() {
			m.refuse(c, "Import them separately.", "another column has the same name")
		}
	}
	if len(columns) == 0 {
		d.Refuse("the file", "it has no columns", "Write the list that serialize_feature_columns returns.")
	}
	m.declareInputs(columns)

	dense := map[string]denseColumn{}
	for _, c := range columns {
		if isDense(c) {
			dense[c.name] = m.dense(c)
		}
		if !isDense(c) || c.class == "BucketizedColumn" {
			m.outputIDs(c)
		} else {
			d.FloatOutput(c.name, dense[c.name].feature, dense[c.name].mayBeNaN)
		}
	}
	m.inputLayer(dense)
	m.linearModel(byName, dense)
	for _, name := range slices.Sorted(maps.Keys(m.embeddings)) {
		if byName[name] == nil {
			d.Refuse(fmt.Sprintf("the embedding table %q", name), "no column has this name", "Give the weights of these columns.")
		}
	}
}

func (m *importer) outputIDs(c *column) {
	ids := m.categorical(c)
	m.Output(c.name, ids.feature)
	if ids.weights != "" {
		m.FloatOutput(c.name+"_weights", ids.weights, true)
	}
}

func members(object json.Value) map[string]json.Value {
	all := map[string]json.Value{}
	for c := object.Walk(); c.Next(); {
		all[c.Key.Text()] = c.Value
	}
	return all
}
