package collected

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skewless/skewless/core/fault"
)

// staging is a directory that is filled beside its target, and then takes its place.
type staging struct {
	target string // Its symbolic links are resolved.
	holder string // This private directory holds the new one and, in the end, the old.
}

func (s *staging) path(name string) string { return filepath.Join(s.holder, "new", name) }

// Replaceable returns the error that [Create] would give for the directory, without changing anything.
func Replaceable(dir string) error {
	_, err := locate(dir)
	return inFile(dir, err)
}

// locate finds the target, and fails if it may not be replaced.
func locate(dir string) (*staging, error) {
	target, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	s := &staging{target: target}
	_, err = s.replaceable()
	return s, err
}

// stage makes an empty directory beside the target.
func stage(dir string) (*staging, error) {
	s, err := locate(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(s.target), 0o777); err != nil {
		return nil, err
	}
	s.holder, err = os.MkdirTemp(filepath.Dir(s.target), ".skewless-collect-")
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(s.path(""), 0o777); err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

// replaceable describes the target, or gives nil if there is none. It fails unless the target
// is empty or holds just a dataset, since all that is in it will be deleted.
func (s *staging) replaceable() (fs.FileInfo, error) {
	info, err := os.Stat(s.target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	entries, err := os.ReadDir(s.target)
	if err != nil {
		return nil, err
	}
	if current, err := os.Stat("."); err == nil && os.SameFile(current, info) {
		return nil, fault.New(fault.Usage, "the working directory cannot be replaced by a dataset").WithHint("Name a directory inside it.")
	}
	own := []string{manifestFile, dataSpecFile}
	for _, split := range splits {
		own = append(own, examplesFile(split), statisticsFile(split))
	}
	described := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == manifestFile })
	if described {
		if _, err := readManifest(s.target); err != nil {
			return nil, err
		}
	}
	for _, entry := range entries {
		if !described || entry.IsDir() || !slices.Contains(own, entry.Name()) {
			return nil, fault.New(fault.Usage, "the directory holds %q, which is no part of a collected dataset and would be lost", entry.Name()).
				WithHint("Name a new directory, an empty one, or an earlier dataset.")
		}
	}
	return info, nil
}

// commit puts the new directory in the target's place.
func (s *staging) commit() error {
	old, err := s.replaceable()
	if err != nil {
		return err
	}
	if old == nil {
		return os.Rename(s.path(""), s.target)
	}
	if err := os.Chmod(s.path(""), old.Mode()); err != nil {
		return err
	}
	if exchange(s.path(""), s.target) == nil {
		return nil
	}
	// The system cannot exchange two directories, as NFS cannot. Between these two steps the old one is whole, but aside.
	aside := filepath.Join(s.holder, "old")
	if err := os.Rename(s.target, aside); err != nil {
		return fault.New(fault.Usage, "the directory cannot be replaced: %s", errors.Unwrap(err)).
			WithHint("If it is a mount point, name a directory inside it.")
	}
	err = os.Rename(s.path(""), s.target)
	if err != nil && os.Rename(aside, s.target) != nil {
		s.holder = "" // It now holds the only copy, so it must not be removed.
		return fault.New(fault.Usage, "%s; the earlier dataset is now in %s", err, aside)
	}
	return err
}

// remove deletes what is left over: the new directory, or the old once it has been replaced.
func (s *staging) remove() { _ = os.RemoveAll(s.holder) }
