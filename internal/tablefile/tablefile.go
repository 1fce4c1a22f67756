// Package tablefile checks the files that a pipeline names for its tables, and words their faults.
package tablefile

import (
	"errors"
	"io/fs"

	"github.com/skewless/skewless/core/fault"
)

// CheckPlain fails unless the name is that of a plain file. A pipe may never answer.
func CheckPlain(files fs.FS, name string) error {
	info, err := fs.Stat(files, name)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a plain file")
	}
	return nil
}

// Unreadable says why a table's file cannot be read.
func Unreadable(quotedName string, cause error) *fault.Error {
	system, isSystem := errors.AsType[*fs.PathError](cause)
	if isSystem {
		cause = system.Err // The message names the file already.
	}
	return fault.New(fault.Spec, "the table's file %s cannot be read: %v", quotedName, cause).
		WithHint("Name it from the pipeline's directory, inside which it must lie.")
}
