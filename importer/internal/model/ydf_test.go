package model

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/internal/json"
)

func TestYDFModelGivesItsOwnPredictions(t *testing.T) {
	const data = "../../../../shared/data/"
	if _, err := os.Stat(data); err != nil {
		t.Skip("the shared data is absent")
	}
	result := must(ImportFolder(os.DirFS(data+"ydf-model/adult_gbdt"), Options{}))
	p := must(host.Load(t.Context(), []byte(result.Pipeline.String()), host.Native()))
	features := must(p.TransformBatch(t.Context(), host.CSV(must(os.ReadFile(data+"adult/adult_test.csv")))))
	expected := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(data + "ydf-model/adult_test_predictions.csv")))).ReadAll())
	classes := expected[0]
	if features.Rows != len(expected)-1 {
		t.Fatalf("got %d rows", features.Rows)
	}
	probabilities := features.Get("probabilities").Float32s
	predictions := features.Get("prediction").Strings
	for row, cells := range expected[1:] {
		want := must(strconv.ParseFloat(cells[1], 64)) // It has six digits.
		got := float64(probabilities[2*row+1])
		class := predictions[row]
		if math.Abs(got-want) > 2e-6 || class != classes[number(want > 0.5)] {
			t.Fatalf("row %d gives %q with %v, want %v", row, class, got, want)
		}
	}
}

// encode writes a protocol buffer from field numbers and values in turn.
func encode(fields ...any) []byte {
	var data []byte
	for pair := range slices.Chunk(fields, 2) {
		field := protowire.Number(pair[0].(int))
		switch value := pair[1].(type) {
		case int:
			data = protowire.AppendVarint(protowire.AppendTag(data, field, protowire.VarintType), uint64(value))
		case float64:
			data = protowire.AppendFixed32(protowire.AppendTag(data, field, protowire.Fixed32Type), math.Float32bits(float32(value)))
		case string:
			data = protowire.AppendString(protowire.AppendTag(data, field, protowire.BytesType), value)
		case []byte:
			data = protowire.AppendBytes(protowire.AppendTag(data, field, protowire.BytesType), value)
		}
	}
	return data
}

// stumps returns a regression model as TF-DF would save it. It has a tree for each kind of test, and tree i adds 2^i if its test is met.
func stumps() fstest.MapFS {
	tests := []struct {
		column, onMissing int
		test              []byte
	}{
		{0, 1, encode(testHigher, encode(1, 1.5))},
		{0, 0, encode(testIsMissing, "")},
		{1, 0, encode(testIsTrue, "")},
		{2, 1, encode(testContains, encode(1, []byte{0, 2}))},
		{3, 0, encode(testDiscretizedHigher, encode(1, 2))},
	}
	var records []byte
	for i, t := range tests {
		split := encode(nodeCondition, encode(conditionOnMissing, t.onMissing, conditionColumn, t.column, conditionTest, t.test))
		for _, record := range [][]byte{split, encode(nodeRegressor, encode(1, 0.0)), encode(nodeRegressor, encode(1, float64(int(1)<<i)))} {
			records = append(binary.LittleEndian.AppendUint32(records, uint32(len(record))), record...)
		}
	}
	nodes := bytes.NewBufferString("BS\x01\x00\x01\x00\x00\x00")
	deflater := gzip.NewWriter(nodes)
	must(deflater.Write(records))
	must(0, deflater.Close())

	spec := encode(
		specColumns, encode(columnType, ydfNumerical, columnName, "age"),
		specColumns, encode(columnType, ydfBoolean, columnName, "flag"),
		specColumns, encode(columnType, ydfCategorical, columnName, "code", columnCategories, encode(categoriesCount, 4, categoriesAreIntegers, 1)),
		specColumns, encode(columnType, ydfDiscretized, columnName, "bin", columnDiscretized, encode(1, 10.0, 1, 20.0)),
		specColumns, encode(columnType, ydfNumerical, columnName, "__LABEL"),
	)
	return fstest.MapFS{
		"assets/a1header.pb":    {Data: encode(modelName, "GRADIENT_BOOSTED_TREES", modelTask, ydfRegression, modelLabel, 4, modelInputs, []byte{0, 1, 2, 3})},
		"assets/a1data_spec.pb": {Data: spec},
		"assets/a1gradient_boosted_trees_header.pb": {
			Data: encode(headerShards, 1, headerTrees, len(tests), headerLoss, 2, headerBase, 100.0, headerFormat, "BLOB_SEQUENCE"),
		},
		"assets/a1nodes-00000-of-00001": {Data: nodes.Bytes()},
	}
}

// The expected values follow from the comments of YDF's decision_tree.proto and data_spec.proto.
func TestYDFTestsOfEachKind(t *testing.T) {
	sample := must(json.Parse(`{
		"rows": [{"age": 1.25, "flag": false, "code": 0, "bin": 19}, {"age": 1.5, "flag": true, "code": 1, "bin": 20}, {"code": 9}, {"age": 0}],
		"expected": [{"prediction": [100]}, {"prediction": [129]}, {"prediction": [111]}, {"prediction": [108]}]}`))
	if err := verify(must(ImportFolder(stumps(), Options{})).Pipeline, sample); err != nil {
		t.Error(err)
	}
}

func TestOtherFoldersAreRefusedClearly(t *testing.T) {
	for _, c := range []struct {
		file string
		data []byte
		want string
	}{
		{"header.pb", encode(modelName, "RANDOM_FOREST"), `this YDF model is a "RANDOM_FOREST"`},
		{"header.pb", []byte{10, 99}, "not a valid protocol buffer"},
		{"header.pb", nil, "the folder lacks assets/a1header.pb"},
		{"data_spec.pb", nil, "not a YDF or TF-DF model"},
		{"nodes-00000-of-00001", []byte("BS\x00\x00\x00\x00\x00\x00\xff\xff\xff\xff"), "cut short"},
		{"nodes-00000-of-00001", []byte("BS\x00\x00\x00\x00\x00\x00"), "it lists 5 trees, but has 0"},
	} {
		files := stumps()
		files["assets/a1"+c.file].Data = c.data
		if c.data == nil {
			delete(files, "assets/a1"+c.file)
		}
		if _, err := ImportFolder(files, Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzYDF(f *testing.F) {
	names := []string{"header.pb", "data_spec.pb", "gradient_boosted_trees_header.pb", "nodes-00000-of-00001"}
	var seeds [4][]byte
	for i, name := range names {
		seeds[i] = stumps()["assets/a1"+name].Data
	}
	f.Add(seeds[0], seeds[1], seeds[2], seeds[3])
	plain := []byte("BS\x00\x00\x00\x00\x00\x00")
	for _, blob := range must(readBlobs(seeds[3])) {
		plain = append(binary.LittleEndian.AppendUint32(plain, uint32(len(blob))), blob...)
	}
	f.Add(seeds[0], seeds[1], seeds[2], plain)
	f.Fuzz(func(_ *testing.T, header, spec, treesHeader, nodes []byte) {
		files := fstest.MapFS{}
		for i, data := range [][]byte{header, spec, treesHeader, nodes} {
			files[names[i]] = &fstest.MapFile{Data: data}
		}
		load(ImportFolder(files, Options{}))
	})
}
