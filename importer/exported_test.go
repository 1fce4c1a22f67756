package importer_test

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/importer/internal/columns"
	"github.com/skewless/skewless/importer/internal/conformance"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/importer/internal/keras"
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// exported returns the files that python/live wrote: the committed ones, or those under SKEWLESS_EXPORTED.
func exported(t *testing.T, pattern string) []string {
	root := cmp.Or(os.Getenv("SKEWLESS_EXPORTED"), filepath.Join(conformance.Root(), "exported"))
	files, _ := filepath.Glob(filepath.Join(root, pattern))
	if len(files) == 0 {
		t.Fatalf("%s has no %s", root, pattern)
	}
	return files
}

func TestExportedObjectsAreServedAsTheirSourcesServeThem(t *testing.T) {
	var cases []conformance.Case
	for _, file := range exported(t, "*/*/case.json") {
		dir := filepath.Dir(file)
		name := filepath.Base(filepath.Dir(dir)) + "/" + filepath.Base(dir)
		about := conformance.ReadJSON(t, file)
		source := cmp.Or(conformance.Existing(dir, "fitted.json"), filepath.Join(dir, "model.keras"))
		result, err := importer.File(source, importer.Options{})
		refusal := about.Get("refused").Text()
		switch {
		case refusal != "" && (err == nil || !strings.Contains(strings.TrimPrefix(err.Error(), source), refusal)):
			t.Errorf("%s: got the error %v, expected one with %q", name, err, refusal)
		case refusal != "":
		case err != nil:
			t.Errorf("%s: %v", name, err)
		default:
			cases = append(cases, servings(t, name, result.Pipeline, about)...)
			if strings.HasSuffix(source, ".json") {
				cases = append(cases, sampleRows(t, name, result.Pipeline, conformance.ReadJSON(t, source).Get("sample"))...)
			}
		}
	}
	conformance.Run(t, cases)
}

func temporary(t *testing.T, name, contents string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// sampleRows returns a case that only compares the runtimes. The import has held the native one to the sample.
func sampleRows(t *testing.T, name string, pipeline []byte, sample json.Value) []conformance.Case {
	isTooWide := strings.Contains(string(pipeline), `"buckets": 1048576`) // The comparison is of dense rows, as text.
	if !sample.Exists() || isTooWide {
		return nil
	}
	var rows strings.Builder
	for _, row := range sample.Get("rows").Items() {
		rows.WriteString(row.String() + "\n")
	}
	nothing := strings.Repeat("{}\n", sample.Get("rows").Len())
	return []conformance.Case{{
		Name: name + "/sample", Pipeline: pipeline, Rows: temporary(t, "rows.jsonl", rows.String()), Expected: temporary(t, "expected.jsonl", nothing),
	}}
}

// servings returns a case of the rows that the source takes, and one for each row that it refuses.
func servings(t *testing.T, name string, pipeline []byte, about json.Value) (cases []conformance.Case) {
	var taken, answers strings.Builder
	rows := about.Get("rows").Items()
	for i, answer := range about.Get("expected").Items() {
		row := ""
		if i < len(rows) {
			row = rows[i].String() + "\n"
		}
		if answer.Exists() {
			taken.WriteString(row)
			answers.WriteString(json.Members(about.Get("output").Text(), answer).String() + "\n")
		} else {
			cases = append(cases, conformance.Case{Name: name + "/refused", Pipeline: pipeline, Rows: temporary(t, "rows.jsonl", row)})
		}
	}
	if answers.Len() == 0 {
		return cases
	}
	served := conformance.Case{Name: name, Pipeline: pipeline, Expected: temporary(t, "expected.jsonl", answers.String())}
	if csv := about.Get("csv"); csv.Exists() {
		served.Rows = temporary(t, "rows.csv", csv.Text())
	} else {
		served.Rows = temporary(t, "rows.jsonl", taken.String())
	}
	tolerance, _ := about.Get("tolerance").Float()
	served.Tolerance = func(_ string, want float64) float64 { return tolerance * max(1, math.Abs(want)) }
	return append(cases, served)
}

// accounts has, for each library, the package that imports it and what that says of each class's parameters.
var accounts = map[string]struct {
	dir     string
	classes map[string]draft.Parameters
}{
	"sklearn":    {"sklearn", sklearn.Parameters()},
	"keras":      {"keras", keras.Parameters()},
	"tensorflow": {"columns", columns.Parameters()},
}

func TestExportedConstructorsHaveOnlyParametersThatAreAccountedFor(t *testing.T) {
	for _, file := range exported(t, "*/parameters.json") {
		release := filepath.Base(filepath.Dir(file))
		library, _, _ := strings.Cut(release, "-")
		listed := conformance.ReadJSON(t, file)
		for class, known := range accounts[library].classes {
			if !listed.Get(class).Exists() && class != "Features" {
				t.Errorf("%s does not list the class %s", release, class)
			}
			for _, name := range listed.Get(class).Texts() {
				if !slices.Contains(known.Names(), name) {
					t.Errorf("%s: the parameter %s of %s is not read, nor declared to be fitted or idle", release, name, class)
				}
			}
		}
	}
}

func TestAParameterThatIsSaidToBeReadIsRead(t *testing.T) {
	for _, account := range accounts {
		files, _ := filepath.Glob(filepath.Join("internal", account.dir, "*.go"))
		var code strings.Builder
		for _, file := range files {
			if !strings.HasSuffix(file, "_test.go") && filepath.Base(file) != "parameters.go" {
				code.Write(conformance.Read(t, file))
			}
		}
		for class, known := range account.classes {
			for name := range strings.FieldsSeq(known.Read) {
				if !strings.Contains(code.String(), `"`+name+`"`) {
					t.Errorf("nothing reads the parameter %s of %s", name, class)
				}
			}
		}
	}
}

func TestAnUnknownParameterIsRefused(t *testing.T) {
	for _, source := range []string{
		`{"class": "Binarizer", "params": {"threshold": 0, "invert_all": true}, "fitted": {"n_features_in_": 1}}`,
		`{"class": "Functional", "layers": {"y": {"class": "Rescaling", "params": {"scale": 1, "offset": 0, "invert_all": true}, "inputs": ["x"]}}}`,
		`[{"class_name": "NumericColumn", "config": {"key": "x", "shape": [1], "dtype": "float32", "invert_all": true}}]`,
	} {
		_, err := importer.Import([]byte(source), importer.Options{})
		if err == nil || !strings.Contains(err.Error(), `the parameter "invert_all" is not known`) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestAPipelineRecordsTheReleaseOfItsSource(t *testing.T) {
	result, err := importer.File(exported(t, "sklearn-1.6/warn*/fitted.json")[0], importer.Options{})
	if err != nil || !strings.Contains(string(result.Pipeline), `"description": "Imported from scikit-learn 1.6.`) {
		t.Errorf("got %v and %v", result, err)
	}
}
