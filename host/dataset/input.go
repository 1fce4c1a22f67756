package dataset

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/skewless/skewless/core/fault"
)

// input is one file or pipe, which counts the bytes read from it.
type input struct {
	name  string
	stdin bool
	size  int64 // -1 for a pipe

	from   io.Reader
	opened *os.File
	copied *os.File // all of a pipe, where it must be read again or out of order
	spent  bool     // the pipe has been read
	read   int64
}

// fileError names the file, in place of the system call and whatever temporary file it was on.
func fileError(path string, err error) error {
	var located *fault.Error
	var system *fs.PathError
	switch {
	case errors.As(err, &located):
		located.File = path
		return located
	case errors.As(err, &system):
		err = system.Err
	}
	return &fault.Error{Code: fault.Usage, File: path, Message: err.Error()}
}

func (f *input) open(o *Options) (err error) {
	f.read = 0
	switch {
	case f.copied != nil:
		f.from = io.NewSectionReader(f.copied, 0, f.size)
		return nil
	case f.spent:
		return fault.New(fault.Data, "a pipe cannot be read a second time").WithHint("Save it to a file first.")
	case f.stdin:
		f.from = o.Stdin
	default:
		f.opened, err = os.Open(f.name)
		if err != nil {
			return fileError(f.name, err)
		}
		f.from = f.opened
	}
	f.spent = f.size < 0
	if f.spent && o.Reread {
		if err := f.keepCopy(f.from); err != nil {
			return err
		}
		return f.open(o)
	}
	return nil
}

func (f *input) Read(p []byte) (int, error) {
	n, err := f.from.Read(p)
	f.read += int64(n)
	return n, err
}

// bufferSize returns the most, or less if that holds all of a small file and shows its end.
func (f *input) bufferSize(most int) int {
	if f.size < 0 {
		return most
	}
	return int(min(int64(most), f.size+4096))
}

// whole returns the file for reading out of order. All reads it from its start.
func (f *input) whole(all io.Reader) (*io.SectionReader, error) {
	if f.size < 0 {
		if err := f.keepCopy(all); err != nil {
			return nil, err
		}
	}
	if f.copied != nil {
		return io.NewSectionReader(f.copied, 0, f.size), nil
	}
	return io.NewSectionReader(f.opened, 0, f.size), nil
}

func (f *input) keepCopy(from io.Reader) (err error) {
	f.copied, err = scratchFile()
	if err == nil {
		f.size, err = io.Copy(f.copied, from)
	}
	if err != nil {
		return fault.New(fault.Data, "cannot keep a temporary copy: %v", err)
	}
	return nil
}

func (f *input) close() {
	if f.opened != nil {
		_ = f.opened.Close() // nothing was written
	}
	f.opened = nil
	f.from = nil
}

func (f *input) discardCopy() error {
	copied := f.copied
	f.copied = nil
	return discard(copied)
}

// unreadable is the error for a failed read, which in gzip means a damaged file.
func (f *input) unreadable(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.New(fault.Data, "the file is cut short at byte %d", f.read)
	}
	return fault.New(fault.Data, "the file cannot be read, at or before byte %d: %v", f.read, err)
}

// scratchFile makes a private file. Where the system allows, it has no name, and so cannot outlive the process.
func scratchFile() (*os.File, error) {
	f, err := os.CreateTemp("", "skewless-")
	if err == nil {
		_ = os.Remove(f.Name())
	}
	return f, err
}

func discard(scratch *os.File) error {
	if scratch == nil {
		return nil
	}
	err := scratch.Close()
	_ = os.Remove(scratch.Name()) // gone already, except on Windows
	return err
}
