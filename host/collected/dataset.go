// Package collected writes and opens collected datasets: directories of training and
// validation examples in Arrow files, with their data spec and statistics.
package collected

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/internal/json"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 1

// The names of the files are fixed, so nothing in a dataset can lead outside its directory.
const (
	manifestFile = "dataset.json"
	dataSpecFile = "data_spec.txt"
	versionKey   = "skewless_dataset"
)

func examplesFile(split host.Split) string   { return string(split) + ".arrow" }
func statisticsFile(split host.Split) string { return string(split) + ".stats.json" }

var splits = []host.Split{host.Training, host.Validation}

// Dataset is a directory that [Writer] wrote.
type Dataset struct {
	// Features is the JSON that [Create] was given, with every type stated.
	Features []byte
	// Rows counts the examples of each split that the dataset has.
	Rows     map[host.Split]int64
	DataSpec *host.DataSpec

	dir string
}

// Open reads a dataset's description. It refuses a newer format.
func Open(dir string) (*Dataset, error) {
	manifest, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Features: []byte(manifest.Get("features").String()), Rows: map[host.Split]int64{}, dir: dir}
	for _, split := range splits {
		if rows, ok := manifest.Get("rows").Get(string(split)).Int(); ok {
			d.Rows[split] = rows
		}
	}
	path := filepath.Join(dir, dataSpecFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	d.DataSpec, err = host.ParseDataSpec(string(text))
	if err != nil {
		return nil, inFile(path, err)
	}
	return d, nil
}

func readManifest(dir string) (json.Value, error) {
	path := filepath.Join(dir, manifestFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return json.Value{}, inFile(path, err)
	}
	manifest, err := json.Parse(string(text))
	if err != nil {
		return json.Value{}, inFile(path, err)
	}
	version, _ := manifest.Get(versionKey).Int()
	switch {
	case version > Version:
		err = fault.New(fault.Data, "this dataset has format version %d, and the newest that this release reads is %d", version, Version).
			WithHint("Upgrade skewless.")
	case version < 1:
		err = fault.New(fault.Data, "this does not describe a collected dataset: it has no %q version", versionKey)
	}
	return manifest, inFile(path, err)
}

// Examples returns a reader of a split's records, which the caller must close.
func (d *Dataset) Examples(split host.Split) (*dataset.Reader, error) {
	if err := d.has(split); err != nil {
		return nil, err
	}
	return dataset.Open([]string{filepath.Join(d.dir, examplesFile(split))}, dataset.Options{Format: dataset.Arrow})
}

// Statistics returns those of a split, as [host.Statistics.Merge] and "skewless stats" read them.
func (d *Dataset) Statistics(split host.Split) ([]byte, error) {
	if err := d.has(split); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(d.dir, statisticsFile(split)))
}

func (d *Dataset) has(split host.Split) error {
	if _, ok := d.Rows[split]; !ok {
		return inFile(d.dir, fault.New(fault.Usage, "the dataset has no %q split", string(split)))
	}
	return nil
}

// inFile puts a file's path in an error that has none. A failure of the system becomes a [host.Error] with that path.
func inFile(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &host.Error{Code: host.CodeUsage, File: path, Message: failure.Err.Error()}
	}
	if located, ok := errors.AsType[*host.Error](err); ok && located.File == "" {
		located.File = path
	}
	return err
}
