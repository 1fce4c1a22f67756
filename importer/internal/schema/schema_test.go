package schema

import (
	"bytes"
	"encoding/csv"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/internal/json"
)

const tfxText = `# a comment {
default_environment: "TRAINING" default_environment: "SERVING"
feature { name: "age" type: INT int_domain { min: 0 max: 120 } presence { min_fraction: 1.0 min_count: 1 } shape { dim { size: 1 } } }
feature { name: "city" type: BYTES domain: "cities" value_count { min: 1 max: 1 } presence { min_fraction: 0.5 } annotation { tag: "<" } }
feature { name: "tags" type: BYTES string_domain { value: ["a", "<=b"] } distribution_constraints { min_domain_mass: 0.9 } value_count { min: 1 max: 4 } }
feature { name: "pixels" type: FLOAT float_domain { min: 0 max: 0.1 disallow_inf: true } shape { dim { size: 2 } dim { size: 3 } } drift_comparator { infinity_norm { threshold: 0.01 } } }
feature { name: "label" type: INT bool_domain {} value_count { max: 1 } not_in_environment: "SERVING" }
feature { name: "zip" type: BYTES int_domain { max: 9007199254740993 } }
feature { name: "old" type: STRUCT lifecycle_stage: DEPRECATED }
string_domain { name: "cities" value: "Oslo" value: "Z\303\274rich" }`

const tfxInputs = `{
"age": {"type":"int64","min":0,"max":120,"required":true},
"city": {"type":"string","values":["Oslo","Zürich"]},
"tags": {"type":"string","warn":{"values":["a","<=b"]},"list":true,"min_items":1,"max_items":4},
"pixels": {"type":"float32","min":0,"max":0.1,"finite":true,"shape":[2,3],"required":true},
"label": {"type":"int64","values":[0,1],"training":true},
"zip": {"type":"int64","max":"9007199254740993","list":true}}`

const ydfText = `
columns { type: NUMERICAL name: "n" numerical { mean: 2 min_value: 1 max_value: 4 } }
columns { type: CATEGORICAL name: "c" categorical {
  items { key: "B" value { index: 2 } } items { key: "<OOD>" value { index: 0 } } items { key: "A" value { index: 1 } } } }
columns { type: CATEGORICAL_SET name: "s" tokenizer { separator: "|" } categorical { is_already_integerized: true number_of_unique_values: 5 } }
columns { type: NUMERICAL name: "v.0_of_2" numerical { min_value: 0 max_value: 1 } } columns { type: NUMERICAL name: "v.1_of_2" }
columns { type: BOOLEAN name: "b" }
unstackeds { original_name: "v" begin_column_idx: 3 size: 2 }`

const ydfInputs = `{
"n": {"type":"float32","missing":["NA","na"],"warn":{"min":1,"max":4}},
"c": {"type":"string","warn":{"values":["A","B"]}},
"s": {"type":"int64","missing":[-1,"NA","na"],"list":true,"separator":"|","warn":{"min":0,"max":4}},
"v": {"type":"float32","missing":["NA","na"],"shape":[2]},
"b": {"type":"bool","missing":["NA","na"]}}`

const forestText = "dense_features_size: 3 dense: [{name: a original_type: 0 size: 2}{name: b original_type: 1 size: 1}] sparse: [{name: c original_type: 0 size: 10}]"

