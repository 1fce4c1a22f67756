package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/train"
	"github.com/skewless/skewless/internal/atomicfile"
)

// resultStream is standard output for results, which reach a file or a pipe byte for byte.
func resultStream() io.Writer {
	if isTerminal(os.Stdout) {
		return &textWriter{out: os.Stdout}
	}
	return os.Stdout
}

func isStandardOutput(path string) bool { return path == "" || path == "-" }

// writeResult replaces the file at path in one step, or writes to standard output if path is "" or "-".
func writeResult(path string, data []byte) error {
	if isStandardOutput(path) {
		_, err := resultStream().Write(data)
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a rename would destroy a device or a pipe
		return fileError(path, os.WriteFile(path, data, 0o666))
	}
	return fileError(path, atomicfile.WriteFile(path, data))
}

// refuseOverwrite fails if the output is one of the inputs, which would be lost.
func refuseOverwrite(output string, inputs ...string) error {
	out, _ := os.Stat(output)
	if out == nil || !out.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
			return &host.Error{Code: host.CodeUsage, File: output, Message: "this file is an input, which the output would replace", Hint: "Choose another name."}
		}
	}
	return nil
}

// samePath compares the names of files that may not exist yet.
func samePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// readPipeline returns the text of a pipeline file, or of standard input if path is "-", with its time zones and the tables that lie beside it.
func readPipeline(path string, limits host.Limits) ([]byte, error) {
	text, err := readText(path, limits)
	if err != nil {
		return nil, err
	}
	text, err = train.Embed(context.Background(), text, filepath.Dir(path), limits)
	if located, ok := errors.AsType[*host.Error](err); ok && located.File == "" {
		located.File = path
	}
	return text, err
}

// readText reads a file, or standard input if path is "-", that is no larger than a pipeline may be.
func readText(path string, limits host.Limits) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		file, err = os.Open(path)
		if err != nil {
			return nil, fileError(path, err)
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	most := cmp.Or(limits.SpecBytes, batch.DefaultLimits.SpecBytes)
	decoded := transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, int64(most)+1))
	if len(text) > most {
		refusal := fault.Exceeded("specBytes", most, "the pipeline file has %d bytes or more", len(text))
		refusal.File = path
		return nil, refusal
	}
	return text, fileError(path, err)
}

// fileError words a failure of the system by the name that the user gave, and not a temporary file's.
func fileError(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &host.Error{Code: host.CodeUsage, File: path, Message: failure.Err.Error()}
	}
	return err
}

// inPipeline names the pipeline's file in an error that is about it.
func inPipeline(path string, err error) error {
	if located, ok := errors.AsType[*host.Error](err); ok && located.File == "" && (located.Code == host.CodeSpec || located.Path != "") {
		located.File = path
		if path == "-" {
			located.File = "standard input"
		}
		if located.Line == 1 && located.Column == 1 && located.Hint == "" && filepath.Ext(path) != ".json" {
			located.Hint = "The first argument is the pipeline file."
		}
	}
	return err
}
