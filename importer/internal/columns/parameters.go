package columns

import "github.com/skewless/skewless/importer/internal/draft"

// embedding is the parameters of both kinds of embedding. Its table comes from the weights, however it was begun or trained.
var embedding = draft.Parameters{
	Read:   "categorical_column dimension combiner max_norm use_safe_embedding_lookup shared_embedding_collection_name",
	Fitted: "initializer ckpt_to_load_from tensor_name_in_ckpt trainable",
}

var parameters = map[string]draft.Parameters{
	"NumericColumn":                   {Read: "key shape default_value dtype normalizer_fn"},
	"BucketizedColumn":                {Read: "source_column boundaries"},
	"HashedCategoricalColumn":         {Read: "key hash_bucket_size dtype"},
	"VocabularyListCategoricalColumn": {Read: "key vocabulary_list dtype default_value num_oov_buckets"},
	"VocabularyFileCategoricalColumn": {Read: "key vocabulary_file vocabulary_size file_format dtype default_value num_oov_buckets"},
	"IdentityCategoricalColumn":       {Read: "key number_buckets default_value"},
	"WeightedCategoricalColumn":       {Read: "categorical_column weight_feature_key dtype"},
	"CrossedColumn":                   {Read: "keys hash_bucket_size hash_key"},
	"IndicatorColumn":                 {Read: "categorical_column"},
	"EmbeddingColumn":                 embedding,
	"SharedEmbeddingColumn":           embedding,
}

// Parameters returns what is known of the constructor parameters of each class that can be imported.
func Parameters() map[string]draft.Parameters { return parameters }