const forestInputs = `{
"a": {"type":"float32","shape":[2],"required":true},
"b": {"type":"string","coerce":true,"required":true},
"c": {"type":"float32","list":true,"max_items":10}}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func binaryOf(root message, text string) string {
	if err := root.readText([]byte(text)); err != nil {
		panic(err)
	}
	return string(must(proto.Marshal(root.Interface())))
}

func TestEachFormatBecomesInputs(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for name, c := range map[string]struct {
		file, inputs string
		notes        int
	}{
		"TFX text":      {tfxText, tfxInputs, 3},
		"from Windows":  {"\ufeff" + strings.ReplaceAll(tfxText, "\n", "\r\n"), tfxInputs, 3},
		"TFX binary":    {binaryOf(newMessage("Schema"), tfxText), tfxInputs, 3},
		"YDF text":      {ydfText, ydfInputs, 1},
		"YDF binary":    {binaryOf(newMessage("DataSpec"), ydfText), ydfInputs, 1},
		"tensor_forest": {forestText, forestInputs, 0},
	} {
		pipeline, notes, err := Import([]byte(c.file))
		if err != nil || !Recognize([]byte(c.file)) {
			t.Fatalf("%s: %v", name, err)
		}
		if got := must(json.Parse(string(pipeline))).Get("inputs").String(); squeeze(got) != squeeze(c.inputs) || len(notes) != c.notes {
			t.Errorf("%s: got %s with notes %q", name, got, notes)
		}
	}
}

func TestOtherFilesAreNotRecognized(t *testing.T) {
	for _, file := range []string{"", `{"feature": []}`, "[]", "feature,label\n1,2\n", "name: x\n", "PK\x03\x04", "\x80\x04\x95"} {
		if _, _, err := Import([]byte(file)); Recognize([]byte(file)) || err == nil {
			t.Errorf("%q was taken for a schema", file)
		}
	}
}

func TestRefusalsAreListedTogether(t *testing.T) {
	for file, wants := range map[string][]string{
		`feature { name: "s" type: STRUCT } feature { name: "d" type: BYTES domain: "nope" } feature { name: "a" type: INT } feature { name: "a" type: INT }
		 feature { name: "r" type: INT int_domain { min: 2 max: 1 } } feature { name: "l" type: INT value_counts { value_count {} value_count {} } }`: {
			`"s": its type is STRUCT`, `"d": the schema has no domain "nope"`, `"a": two columns`, `"r": inputs.r.max`, `"l": it is a list of lists`},
		"feature {\n name: \"a\" type: INTEGER }":  {"line 2", "INTEGER"},
		`feature { name: "a"`:                      {"unexpected EOF"},
		"feature { " + strings.Repeat("x { ", 1e5): {"nests more than 100"},
		`columns { name: "u" }`:                    {`"u": its type is UNKNOWN`},
		"dense_features_size: 2000000000 dense: [{name: a original_type: 0 size: 2000000000}] sparse: []": {"over the limit"},
	} {
		_, _, err := Import([]byte(file))
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func shared(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("../../../../shared/data/" + name)
	if os.IsNotExist(err) {
		t.Skip("the shared data is absent")
	}
	return must(data, err)
}

func validateCSV(t *testing.T, schema, data []byte) (inputs json.Value, report *host.Report) {
	t.Helper()
	pipeline, _, err := Import(schema)
	p := must(host.Load(t.Context(), must(pipeline, err), host.Native()))
	defer func() { _ = p.Close(t.Context()) }()
	report = must(p.ValidateBatch(t.Context(), host.CSV(data)))
	return must(json.Parse(string(pipeline))).Get("inputs"), report
}

func TestTaxiSchemaFindsWhatBreaksIt(t *testing.T) {
	schema := shared(t, "taxi/schema.pbtxt")
	data := shared(t, "taxi/data.csv")
	inputs, report := validateCSV(t, schema, data)
	if inputs.Len() != 18 {
		t.Fatalf("%d inputs", inputs.Len())
	}
	rows := must(csv.NewReader(bytes.NewReader(data)).ReadAll())
	broken := 0
	for _, row := range rows[1:] {
		for i, cell := range row {
			name := rows[0][i]
			_, feature, _ := strings.Cut(string(schema), `name: "`+name+`"`)
			feature, _, _ = strings.Cut(feature, "\n}")
			if cell == "" && strings.Contains(feature, "min_fraction: 1.0") ||
				cell != "" && strings.Contains(feature, "domain:") && !bytes.Contains(schema, []byte(`value: "`+strings.ReplaceAll(cell, "'", `\'`)+`"`)) {
				broken++
				break
			}
		}
	}
	if report.InvalidRows != broken {
		t.Errorf("%d rows are invalid, want %d: %v", report.InvalidRows, broken, report.Err())
	}
}

func TestAdultDataSpecsAcceptTheirTrainingData(t *testing.T) {
	for _, model := range []string{"gbdt", "gbdt_v2", "rf_discret_numerical"} {
		inputs, report := validateCSV(t, shared(t, "adult/"+model+"/data_spec.pb"), shared(t, "adult/adult_train.csv"))
		age := inputs.Get("age").Get("warn")
		sexes := inputs.Get("sex").Get("warn").Get("values").Texts()
		if inputs.Len() != 15 || !report.OK() || age.Get("min").String() != "17" || age.Get("max").String() != "90" || !slices.Equal(sexes, []string{"Male", "Female"}) {
			t.Errorf("%s: %v in %s", model, report.Err(), inputs)
		}
	}
}

func FuzzImport(f *testing.F) {
	for _, seed := range []string{tfxText, ydfText, forestText, binaryOf(newMessage("Schema"), tfxText), binaryOf(newMessage("DataSpec"), ydfText)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if pipeline, _, err := Import(data); err == nil {
			if _, err := core.Load(pipeline, core.Limits{}); err != nil {
				t.Fatalf("%v in %s", err, pipeline)
			}
		}
	})
}
