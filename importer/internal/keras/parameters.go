package keras

import "github.com/skewless/skewless/importer/internal/draft"

// The parameters that several layers share. A sparse or a ragged result has the same values as a dense one.
const (
	naming = "name trainable "
	lookup = "dtype max_tokens num_oov_indices mask_token oov_token oov_method salt vocabulary vocabulary_size idf_weights " +
		"invert output_mode pad_to_max_tokens "
)

var parameters = map[string]draft.Parameters{
	"Normalization":    {Read: "dtype axis mean variance invert", Idle: naming},
	"Rescaling":        {Read: "dtype scale offset", Idle: naming},
	"Discretization":   {Read: "dtype bin_boundaries num_bins output_mode", Fitted: "epsilon", Idle: naming + "sparse"},
	"Hashing":          {Read: "dtype num_bins mask_value salt output_mode", Idle: naming + "sparse"},
	"HashedCrossing":   {Read: "dtype num_bins output_mode", Idle: naming + "sparse"},
	"CategoryEncoding": {Read: "dtype num_tokens output_mode", Idle: naming + "sparse"},
	"StringLookup":     {Read: lookup + "encoding", Idle: naming + "sparse"},
	"IntegerLookup":    {Read: lookup, Idle: naming + "sparse vocabulary_dtype"},
	"TextVectorization": {
		Read: "dtype max_tokens standardize split ngrams output_mode output_sequence_length pad_to_max_tokens " +
			"vocabulary vocabulary_size idf_weights encoding",
		Idle: naming + "sparse ragged",
	},
	"Concatenate":  {Read: "dtype axis", Idle: naming},
	"Identity":     {Read: "dtype", Idle: naming},
	"TFDIdentity":  {Read: "dtype", Idle: naming},
	"FeatureSpace": {Read: "features crosses output_mode", Fitted: "crossing_dim hashing_dim num_discretization_bins", Idle: naming},
}

// Parameters returns what is known of the constructor parameters of each class that can be imported.
func Parameters() map[string]draft.Parameters { return parameters }
