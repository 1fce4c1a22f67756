// Package conformance is for tests: it runs imported pipelines natively, in wazero and in Node, and holds their
// outputs to those that the source library gave.
package conformance

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"sync"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/internal/json"
)

// Case is a pipeline, some rows, and what the source made of them.
type Case struct {
	Name     string
	Pipeline []byte
	Rows     string // the path of a .jsonl, .csv or .tfrecord file
	Expected string // the path of a file such as expected.jsonl; empty if the last row, and no other, must be refused
	// Tolerance returns how far a float of that output may be from the source's. If it is nil, all are exact.
	Tolerance func(output string, want float64) float64
	// Padded names the outputs that are compared without their trailing zeros.
	Padded []string
}

// repository returns the top of the checkout, wherever the test runs.
var repository = sync.OnceValue(func() string {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(string(module))
})

// Root returns the corpus's directory, which SKEWLESS_CORPUS may name.
func Root() string {
	return cmp.Or(os.Getenv("SKEWLESS_CORPUS"), filepath.Join(repository(), "testdata", "conformance"))
}

// Dirs returns the directories of the cases in a part of the corpus, such as "keras".
func Dirs(t testing.TB, part string) []string {
	dirs, _ := filepath.Glob(filepath.Join(Root(), part, "*"))
	if len(dirs) == 0 {
		t.Fatalf("%s has no cases in %s", Root(), part)
	}
	return dirs
}

// Read returns a file's contents.
func Read(t testing.TB, path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// ReadJSON returns a file's value.
func ReadJSON(t testing.TB, path ...string) json.Value {
	value, err := json.Parse(string(Read(t, path...)))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// Existing returns the path if there is such a file, and else "".
func Existing(path ...string) string {
	if _, err := os.Stat(filepath.Join(path...)); err != nil {
		return ""
	}
	return filepath.Join(path...)
}

// Run checks each case natively, then that wazero and Node give the same bits. Those two run the built module and
// package, so "make js" comes first; go test -run '/native' leaves them out.
func Run(t *testing.T, cases []Case) {
	native := make([]result, len(cases))
	for i, c := range cases {
		native[i] = runInGo(t, c, host.Native())
	}
	t.Run("native", func(t *testing.T) {
		for i, c := range cases {
			t.Run(c.Name, func(t *testing.T) { check(t, c, native[i]) })
		}
	})
	same := func(t *testing.T, i int, got result) {
		if !reflect.DeepEqual(got, native[i]) {
			t.Errorf("%s differs from the native run:\n got %.600v\nwant %.600v", cases[i].Name, got.text(), native[i].text())
		}
	}
	t.Run("wazero", func(t *testing.T) {
		for i, c := range cases {
			same(t, i, runInGo(t, c))
		}
	})
	t.Run("node", func(t *testing.T) {
		for i, got := range runInNode(t, cases) {
			same(t, i, got)
		}
	})
}
