package keras_test

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"github.com/skewless/skewless/importer"
)

// Keras 2 writes the same files with other keys, and its layers adapt and bucket differently.
func TestAnArchiveOfKeras2IsRefused(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, contents := range map[string]string{
		"metadata.json": `{"keras_version": "2.15.0"}`,
		"config.json": `{"module": "keras", "class_name": "Sequential", "config": {"layers": [
			{"module": "keras.layers", "class_name": "InputLayer", "config": {"batch_input_shape": [null, 1], "dtype": "float32", "name": "x"}},
			{"module": "keras.layers", "class_name": "Discretization", "config": {"name": "y", "bin_boundaries": [0]}}]}}`,
	} {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write([]byte(contents))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	_, err := importer.Import(file.Bytes(), importer.Options{})
	if err == nil || !strings.Contains(err.Error(), `saved by Keras "2.15.0"`) {
		t.Errorf("got %v", err)
	}
}
