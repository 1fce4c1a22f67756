//go:build live

package sklearn_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer"
)

// TestLive verifies what "make test-live" has exported, from Keras and TensorFlow too.
func TestLive(t *testing.T) {
	files, _ := filepath.Glob("../../../build/live/*/fitted.json")
	if len(files) == 0 {
		t.Fatal(`nothing has been exported: run "make test-live"`)
	}
	var pipelines []string
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			result, err := importer.File(file, importer.Options{KeepSample: true})
			if err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(filepath.Dir(file), "pipeline.json")
			if err := os.WriteFile(path, result.Pipeline, 0o600); err != nil {
				t.Fatal(err)
			}
			verifyIn(t, result.Pipeline, host.Native())
			verifyIn(t, result.Pipeline)
			pipelines = append(pipelines, path)
		})
	}
	if output, err := exec.Command("node", append([]string{"testdata/verify.mjs"}, pipelines...)...).CombinedOutput(); err != nil {
		t.Fatalf("Node: %v\n%s", err, output)
	}
	t.Logf("%d pipelines verified", len(pipelines))
}

func verifyIn(t *testing.T, pipeline []byte, options ...host.Option) {
	p, err := host.Load(t.Context(), pipeline, options...)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.Close(t.Context()) }()
	if _, err := p.Verify(t.Context()); err != nil {
		t.Fatal(err)
	}
}
