// Package atomicfile replaces a file in one step, so that a reader sees the old contents or the new, and never a part.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// File is a draft beside the file that it will replace.
type File struct {
	*os.File
	target string
}

// Create starts a draft of the file at path. If that is a link, the file that it points to is
// the one replaced. A file that exists keeps its permissions.
func Create(path string) (*File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	permissions := os.FileMode(0o666)
	old, absent := os.Stat(path)
	if absent == nil {
		permissions = old.Mode().Perm()
	}
	name := filepath.Join(filepath.Dir(path), ".skewless-"+rand.Text())
	draft, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return nil, err
	}
	if absent == nil {
		_ = draft.Chmod(permissions) // This undoes the umask, on file systems that have permissions.
	}
	return &File{File: draft, target: path}, nil
}

// Commit puts the draft in place, once it is on the disk.
func (f *File) Commit() error {
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), f.target)
}

// Discard removes the draft, unless it has been committed. It suits a defer.
func (f *File) Discard() {
	_ = f.Close()
	_ = os.Remove(f.Name())
}

// WriteFile replaces the file at path with data.
func WriteFile(path string, data []byte) error {
	draft, err := Create(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write(data); err != nil {
		return err
	}
	return draft.Commit()
}
