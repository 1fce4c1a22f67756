// Package modelcorpus reads the small trained models of testdata/models, for tests.
package modelcorpus

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Case is a model, with some rows and what its own library gave for them.
type Case struct {
	Name string
	// File is the model as its library saved it. If it was converted in Python, it has a Pipeline instead.
	File     []byte
	Pipeline json.RawMessage
	Sample   json.RawMessage
}

// Read returns the cases of every file in a directory.
func Read(dir string) ([]Case, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.jsonl.gz"))
	if err != nil || len(paths) == 0 {
		return nil, errors.Join(err, fmt.Errorf("%s has no models", dir))
	}
	var cases []Case
	for _, path := range paths {
		cases, err = appendCases(cases, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return cases, nil
}

func appendCases(cases []Case, path string) ([]Case, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	for lines := json.NewDecoder(text); lines.More(); {
		var c Case
		if err := lines.Decode(&c); err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return cases, nil
}
