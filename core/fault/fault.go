// Package fault is the one error type of skewless. Errors are made in the core
// and cross the module's boundary as data, so they read alike in every runtime.
package fault

// Code says whose fault an error is.
type Code string

// The kinds of error.
const (
	Spec     Code = "spec"     // The pipeline file, or another definition, is wrong.
	Data     Code = "data"     // A file or batch cannot be read at all.
	Invalid  Code = "invalid"  // The data was read, and breaks a rule.
	Limit    Code = "limit"    // A documented limit was passed.
	Usage    Code = "usage"    // The call is wrong, as with an unknown option or a closed pipeline.
	Internal Code = "internal" // There is a bug in skewless.
)

// Error says where something went wrong, what was found and what to do.
type Error struct {
	Code    Code
	File    string // File is set by whoever opened the file.
	Line    int    // Line counts from 1, and is 0 if it is unknown.
	Column  int    // Column counts characters from 1, and is 0 if it is unknown.
	Path    string // Path is the place in a JSON document, such as features.x.input.
	Message string
	Hint    string // Hint says what to do about it.
}

// New makes an error whose message is [Sprintf] of format and args.
// Neither it nor [Error.WithHint] is inlined, as their hundreds of copies would add 15 kB to the module.
//
//go:noinline
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: Sprintf(format, args...)}
}

// WithHint sets the suggested fix and returns e.
//
//go:noinline
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = Sprintf(format, args...)
	return e
}

// AtLine sets the line and returns e.
func (e *Error) AtLine(line int) *Error {
	e.Line = line
	return e
}

// Error renders "file:line:column: path: message hint", leaving out what is unknown.
func (e *Error) Error() string {
	text := Place(e.File, e.Line, e.Column)
	if e.Path != "" {
		text += e.Path + ": "
	}
	text += e.Message
	if e.Hint != "" {
		text += ". " + e.Hint
	}
	return text
}

// Place renders the prefix that locates a message, such as "train.csv:213: " or "line 213: ".
func Place(file string, line, column int) string {
	switch {
	case line == 0 && file == "":
		return ""
	case line == 0:
		return file + ": "
	case file == "" && column == 0:
		return Sprintf("line %d: ", line)
	case file == "":
		return Sprintf("line %d, column %d: ", line, column)
	case column == 0:
		return Sprintf("%s:%d: ", file, line)
	}
	return Sprintf("%s:%d:%d: ", file, line, column)
}

// Exceeded is the error for a size past the limit of that name.
func Exceeded(name string, limit int, format string, args ...any) *Error {
	return New(Limit, "%s, over the limit of %d", Sprintf(format, args...), limit).
		WithHint("If that is intended, raise the limit %q.", name)
}
