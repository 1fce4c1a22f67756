package columns

import (
	"slices"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// categorical is the ids of a column.
type categorical struct {
	feature string
	weights string // empty if there are none
	buckets int64
	loose   bool // Some ids may be out of range. An indicator ignores those, and an embedding fails on them.
}

func (m *importer) categorical(c *column) categorical {
	key := c.class + c.config.String()
	ids, done := m.categoricals[key]
	if !done {
		ids = m.newCategorical(c)
		m.categoricals[key] = ids
	}
	return ids
}

func (m *importer) newCategorical(c *column) categorical {
	switch c.class {
	case "BucketizedColumn":
		return m.bucketized(c)
	case "HashedCategoricalColumn":
		buckets := m.count(c, "hash_bucket_size")
		return categorical{feature: m.Feature(c.name, "hash", "input", m.sparse(c.name, -1), "buckets", buckets), buckets: buckets}
	case "VocabularyListCategoricalColumn":
		return m.lookup(c, draft.Portable(c.config.Get("vocabulary_list")).Items())
	case "VocabularyFileCategoricalColumn":
		return m.lookup(c, m.readVocabulary(c))
	case "IdentityCategoricalColumn":
		return m.identity(c)
	case "CrossedColumn":
		return m.crossed(c)
	case "WeightedCategoricalColumn":
		ids := m.categorical(c.source())
		key := c.text("weight_feature_key")
		ids.weights = m.Float32(m.sparse(key, 0), m.inputs[key].Kind)
		return ids
	case "SequenceCategoricalColumn", "SequenceNumericColumn":
		m.refuse(c, `Import the plain column, and add a "pad" or ask for the layout "padded".`, "sequence columns are not supported")
	case "NumericColumn":
		m.refuse(c, "Bucketize it first.", "a categorical column is needed here")
	default:
		m.refuse(c, "Write it as a feature of the pipeline.", "this is not a categorical or dense column of TensorFlow's")
	}
	return categorical{}
}

func (m *importer) bucketized(c *column) categorical {
	source := c.source()
	boundaries := c.config.Get("boundaries")
	if source.class != "NumericColumn" {
		m.refuse(c, "", "its source is not a numeric column")
	}
	var edges []float64
	for _, item := range boundaries.Items() {
		if x, ok := item.Float(); ok && (len(edges) == 0 || x > edges[len(edges)-1]) {
			edges = append(edges, x)
		}
	}
	if len(edges) == 0 || len(edges) != boundaries.Len() {
		m.refuse(c, "Sort them and remove repeats.", "its boundaries are not numbers that strictly increase")
	}
	in := m.inputs[source.name]
	ids := categorical{buckets: int64(len(edges)+1) * int64(in.Width)}
	if in.Width <= 1 {
		ids.feature = m.Bucketize(c.name, m.Float32(in.name, in.Kind), boundaries)
	} else {
		ids.feature = m.Feature(c.name, "slot_ids", "input", m.Bucketize(source.name+"_buckets", m.Float32(in.name, in.Kind), boundaries))
	}
	return ids
}

func (m *importer) lookup(c *column, vocabulary []json.Value) categorical {
	oov, _ := c.config.Get("num_oov_buckets").Int()
	unknown, given := c.config.Get("default_value").Int()
	if !given {
		unknown = -1
	}
	if oov > 0 && unknown != -1 {
		m.refuse(c, "Keep one of them.", "it has both num_oov_buckets and a default_value")
	}
	if unknown < -1 {
		m.refuse(c, "Use -1, which indicators and embeddings skip alike.", "its default_value is %d", unknown)
	}
	seen := map[string]bool{}
	for _, token := range vocabulary {
		spelling := token.String()
		if token.Kind() == json.String {
			spelling = token.Text()
		}
		if seen[spelling] {
			m.refuse(c, "Remove the repeats.", "%s is in its vocabulary twice", token.Describe())
			break
		}
		seen[spelling] = true
	}
	feature := m.Feature(c.name, "lookup", "input", m.sparse(c.name, -1), "oov_buckets", json.If(oov != 0, oov),
		"unknown_id", json.If(unknown >= 0, unknown), "vocabulary", vocabulary)
	buckets := int64(len(vocabulary)) + oov
	return categorical{feature: feature, buckets: buckets, loose: unknown >= buckets}
}

func (m *importer) identity(c *column) categorical {
	ids := categorical{feature: m.sparse(c.name, -1), buckets: m.count(c, "number_buckets")}
	standard := c.config.Get("default_value")
	ids.loose = !standard.Exists()
	if ids.loose {
		return ids
	}
	if id, ok := standard.Int(); !ok || id < 0 || id >= ids.buckets {
		m.refuse(c, "It must be one of the ids.", "its default_value is %s", standard.Describe())
	}
	ids.feature = m.Feature(c.name, "identity", "input", ids.feature, "buckets", ids.buckets, "unknown_id", draft.Portable(standard))
	return ids
}

// inRange returns the ids that an indicator sees or, if they index a table, those that an embedding or a linear model does.
func (m *importer) inRange(c *column, indexing bool) categorical {
	ids := m.categorical(c)
	if ids.loose {
		ids.feature = m.Feature(ids.feature+"_ids", "identity", "input", ids.feature, "buckets", ids.buckets, "unknown_id", -1, "reject", json.If(indexing, "too_large"))
	}
	return ids
}

func (m *importer) crossed(c *column) categorical {
	var sparse, dense []string
	for _, key := range c.leaves() {
		in := m.inputs[key.name]
		switch {
		case key.class == "HashedCategoricalColumn":
			m.refuse(c, "Cross its key instead.", "TensorFlow does not cross the hashed column %q", key.name)
		case key.class == "WeightedCategoricalColumn":
			m.refuse(c, "Cross the column that it weighs.", "TensorFlow does not cross the weighted column %q", key.name)
		case key.class != rawKey:
			sparse = append(sparse, m.categorical(key).feature)
		case in.IsFloat():
			m.refuse(c, "Bucketize it first.", "its key %q holds floats", key.name)
		case in.dense:
			dense = append(dense, in.name)
		default:
			sparse = append(sparse, in.name)
		}
	}
	if len(c.leaves()) < 2 {
		m.refuse(c, "", "it has fewer than two keys")
	}
	buckets := m.count(c, "hash_bucket_size")
	hashKey := draft.Portable(c.config.Get("hash_key"))
	if n, ok := hashKey.Int(); ok {
		hashKey = json.If(n != 0, uint64(n))
	}
	return categorical{feature: m.Feature(c.name, "cross", "inputs", slices.Concat(sparse, dense), "buckets", buckets, "hash_key", hashKey), buckets: buckets}
}
