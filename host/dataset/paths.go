package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/core/fault"
)

var (
	shardedName = regexp.MustCompile(`^(.+)@([1-9][0-9]{0,4})$`)
	// markerName matches what Spark, Hadoop and Beam leave beside their shards, and a pattern picks up with them.
	markerName = regexp.MustCompile(`^(\..*\.crc|\.DS_Store|_SUCCESS|_(common_)?metadata|_(committed|started)_.*|_temporary)$`)
)

// findFiles returns the files that some paths stand for, in order.
func findFiles(paths []string) ([]*input, error) {
	return findMembers(paths, len(paths) > 1)
}

// findMembers is like findFiles. The paths are a set if a pattern or a directory gave them, as a shell may have.
func findMembers(paths []string, isSet bool) ([]*input, error) {
	var files []*input
	checked := map[string]bool{}
	for _, path := range paths {
		if isSet && markerName.MatchString(filepath.Base(path)) {
			continue
		}
		more, err := expand(path)
		if err != nil {
			return nil, err
		}
		if directory := filepath.Dir(path); isSet && !checked[directory] {
			checked[directory] = true
			table := tableOf(directory)
			if err := refuseVersionedTable(table); err != nil {
				return nil, fileError(table, err)
			}
		}
		files = append(files, more...)
	}
	if len(files) == 0 && len(paths) > 0 {
		return nil, fileError(paths[0], errors.New("this is a marker that a job left, and holds no data"))
	}
	return files, nil
}

func expand(path string) ([]*input, error) {
	if path == "-" {
		return []*input{{name: "standard input", stdin: true, size: -1}}, nil
	}
	info, err := os.Stat(path)
	shards := shardedName.FindStringSubmatch(path)
	var members []string
	switch {
	case err == nil && info.Mode().IsRegular():
		return []*input{{name: path, size: info.Size()}}, nil
	case err == nil && !info.IsDir():
		return []*input{{name: path, size: -1}}, nil
	case err == nil:
		members, err = filesIn(path)
	case shards != nil:
		count, _ := strconv.Atoi(shards[2])
		for i := range count {
			members = append(members, fmt.Sprintf("%s-%05d-of-%05d", shards[1], i, count))
		}
	default:
		members, _ = filepath.Glob(path) // A path that is no pattern is just not found.
	}
	if len(members) == 0 {
		return nil, fileError(path, err)
	}
	for _, member := range members {
		if _, err := os.Stat(member); err != nil {
			return nil, fileError(member, err)
		}
	}
	return findMembers(members, true)
}

// filesIn returns a directory's shards, or an error if there are none.
func filesIn(directory string) (members []string, err error) {
	if err := refuseVersionedTable(directory); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case entry.IsDir() && strings.Contains(name, "="):
			return nil, fault.New(fault.Data, "the folder %q keeps a column's value in its name, which is not read", name).
				WithHint("If that column is not needed, name the files with a pattern.")
		case name == "training.arrow" && slices.Contains(members, filepath.Join(directory, "dataset.json")):
			return nil, fault.New(fault.Usage, "this is a collected dataset, with a file for each split").
				WithHint("Name its training.arrow or validation.arrow.")
		case !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_"):
			members = append(members, filepath.Join(directory, name))
		}
	}
	if len(members) == 0 {
		return nil, errors.New("the directory has no files")
	}
	return members, nil
}

// tableOf returns the folder of the table that a directory is a partition of, or else the directory.
func tableOf(directory string) string {
	for strings.Contains(filepath.Base(directory), "=") {
		directory = filepath.Dir(directory)
	}
	if filepath.Base(directory) == "data" { // Iceberg keeps its files there.
		if logs, _ := fs.Glob(os.DirFS(filepath.Dir(directory)), icebergLog); len(logs) > 0 {
			return filepath.Dir(directory)
		}
	}
	return directory
}

const icebergLog = "metadata/*.metadata.json"

var versionedTables = []struct{ format, log string }{
	{"a Delta Lake", "_delta_log"},
	{"a Hudi", ".hoodie"},
	{"an Iceberg", icebergLog},
}

// refuseVersionedTable fails for a table whose log says which of its files are current. Read
// without the log, it would give deleted rows and old versions of changed ones.
func refuseVersionedTable(directory string) error {
	for _, table := range versionedTables {
		if logs, _ := fs.Glob(os.DirFS(directory), table.log); len(logs) > 0 {
			return fault.New(fault.Data, "this is %s table, whose files also hold deleted and outdated rows", table.format).
				WithHint("Export its current version as plain Parquet.")
		}
	}
	return nil
}
