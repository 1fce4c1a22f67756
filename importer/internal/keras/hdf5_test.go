package keras

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/skewless/skewless/importer/internal/conformance"
)

func FuzzReadFloats(f *testing.F) {
	const path = "preprocessors/normalization/vars/0"
	files, err := zip.OpenReader(filepath.Join(conformance.Root(), "keras", "feature_space_concat", "model.keras"))
	if err != nil {
		f.Fatal(err)
	}
	defer func() { _ = files.Close() }()
	weights, err := fs.ReadFile(files, "model.weights.h5")
	if floats, _ := readFloats(weights, path); err != nil || len(floats) != 1 {
		f.Fatalf("the seed gives %v, %v", floats, err)
	}
	f.Add(weights)
	f.Add(weights[:len(weights)/2])
	f.Fuzz(func(t *testing.T, data []byte) {
		if floats, err := readFloats(data, path); 4*len(floats) > len(data) || err != nil && floats != nil {
			t.Errorf("%d bytes gave %d floats and the error %v", len(data), len(floats), err)
		}
	})
}
