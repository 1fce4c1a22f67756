package host_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
)

// Each directory has what a release wrote: a pipeline that uses every op, rows, and their outputs. None is ever rewritten.
func TestStoredPipelines(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		for _, dir := range orPanic(filepath.Glob("../testdata/stored/pipeline-*")) {
			read := func(name string) []byte { return orPanic(os.ReadFile(filepath.Join(dir, name))) }
			p := mustLoad(t, string(read("pipeline.json")), engine...)
			fingerprint := orPanic(p.Describe(t.Context())).Fingerprint
			want := string(bytes.TrimSpace(read("fingerprint.txt")))
			if fingerprint != want {
				t.Errorf("%s: the fingerprint is %s, and was %s", dir, fingerprint, want)
			}
			features := orPanic(p.TransformBatch(t.Context(), host.JSON(read("rows.jsonl")), host.SkipInvalid(nil)))
			var got bytes.Buffer
			w := orPanic(dataset.NewWriter(&got, dataset.WriteOptions{}))
			if err := w.Write(orPanic(features.Record())); err != nil || w.Close() != nil || !bytes.Equal(got.Bytes(), read("outputs.jsonl")) {
				t.Errorf("%s: the outputs have changed (%v):\n%s", dir, err, got.Bytes())
			}
		}
	})
}
