package columns_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/importer/internal/conformance"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func column(class, config string, args ...any) string {
	return fmt.Sprintf(`{"class_name": %q, "config": {%s}}`, class, fmt.Sprintf(config, args...))
}

func numeric(key, dtype string) string {
	return column("NumericColumn", `"key": %q, "shape": [1], "dtype": %q`, key, dtype)
}

func hashed(key string, buckets int) string {
	return column("HashedCategoricalColumn", `"key": %q, "hash_bucket_size": %d, "dtype": "string"`, key, buckets)
}

func indicator(of string) string { return column("IndicatorColumn", `"categorical_column": %s`, of) }

func list(columns ...string) []byte { return []byte("[" + strings.Join(columns, ",") + "]") }

func load(t *testing.T, pipeline []byte) *host.Pipeline {
	p := must(host.Load(t.Context(), pipeline, host.Native()))
	t.Cleanup(func() { _ = p.Close(t.Context()) })
	return p
}

func TestABucketizationUsedThreeWaysIsOneFeature(t *testing.T) {
	dir := filepath.Join(conformance.Root(), "feature_columns", "age_keywords")
	pipeline := string(must(importCase(t, dir, "example")).Pipeline)
	for _, op := range []string{"bucketize", "hash", "cross", "linear"} {
		if n := strings.Count(pipeline, fmt.Sprintf(`"op": %q`, op)); n != 1 {
			t.Errorf("%d features have the op %s, expected 1", n, op)
		}
	}
}

func TestSlotsFollowTensorFlowsOrderAndHaveNames(t *testing.T) {
	of := func(key string) string {
		return indicator(column("VocabularyListCategoricalColumn", `"key": %q, "vocabulary_list": ["a", "b"], "dtype": "string"`, key))
	}
	outputs := must(load(t, must(importer.Import(list(of("it_1"), of("it_15d")), importer.Options{})).Pipeline).Describe(t.Context())).Outputs
	want := []string{"it_15d_indicator=a", "it_15d_indicator=b", "it_1_indicator=a", "it_1_indicator=b"}
	if got := outputs[len(outputs)-1].Slots; !slices.Equal(got, want) {
		t.Errorf("the slots are %q, expected %q", got, want)
	}
}

func TestEverythingThatIsRefusedIsListed(t *testing.T) {
	_, err := importer.Import(list(
		column("NumericColumn", `"key": "x", "shape": [1], "dtype": "float32", "normalizer_fn": "scale"`),
		column("SequenceNumericColumn", `"key": "steps"`),
		column("EmbeddingColumn", `"categorical_column": %s, "dimension": 2`, hashed("s", 3)),
		column("VocabularyFileCategoricalColumn", `"key": "w", "vocabulary_file": "absent.txt", "dtype": "string"`),
		hashed("x", 0),
	), importer.Options{Dir: t.TempDir(), Weights: []byte(`{"linear": {"bias": [0], "weights": {"typo": [1], "x": [1, 2]}}}`)})
	if _, ok := errors.AsType[*importer.Refusal](err); !ok {
		t.Fatalf("the error is %v", err)
	}
	for _, want := range []string{"normalizer_fn", `"steps"`, `"s_embedding": it is not given`, "absent.txt", "the same name", `"typo"`, "2 by 1"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q is not in:\n%v", want, err)
		}
	}
}

func TestOnlyVocabulariesBesideTheFileAreRead(t *testing.T) {
	private := write(t, "words.txt", "private\n")
	dir := filepath.Join(filepath.Dir(private), "model")
	must(0, os.Mkdir(dir, 0o777))
	must(0, os.Symlink(private, filepath.Join(dir, "link.txt")))
	importFrom := func(name string) (*importer.Result, error) {
		return importer.Import(list(column("VocabularyFileCategoricalColumn", `"key": "w", "vocabulary_file": %q, "dtype": "string"`, name)), importer.Options{Dir: dir})
	}
	for _, name := range []string{private, "../words.txt", "link.txt"} {
		if _, err := importFrom(name); err == nil {
			t.Errorf("%s was read", name)
		}
	}
	must(0, os.WriteFile(filepath.Join(dir, "words.txt"), []byte("copied\n"), 0o666))
	if pipeline := string(must(importFrom(private)).Pipeline); !strings.Contains(pipeline, `["copied"]`) {
		t.Errorf("the copy beside the file is not in %s", pipeline)
	}
}

func TestALargeSharedTableIsPackedOnce(t *testing.T) {
	const rows = 300
	shared := func(key string) string {
		return column("SharedEmbeddingColumn", `"categorical_column": %s, "dimension": 1, "shared_embedding_collection_name": "t"`, hashed(key, rows))
	}
	table := strings.ReplaceAll(fmt.Sprint(slices.Repeat([]float32{0.25}, rows)), " ", ",")
	weights := fmt.Appendf(nil, `{"embeddings": {"a_shared_embedding": %s, "b_shared_embedding": %[1]s}}`, table)
	pipeline := must(importer.Import(list(shared("a"), shared("b")), importer.Options{Weights: weights})).Pipeline
	got := must(load(t, pipeline).TransformBatch(t.Context(), host.JSON([]byte(`{"b": "x"}`)))).Get("all_features").Float32s
	if n := strings.Count(string(pipeline), "base64"); n != 1 || !slices.Equal(got, []float32{0, 0.25}) {
		t.Errorf("%d tables are packed, and they give %v", n, got)
	}
}

func TestAdultGivesTheSameFeaturesFromExamplesAndCSV(t *testing.T) {
	dir := "../../../../shared/data/adult"
	if conformance.Existing(dir) == "" {
		t.Skip("the shared data is absent")
	}
	age := column("BucketizedColumn", `"source_column": %s, "boundaries": [25, 40, 60]`, numeric("age", "int64"))
	columns := []string{age, column("CrossedColumn", `"keys": [%s, "workclass", "native_country"], "hash_bucket_size": 1000000`, age)}
	for _, key := range strings.Fields("fnlwgt education_num capital_gain capital_loss hours_per_week") {
		columns = append(columns, numeric(key, "int64"))
	}
	for _, key := range strings.Fields("workclass education marital_status occupation relationship race sex native_country income") {
		columns = append(columns, hashed(key, 1<<30), indicator(hashed(key, 8)))
	}
	p := load(t, must(importer.Import(list(columns...), importer.Options{})).Pipeline)
	examples := must(p.TransformBatch(t.Context(), host.Examples(conformance.Examples(t, filepath.Join(dir, "adult_test.recordio"))...)))
	csv := must(p.TransformBatch(t.Context(), host.CSV(conformance.Read(t, dir, "adult_test.csv"))))
	for _, name := range csv.Names() {
		if csv.Rows == 0 || !reflect.DeepEqual(examples.Get(name), csv.Get(name)) {
			t.Errorf("%q differs between %d examples and %d lines", name, examples.Rows, csv.Rows)
		}
	}
}
