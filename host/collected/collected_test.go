package collected

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

// write collects CSV text as the training split, in small blocks.
func write(ctx context.Context, dir, features, csv string, o train.Options) error {
	w, err := Create(dir, []byte(features))
	if err != nil {
		return err
	}
	defer w.Abort()
	r := must(dataset.Open([]string{"-"}, dataset.Options{Stdin: strings.NewReader(csv), BlockBytes: 4 << 10}))
	if _, err := w.Add(ctx, host.Training, r, o); err != nil {
		return err
	}
	return w.Commit()
}

// records returns the columns of each record of a split, in JSON.
func records(d *Dataset, split host.Split) (all []string) {
	r := must(d.Examples(split))
	defer func() { must(0, r.Close()) }()
	for block, err := r.Next(); !errors.Is(err, io.EOF); block, err = r.Next() {
		all = append(all, string(must(json.Marshal(must(block, err).Record.Columns()))))
	}
	return all
}

// snapshot returns the name and contents of all that is under a directory.
func snapshot(dir string) (all string) {
	must(0, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		contents, _ := os.ReadFile(path)
		all += strings.TrimPrefix(path, dir) + "\n" + string(contents)
		return err
	}))
	return all
}

// testdata/version1 is never written again: every later release must open it.
func TestVersion1IsReadAndWritten(t *testing.T) {
	fresh := filepath.Join(t.TempDir(), "new", "dataset")
	must(0, write(t.Context(), fresh, string(must(os.ReadFile("testdata/features.json"))), string(must(os.ReadFile("testdata/rows.csv"))), train.Options{}))
	for _, dir := range []string{"testdata/version1", fresh} {
		d := must(Open(dir))
		// The hashes are tf.fingerprint's.
		const want = `[[1.5,3,-2],["Zürich",null,"Oslo"],[9007199254740993,null,-1],[["a","b"],[],["c"]],[12917804110809363939,null,9813730750082856088],[true,null,false]]`
		if got := records(d, host.Training); fmt.Sprint(got) != "["+want+"]" || d.Rows[host.Training] != 3 {
			t.Errorf("%s has %s", dir, got)
		}
		if slot := must(d.DataSpec.Sparse().Slot(1)); slot.Name != "tags" || d.DataSpec.Dense().Size() != 5 {
			t.Errorf("%s has the data spec %s", dir, d.DataSpec)
		}
		summary := must(must(train.ReadStatistics(train.SavedFile{Text: must(d.Statistics(host.Training))})).Summary())
		if summary.Rows != 3 || summary.Columns[0].Numbers.Max != 3 || summary.Columns[1].Missing != 1 {
			t.Errorf("%s has the statistics %+v", dir, summary)
		}
	}
	_, err := must(Open(fresh)).Examples(host.Validation)
	wantError(t, err, `no "validation" split`)
}

func TestANewerVersionIsNeitherReadNorReplaced(t *testing.T) {
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, manifestFile), []byte(`{"skewless_dataset": 2}`), 0o666))
	_, err := Open(dir)
	for _, err := range []error{err, Replaceable(dir)} {
		wantError(t, err, "dataset.json: this dataset has format version 2, and the newest that this release reads is 1")
	}
}

func generatedRows(n int) string {
	var text strings.Builder
	text.WriteString("n,tags\n")
	for i := range n {
		fmt.Fprintf(&text, "%d,%s\n", i, strings.Repeat("|t", i/1000))
	}
	return text.String()
}

const twoFeatures = `{"n": "numerical", "tags": {"semantic": "categorical_set", "separator": "|"}}`

func TestWorkersDoNotChangeTheFiles(t *testing.T) {
	one := t.TempDir()
	four := t.TempDir()
	must(0, write(t.Context(), one, twoFeatures, generatedRows(5000), train.Options{Workers: 1}))
	must(0, write(t.Context(), four, twoFeatures, generatedRows(5000), train.Options{Workers: 4}))
	d := must(Open(four))
	if snapshot(one) != snapshot(four) || len(records(d, host.Training)) < 4 || d.Rows[host.Training] != 5000 || d.DataSpec.Sparse().Size() != 4 {
		t.Errorf("the datasets differ, or %v and %s are wrong", d.Rows, d.DataSpec)
	}
}

func TestAFailedOrInterruptedRunLeavesTheEarlierDataset(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "dataset")
	must(0, os.CopyFS(dir, os.DirFS("testdata/version1")))
	must(0, os.Chmod(dir, 0o700))
	before := snapshot(parent)
	dataset1 := snapshot(dir)
	wantError(t, write(t.Context(), dir, twoFeatures, generatedRows(5000)+"tall,\n", train.Options{}), `standard input:5002: "n" is the string "tall"`)
	ctx, cancel := context.WithCancel(t.Context())
	wantError(t, write(ctx, dir, twoFeatures, generatedRows(50000), train.Options{Progress: func(int, *dataset.Block) {
		cancel()
		if snapshot(dir) != dataset1 { // what a kill at this moment would leave
			t.Error("the dataset changed during the run")
		}
	}}), "context canceled")
	if snapshot(parent) != before {
		t.Error("something was changed or left behind")
	}

	link := filepath.Join(t.TempDir(), "link")
	must(0, os.Symlink(dir, link))
	must(0, write(t.Context(), link, twoFeatures, generatedRows(2), train.Options{}))
	if rows := must(Open(dir)).Rows; fmt.Sprint(rows) != "map[training:2]" || len(must(os.ReadDir(dir))) != 4 || len(must(os.ReadDir(parent))) != 1 {
		t.Errorf("the new dataset has %v, or files of the old are left", rows)
	}
	if mode := must(os.Stat(dir)).Mode().Perm(); mode != 0o700 {
		t.Errorf("a private directory became %v", mode)
	}
}

func TestOtherFilesAreNeverReplaced(t *testing.T) {
	for _, name := range []string{"notes.txt", "training.arrow", manifestFile} {
		dir := t.TempDir()
		path := filepath.Join(dir, name)
		w := must(Create(dir, []byte(twoFeatures)))
		must(0, os.WriteFile(path, []byte("{}"), 0o666))
		for _, err := range []error{w.Commit(), Replaceable(dir), Replaceable(path)} {
			if err == nil || string(must(os.ReadFile(path))) != "{}" {
				t.Errorf("%s would be lost", name)
			}
		}
	}
}
